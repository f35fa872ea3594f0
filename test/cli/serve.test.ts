import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { ElicitRequestSchema, PromptListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { describe, expect, onTestFinished, test } from "vitest";
import { needs } from "../cluster/support.js";
import { bearer, RESOURCE, startIssuer } from "../support/issuer.js";
import { modern, post, rpc } from "../support/wire.js";
import { overHttp, project, watch, workspace } from "./run.js";
import { hello, library, moduleWith } from "./samples.js";

const names = async (client) => (await client.listPrompts()).prompts.map(({ name }) => name);

async function listening() {
  const server = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return server;
}

async function statusOf(url: string, { headers = {}, params = {} } = {}) {
  return (await post(url, rpc("ping", params), headers)).status;
}

describe("over stdio", () => {
  test("serves a folder to the local caller, and reloads it", async () => {
    const { serveStdio, write } = workspace(library);
    const client = await serveStdio(["prompts", "--roles", "sre"]);
    expect(client.getServerVersion().name).toBe("prompts");
    expect(await names(client)).toEqual(["explain", "incident", "review"]);
    const told = new Promise((resolve) => client.setNotificationHandler(PromptListChangedNotificationSchema, resolve));
    write("prompts/new.md", "New");
    await told;
    expect(await names(client)).toContain("new");
  });

  test("says what it read on stderr, and ends when the host does", async () => {
    const { run } = workspace({
      ".claude/commands/a.md": "A",
      ".github/prompts/b.prompt.md": "B",
      "notes.md": "No",
      "go.mod": "",
    });
    const stderr = "Serving 2 prompts from .claude/commands, .github/prompts over stdio\n";
    expect(await run(["serve", "."])).toEqual({ code: 0, stdout: "", stderr });
  });

  test("keeps what a module prints out of the protocol", async () => {
    const body = 'console.log("at import");\nsetInterval(() => {}, 1000);\nexport default server;';
    const { code, stdout, stderr } = await project({ "s.ts": moduleWith(body) }).run(["serve", "s.ts"]);
    expect({ code, stdout }).toEqual({ code: 0, stdout: "" });
    expect(stderr).toContain("at import");
  });

  test("has flags for the name, paging and the hosts' quirks", async () => {
    const chat = '---\narguments:\n  a: {}\n---\nAsk{{ a }}\n{% role "assistant" %}\nAnswer';
    const { serveStdio } = workspace({ ...library, "prompts/chat.md": chat });
    const flags = "--name team --page-size 2 --flatten --prompts-as-tools each --ask-missing --no-watch";
    const client = await serveStdio(["prompts", ...flags.split(" ")], { elicitation: {} });
    client.setRequestHandler(ElicitRequestSchema, () => ({ action: "accept", content: { diff: "this" } }));
    expect(client.getServerVersion().name).toBe("team");
    expect(await names(client)).toEqual(["chat", "explain"]);
    expect((await client.getPrompt({ name: "chat" })).messages).toHaveLength(1);
    expect((await client.listTools()).tools).toHaveLength(2);
    expect((await client.getPrompt({ name: "review" })).messages[0].content.text).toBe("Look for bugs in this");
  });
});

describe("over HTTP", () => {
  test("serves on loopback, logs calls without their arguments, and ends on SIGTERM", async () => {
    const { url, child, ended } = await workspace(library).serveHttp(["prompts", "--log-calls"]);
    expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);
    const client = await overHttp(url);
    const { messages } = await client.getPrompt({ name: "explain", arguments: { input: "hunter2" } });
    expect(messages[0].content.text).toBe("Explain hunter2");
    child.kill("SIGTERM");
    const { code, stderr } = await ended;
    expect(code).toBe(0);
    expect(stderr).toMatch(/prompts\/get.*explain/);
    expect(stderr).not.toContain("hunter2");
  });

  test.each(["serve", "dev"])("%s says in one line that a port is in use", async (command) => {
    const { port } = (await listening()).address();
    const { code, stderr } = await workspace({ "p/a.md": "A" }).run([command, "p", "--port", String(port)]);
    expect(code).toBe(1);
    expect(stderr).toMatch(new RegExp(`^error: Port ${port} is .*in use.*\n$`));
  });

  test("has flags for origins and hosts", async () => {
    const flags = ["--allowed-origins", "https://a.example,https://b.example", "--allowed-hosts", "mcp.example"];
    const { url } = await workspace(library).serveHttp(["prompts", ...flags]);
    expect(await statusOf(url, { headers: { host: "mcp.example", origin: "https://b.example" } })).toBe(200);
    expect(await statusOf(url, { headers: { host: "mcp.example", origin: "https://c.example" } })).toBe(403);
    expect(await statusOf(url, { headers: { host: "other.example" } })).toBe(403);
  });

  test("a flag for one limit leaves the module's others in force", async () => {
    const { serveHttp } = project({ "s.js": moduleWith("export default server;", "limits: { messageBytes: 1024 }") });
    const { url } = await serveHttp(["s.js", "--max-nesting", "4"]);
    expect(await statusOf(url)).toBe(200);
    expect(await statusOf(url, { params: { a: [[[[[]]]]] } })).toBe(400);
    expect(await statusOf(url, { params: { a: "x".repeat(2000) } })).toBe(413);
  });

  test("has flags for size and rate", async () => {
    const { url } = await workspace(library).serveHttp([
      "prompts",
      "--max-message-size",
      "1KiB",
      "--rate-limit",
      "2/h",
    ]);
    expect([await statusOf(url), await statusOf(url), await statusOf(url)]).toEqual([200, 200, 429]);
    const other = await workspace(library).serveHttp(["prompts", "--max-message-size", "1KiB"]);
    expect(await statusOf(other.url, { params: { a: "x".repeat(2000) } })).toBe(413);
  });

  test("has flags for OAuth", async () => {
    const issuer = await startIssuer();
    const flags = `--public --oauth-issuer ${issuer.url} --oauth-jwks-uri ${new URL("/keys", issuer.url)} --oauth-resource ${RESOURCE}
      --oauth-audience team --oauth-scopes read --oauth-roles-claim realm.roles`;
    const { url } = await workspace(library).serveHttp(["prompts", ...flags.split(/\s+/)]);
    const signedIn = async (claims) => bearer(await issuer.sign({ aud: "team", ...claims }));
    expect(await statusOf(url)).toBe(401);
    expect(await statusOf(url, { headers: await signedIn({}) })).toBe(403);
    const client = await overHttp(url, await signedIn({ scope: "read", realm: { roles: ["sre"] } }));
    expect(await names(client)).toContain("incident");
  });

  test("takes its secret, and the one before, from the environment", async () => {
    const { serveHttp } = workspace(library);
    const review = async (env, params = {}) => {
      const { url } = await serveHttp(["prompts", "--ask-missing"], env);
      return post(url, ...modern("prompts/get", { name: "review", ...params }));
    };
    const { requestState, inputRequests } = (await review({ CUECARD_SECRET: "old" })).result;
    const inputResponses = { [Object.keys(inputRequests)[0]]: { action: "accept", content: { diff: "this" } } };
    const retry = { requestState, inputResponses };
    expect((await review({ CUECARD_SECRET: "new" }, retry)).error.code).toBe(-32602);
    const { result } = await review({ CUECARD_SECRET: "new", CUECARD_PREVIOUS_SECRET: "old" }, retry);
    expect(result.messages[0].content.text).toBe("Look for bugs in this");
  });
});

describe("with Redis", () => {
  const CUECARD_SECRET = "a secret that is long enough to be safe";

  test.each([
    ["redis://127.0.0.1:1", {}, "needs CUECARD_SECRET"],
    ["redis://:hunter2@127.0.0.1:1", { CUECARD_SECRET }, "in CUECARD_REDIS_URL"],
    ["hunter2@127.0.0.1", { CUECARD_SECRET }, "redis://"],
  ])("refuses --redis %s, and repeats no password", async (url, env, message) => {
    const { code, stderr } = await workspace(library).run(["serve", "prompts", "--http", "--redis", url], { env });
    expect(code).toBeGreaterThan(0);
    expect(stderr).toContain(message);
    expect(stderr).not.toContain("hunter2");
  });

  test("a replica's notice reaches another's client", needs("redis-server"), async () => {
    const body = `${hello}
export default server.prompt({ name: "tell" }, () => (server.sendPromptsListChanged(), "Told"));`;
    const { cwd, serveHttp } = project({ "s.js": moduleWith(body) });
    const placeholder = await listening();
    const { port } = placeholder.address();
    await once(placeholder.close(), "close");
    await watch(spawn("redis-server", ["--bind", "127.0.0.1", "--port", `${port}`], { cwd })).until(/Ready to accept/);

    const redisUrl = `redis://127.0.0.1:${port}`;
    const first = await serveHttp(["s.js", "--redis", redisUrl], { CUECARD_SECRET });
    const second = await serveHttp(["s.js"], { CUECARD_SECRET, CUECARD_REDIS_URL: redisUrl });
    const [teller, listener] = [await overHttp(first.url), await overHttp(second.url)];
    let told = false;
    listener.setNotificationHandler(PromptListChangedNotificationSchema, () => {
      told = true;
    });
    // The listener's stream opens some time after its handshake.
    await expect.poll(() => teller.getPrompt({ name: "tell" }).then(() => told)).toBe(true);
  });
});
