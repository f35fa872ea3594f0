import { once } from "node:events";
import { readFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { overHttp, overStdio, workspace } from "../cli/run.js";
import { CLIENTS, connectOfficial } from "../support/clients.js";
import { eventually } from "../support/eventually.js";
import { makeServer } from "../support/server.js";
import { serverModule, sharedDev, startDev } from "./dev.js";

const library = { "prompts/open.md": "Open", "prompts/secret.md": "---\nroles: [sre]\n---\nSecret" };
const dev = sharedDev({ ...library, "prompts/.env": "KEY=1" });

async function namesAt(url: string) {
  const { prompts } = await (await overHttp(url)).listPrompts();
  return prompts.map(({ name }) => name);
}

async function statusOf(url: string, headers: Record<string, string>) {
  const [response] = await once(get(url, { headers }), "response");
  response.destroy();
  return response.statusCode;
}

describe("view as", () => {
  test("dev takes the caller from the URL, and gives no role unasked", async () => {
    const { url } = await dev();
    expect(await namesAt(`${url}mcp`)).toEqual(["open"]);
    expect(await namesAt(`${url}mcp?role=dev`)).toEqual(["open"]);
    expect(await namesAt(`${url}mcp?role=dev&role=sre`)).toEqual(["open", "secret"]);
    expect(await namesAt(`${url}mcp?all`)).toEqual(["open", "secret"]);
  });

  async function expectNoViewAs(url: string) {
    for (const query of ["?role=sre", "?all"]) {
      expect(await namesAt(url + query)).toEqual(["open"]);
      await expect((await overHttp(url + query)).getPrompt({ name: "secret" })).rejects.toMatchObject({ code: -32602 });
    }
    for (const path of ["/", "/dev/status", "/dev/source?file=prompts/secret.md"]) {
      expect((await fetch(new URL(path, url))).status).toBe(404);
    }
  }

  test("serve accepts no such thing", async () => {
    await expectNoViewAs((await workspace(library).serveHttp(["prompts", "--http"])).url);
  });

  test("nor does listen()", async () => {
    const server = makeServer()
      .prompt({ name: "open" }, () => "Open")
      .prompt({ name: "secret", roles: ["sre"] }, () => "Secret");
    await expectNoViewAs((await server.listen(0)).url);
  });
});

describe("the dev server", () => {
  test("refuses a foreign Host or Origin on every route", async () => {
    const { url } = await dev();
    const { origin, port } = new URL(url);
    for (const path of ["", "logo.svg", "mcp", "dev/status", "dev/source?file=prompts/secret.md", "unknown"]) {
      expect(await statusOf(url + path, { Host: `example.test:${port}` })).toBe(403);
      for (const foreign of ["http://example.test", "http://127.0.0.1:1", "null"]) {
        expect(await statusOf(url + path, { Origin: foreign })).toBe(403);
      }
    }
    expect(await statusOf(url, { Origin: origin })).toBe(200);
    expect(await statusOf(url, { Host: `localhost:${port}` })).toBe(200);
  });

  test("gives out no file but an item's source", async () => {
    const { url } = await dev();
    await fetch(`${url}dev/detail?kind=prompts&key=open`);
    expect(await (await fetch(`${url}dev/source?file=prompts/open.md`)).json()).toEqual({ text: "Open" });
    for (const path of ["dev/source?file=prompts/.env", "dev/source?file=package.json", "assets/..%2f..%2fcli.js"]) {
      expect((await fetch(url + path)).status).toBe(404);
    }
  });

  test("serves scripts under 80 KB gzipped, with a strict policy", async () => {
    const { url } = await dev();
    const page = await fetch(url);
    const policy = page.headers.get("Content-Security-Policy");
    expect(policy).toContain("default-src 'none'; script-src 'self';");
    expect(policy).not.toMatch(/unsafe|https?:|\*/);
    const paths = (await page.text()).match(/[^"]+\.js(?=")/g);
    const scripts = await Promise.all(paths.map(async (path) => (await fetch(new URL(path, url))).text()));
    expect(gzipSync(scripts.join("")).length).toBeLessThan(80_000);
  });

  test("serves a module that is set up for production", async () => {
    const options = `allowedHosts: ["svc.example"], allowedOrigins: ["https://app.example"],
      oauth: { resource: "https://svc.example/mcp", issuer: "https://id.example", verify: () => undefined }`;
    const body = 'server.prompt({ name: "open" }, () => "Open");\nawait server.listen(0);';
    const { url } = await startDev({ "server.js": serverModule(body, options) }, "server.js");
    const client = await overHttp(`${url}mcp`, { Origin: new URL(url).origin });
    expect((await client.listPrompts()).prompts).toHaveLength(1);
  });

  test("tells each kind of client of each reload, and disposes the old server", async () => {
    const version = (name: string) =>
      serverModule(
        `server.prompt({ name: "${name}" }, () => "Text");\nserver.onClose(() => console.log("closed ${name}"));`,
      );
    const { url, write, until } = await startDev({ "server.ts": version("first") }, "server.ts");
    const clients = [];
    for (const kind of CLIENTS) {
      const client = await connectOfficial(kind, `${url}mcp`);
      if (kind.isModern) await client.listen({ promptsListChanged: true, toolsListChanged: true });
      clients.push(client);
    }

    for (const name of ["second", "third"]) {
      for (const client of clients) client.heard.length = 0;
      write("server.ts", version(name));
      for (const client of clients) {
        await eventually(async () => {
          expect((await client.listPrompts()).prompts).toMatchObject([{ name }]);
          const lists = ["prompts", "tools"].map((list) => `notifications/${list}/list_changed`);
          expect(client.heard.map(({ method }) => method)).toEqual(expect.arrayContaining(lists));
        });
      }
    }
    await until(/closed first[\s\S]*closed second/);
  });

  test("each version's port and timers end with it, also if it fails to load", async () => {
    const version = (name: string, ending = "") =>
      serverModule(`import { createServer } from "node:http";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
writeFileSync("${name}.pid", String(process.pid));
setInterval(() => {}, 1000);
${ending}
const own = createServer((_, response) => response.setHeader("Connection", "close").end("${name}"));
own.listen(existsSync("port") ? Number(readFileSync("port")) : 0, "127.0.0.1");
await new Promise((resolve) => own.once("listening", resolve));
writeFileSync("port", String(own.address().port));
server.prompt({ name: "${name}" }, () => "Text");`);
    const { url, cwd, write, until, child } = await startDev({ "server.js": version("first") }, "server.js");
    const read = (file: string) => readFileSync(join(cwd, file), "utf8");
    const answer = async () => (await fetch(`http://127.0.0.1:${read("port")}`)).text();
    const hasEnded = (name: string) => expect(() => process.kill(Number(read(`${name}.pid`)), 0)).toThrow();

    write("server.js", version("broken", 'throw new Error("Half done");'));
    await until(/Half done/);
    await eventually(() => hasEnded("broken"));
    expect(await answer()).toBe("first");

    for (const name of ["second", "third"]) {
      write("server.js", version(name));
      await eventually(async () => expect(await namesAt(`${url}mcp`)).toEqual([name]));
      expect(await answer()).toBe(name);
    }
    hasEnded("first");
    child.kill("SIGKILL");
    await eventually(async () => expect(answer()).rejects.toThrow());
  });

  test("a version that crashes is reported, and the next save is served", async () => {
    const version = (body: string) => serverModule(`server.prompt({ name: "go" }, () => ${body});`);
    const { url, write, until } = await startDev({ "server.js": version("process.kill(process.pid)") }, "server.js");
    await expect((await overHttp(`${url}mcp`)).getPrompt({ name: "go" })).rejects.toThrow();
    await until(/Its process ended \(SIGTERM\)/);
    write("server.js", version('"Text"'));
    await eventually(async () => expect(await namesAt(`${url}mcp`)).toEqual(["go"]));
  });

  test.for(["folder", "module"])("refuses a message over the limit for a %s, and goes on", async (kind) => {
    const module = { "server.js": serverModule('server.prompt({ name: "open" }, () => "Open");') };
    const { url } = await (kind === "folder" ? dev() : startDev(module, "server.js"));
    const headers = { "Content-Type": "application/json" };
    const response = await fetch(`${url}mcp`, { method: "POST", headers, body: " ".repeat(9 * 2 ** 20) });
    expect(response.status).toBe(413);
    expect(await namesAt(`${url}mcp`)).toEqual(["open"]);
  });

  test("the settings for every day give a host the roles being viewed as", async () => {
    const { url } = await dev();
    const { stdio } = await (await fetch(`${url}dev/hosts?name=team&role=dev&role=sre`)).json();
    const desktop = JSON.parse(stdio.find(({ host }) => host === "Claude Desktop").text);
    const { prompts } = await (await overStdio(desktop.mcpServers.team)).listPrompts();
    expect(prompts.map(({ name }) => name)).toEqual(["open", "secret"]);
  });

  test("says in one line that the port is in use, or the folder missing", async () => {
    const { url, run } = await dev();
    const { port } = new URL(url);
    expect(await run(["dev", "prompts", "--no-open", "--port", port])).toMatchObject({
      code: 1,
      stderr: `error: Port ${port} is already in use. Choose another with --port.\n`,
    });
    expect(await run(["dev", "nowhere"])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^error: .*nowhere.*\n$/),
    });
  });
});
