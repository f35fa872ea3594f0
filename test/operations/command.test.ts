import { join } from "node:path";
import { addKey } from "cuecard/keys";
import { describe, expect, test } from "vitest";
import { overHttp, project, workspace } from "../cli/run.js";
import { eventually } from "../support/eventually.js";
import { modern, send } from "../support/wire.js";
import { filesIn, LIBRARY } from "./support.js";

const linesOf = (text) => text.trimEnd().split("\n");
const recordsIn = (text) => linesOf(text).map((line) => JSON.parse(line));

test("an admin reads the figures of a server that has been killed and started again, and sync adds none", async () => {
  const { cwd, run, serveHttp } = workspace({ ...LIBRARY, "lib/bad.md": "---\narguments: [\n---\nText" });
  const ada = await addKey(join(cwd, "keys.json"), "ada");
  const root = await addKey(join(cwd, "keys.json"), "root", { roles: ["admin"] });
  const flags = ["lib", "--public", "--keys", "keys.json", "--data", "data", "--admin-roles", "admin"];
  const first = await serveHttp([...flags, "--metrics-port", "0"]);
  await (await overHttp(first.url, { authorization: `Bearer ${ada}` })).getPrompt({ name: "review" });
  const metrics = await send(await first.until(/http:\S+\/metrics/), "GET");
  expect(metrics.body).toContain('cuecard_prompt_uses_total{name="review"} 1');
  await eventually(() => expect(filesIn(join(cwd, "data"))).toHaveLength(1));
  first.child.kill("SIGKILL");

  const { url } = await serveHttp(flags);
  const as = (key, ...args) => run(args, { env: { CUECARD_TOKEN: key, HOME: cwd } });
  const synced = await as(ada, "sync", url, "--for", "claude");
  // One file has an error, so what is missing may not have been withdrawn.
  expect(synced).toMatchObject({ code: 1, stdout: expect.stringContaining("review") });
  const [table, json, unused, status, refused] = await Promise.all([
    as(root, "usage", url),
    as(root, "usage", url, "--json"),
    as(root, "usage", url, "--unused", "30d", "--json"),
    as(root, "usage", url, "--status"),
    as(ada, "usage", url),
  ]);
  expect(table.stdout).toMatch(/^NAME +KIND +COUNT +USERS.*\nreview +prompt +1 +1 +[\d-]{10} +test 1 +\w{8} 1\n/);
  expect(table.stderr).toMatch(/^1 use by 1 known user.*\nThe use of 3 items is unknown/);
  expect(JSON.parse(json.stdout)[0]).toMatchObject({ name: "review", count: 1, users: 1, byHost: { test: 1 } });
  expect(JSON.parse(unused.stdout)).toEqual([]);
  expect(table.stdout).toMatch(/^idle +prompt +unknown/m);
  expect(unused.stderr).toContain("no figures from before");
  expect(status.stdout).toMatch(/^Serving 3 prompts and 1 skill.\nerror: bad.md:\d/);
  expect(refused).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("Only an admin") });
});

test("a module's own usage options and the flags make one count, which stdio saves as it ends", async () => {
  const { cwd, run } = project({
    "server.ts": `
      import { MCPServer } from "cuecard";
      import { trackUsage } from "cuecard/usage";
      const server: MCPServer = new MCPServer({ name: "s", version: "1" }).prompt({ name: "hi" }, () => "Hi");
      trackUsage(server, { data: "own", adminRoles: ["admin"] });
      export default server;`,
  });
  const ask = async (...request) => {
    const input = `${JSON.stringify(modern(...request)[0])}\n`;
    return JSON.parse((await run(["serve", "server.ts", "--data", "data", "--roles", "admin"], { input })).stdout);
  };
  await ask("prompts/get", { name: "hi" });
  expect((await ask("cuecard/usage")).result.rows).toMatchObject([{ name: "hi", count: 1, users: 1 }]);
  expect(filesIn(join(cwd, "own"))).toEqual([]);
});

describe("the environment", () => {
  test("gives any flag, and the command line wins", async () => {
    const { run, start } = workspace(LIBRARY);
    const env = { CUECARD_HTTP: "true", CUECARD_PORT: "0", CUECARD_NAME: "env", CUECARD_PAGE_SIZE: "1" };
    const idle = { CUECARD_ROLES: "security", CUECARD_LOG_CALLS: "false", CUECARD_KEYS: "" };
    const server = start(["serve", "lib", "--name", "flag"], { ...env, ...idle, CUECARD_METRICS_PORT: "tcp://x:1" });
    const url = await server.until(/http:\S+\/mcp/);
    const client = await overHttp(url);
    expect(client.getServerVersion().name).toBe("flag");
    expect((await client.listPrompts()).prompts).toHaveLength(1);
    await expect(client.getPrompt({ name: "triage" })).rejects.toThrow("Unknown prompt");
    expect(server.output.stderr).toMatch(/^CUECARD_ROLES is ignored, since it is for stdio/);

    const [{ stdout }, usage] = await Promise.all([run(["serve", "--help"]), run(["usage", url])]);
    for (const [, flag] of stdout.matchAll(/^ {2}--([\w-]+)/gm)) {
      expect(stdout).toContain(`[CUECARD_${flag.replaceAll("-", "_").toUpperCase()}]`);
    }
    expect(usage.stderr).toContain("Start it with --data and --admin-roles");
  });

  test("of an HTTP server does not break one on stdio", async () => {
    const http = { CUECARD_PORT: "x", CUECARD_KEYS: "none", CUECARD_OAUTH_ISSUER: "x", CUECARD_REDIS: "redis://:pw@x" };
    const input = `${JSON.stringify(modern("prompts/get", { name: "triage" })[0])}\n`;
    const ran = await workspace(LIBRARY).run(["serve", "lib"], {
      input,
      env: { ...http, CUECARD_POLL: "5s", CUECARD_ROLES: "security" },
    });
    expect(ran).toMatchObject({ code: 0, stdout: expect.stringContaining("Triage it") });
    expect(ran.stderr).not.toContain("pw@");
  });

  test.each([
    ["CUECARD_OAUTH_ISSUER", "Expected an http or https URL."],
    ["CUECARD_NO_WATCH", "Expected true or false."],
  ])("with a bad %s gives an error that names it, and not its value", async (variable, help) => {
    const ran = await workspace(LIBRARY).run(["serve", "lib", "--http"], { env: { [variable]: "hunter2" } });
    expect(ran).toMatchObject({ code: 2, stderr: `error: ${variable} is invalid. ${help}\n` });
  });
});

describe("with --log-calls every line is JSON", () => {
  test("for a module that prints, warns, fails and crashes", async () => {
    const { serveHttp } = project({
      "lib/bad.md": "---\narguments: [\n---\nText",
      "server.js": `
        import { MCPServer } from "cuecard";
        import { loadPrompts } from "cuecard/files";
        console.log("Two\\nlines");
        process.emitWarning("Old");
        const server = new MCPServer({ name: "s", version: "1" })
          .prompt({ name: "fail" }, () => { throw new Error("Failed"); })
          .prompt({ name: "crash" }, () => { setTimeout(() => Promise.reject(new Error("Crashed")), 50); return "Bye"; });
        await loadPrompts(server, "lib");
        export default server;`,
    });
    const { url, ended } = await serveHttp(["server.js"], { CUECARD_LOG_CALLS: "1" });
    const client = await overHttp(url);
    await expect(client.getPrompt({ name: "fail" })).rejects.toThrow();
    await client.getPrompt({ name: "crash" });
    const { code, stdout, stderr } = await ended;
    expect([code, stdout]).toEqual([1, ""]);
    const has = (level, text) => expect.objectContaining({ level, msg: expect.stringContaining(text) });
    const threw = (message) =>
      expect.objectContaining({ err: { message, stack: expect.stringContaining("server.js") } });
    expect(recordsIn(stderr)).toEqual(
      expect.arrayContaining([
        has("info", "Two\nlines"),
        has("info", "Warning: Old"),
        has("error", "bad.md"),
        has("info", "Serving"),
        has("info", "Answered a call"),
        threw("Failed"),
        threw("Crashed"),
      ]),
    );
  });

  test.each([[["nothing"]], [["lib", "--port", "x"]], [["lib", "--keys", "k"]]])("for serve %s", async (args) => {
    const { stderr } = await workspace(LIBRARY).run(["serve", ...args, "--log-calls"]);
    expect(recordsIn(stderr)).toMatchObject([{ level: "error" }]);
  });
});
