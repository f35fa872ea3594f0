import { completable, MCPError } from "cuecard";
import { connect } from "cuecard/testing";
import { trackUsage } from "cuecard/usage";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { handshakeServer } from "../fixtures/handshake-server.js";
import { fromHost, prompt, publish, source } from "../sources/support.js";
import { eventually } from "../support/eventually.js";
import { failureOf, gate, makeServer, textOf } from "../support/server.js";
import { COMMAND, mounting, names, serveHttp, serveSessions } from "./support.js";

function wiki() {
  const server = makeServer({ name: "wiki", pageSize: 2 });
  const many = Array.from({ length: 150 }, (_, index) => `page-${index}`);
  const schema = z.object({ page: completable(z.string(), many), tone: z.string().optional() });
  server.prompt(
    { name: "review", description: "Reviews a page", schema },
    ({ page, tone }) => `Review ${page} ${tone}`,
  );
  server.prompt({ name: "refuse" }, () => Promise.reject(new MCPError(4001, "No such page", { page: 1 })));
  server.prompt({ name: "admin-wipe" }, () => "Wipe");
  server.tool(
    { name: "find", schema: z.object({ n: z.number() }), outputSchema: z.object({ n: z.number() }) },
    (args) => args,
  );
  server.resource({ name: "salaries", uri: "wiki://pages/pay" }, () => "Salaries");
  server.resourceTemplate(
    { name: "page", uriTemplate: "wiki://pages/{page}", schema },
    (_, { page }) => `Page ${page}`,
  );
  return server;
}

const serveWiki = (port?) => serveHttp(wiki().nodeHandler, port);

test("prompts, tools, resources and completion are served under the prefix", async () => {
  const client = connect(await mounting((await serveWiki()).url, { prefix: "wiki" }));
  const direct = connect(wiki());
  expect(names((await client.listPrompts()).prompts)).toEqual(["wiki.admin-wipe", "wiki.refuse", "wiki.review"]);
  expect((await client.listTools()).tools).toEqual([{ ...(await direct.listTools()).tools[0], name: "wiki_find" }]);
  expect(await client.getPrompt("wiki.review", { page: "a" })).toEqual(await direct.getPrompt("review", { page: "a" }));
  expect(await client.callTool("wiki_find", { n: 1 })).toEqual(await direct.callTool("find", { n: 1 }));
  expect(await client.callTool("wiki_find", { n: "x" })).toEqual(await direct.callTool("find", { n: "x" }));
  expect(textOf(await client.readResource("wiki://pages/home"))).toBe("Page home");
  expect(await client.complete("wiki.review", "page", "p")).toEqual(await direct.complete("review", "page", "p"));
  expect((await client.complete({ uriTemplate: "wiki://pages/{page}" }, "page", "page-149")).completion.total).toBe(1);
  expect(await failureOf(client.getPrompt("wiki.refuse"))).toEqual({
    code: 4001,
    message: "No such page",
    data: { page: 1 },
  });
});

test("to a caller who fails its rule, a mount is not there, and hears nothing of them", async () => {
  const { url, requests } = await serveWiki();
  const server = await mounting(url, { roles: ["staff"] });
  const [outsider, plain] = [connect(server, { as: {} }), connect(makeServer(), { as: {} })];
  const count = requests.length;
  for (const ask of [
    (client) =>
      Promise.all([client.listPrompts(), client.listTools(), client.listResources(), client.listResourceTemplates()]),
    (client) => failureOf(client.getPrompt("review")),
    (client) => failureOf(client.callTool("find")),
    (client) => failureOf(client.readResource("wiki://pages/home")),
    (client) => failureOf(client.complete("review", "page")),
  ]) {
    expect(await ask(outsider)).toEqual(await ask(plain));
  }
  expect(requests).toHaveLength(count);
  expect(textOf(await connect(server, { as: { roles: ["staff"] } }).readResource("wiki://pages/pay"))).toBe("Salaries");
});

test("include and exclude choose by name or URI, also behind a template, and a typo is logged", async () => {
  const options = { include: ["re*", "admin-*", "wiki://*"], exclude: ["admin-*", "salaries", "refsue"] };
  const server = await mounting((await serveWiki()).url, options);
  const client = connect(server);
  expect(names((await client.listPrompts()).prompts)).toEqual(["refuse", "review"]);
  expect((await client.listTools()).tools).toEqual([]);
  expect(textOf(await client.readResource("wiki://pages/home"))).toBe("Page home");
  await failureOf(client.readResource("wiki://pages/pay"));
  expect(server.logged).toMatchObject([{ message: expect.stringContaining("'refsue' in exclude matches nothing") }]);
});

test("it takes no name from code or the library, whichever came first", async () => {
  const server = await mounting((await serveWiki()).url);
  server.internals.publish({}, { sources: [source([prompt("own")])], aliases: { refuse: "own" } });
  server.prompt({ name: "review" }, () => "From code");
  const client = connect(server);
  expect(names((await client.listPrompts()).prompts)).toEqual(["review", "own", "admin-wipe"]);
  expect([textOf(await client.getPrompt("review")), textOf(await client.getPrompt("refuse"))]).toEqual([
    "From code",
    "Do own",
  ]);

  const later = publish({ sources: [source([prompt("review")])] }).server;
  await later.mount((await serveWiki()).url);
  expect(later.logged).toMatchObject([{ message: expect.stringContaining("the prompt 'review' is left out") }]);
});

test("its prompts are fitted to hosts and counted, and the model gets them only if the program asks", async () => {
  const { url } = await serveWiki();
  const server = await mounting(url, { include: ["review"] });
  const usage = trackUsage(server);
  const client = connect(server);
  const typed = { name: "review", arguments: { page: "page=home", tone: "tone=kind" }, ...fromHost("claude-code") };
  expect(textOf(await client.request("prompts/get", typed))).toBe("Review home kind");
  expect((await usage.report()).rows).toMatchObject([{ name: "review", count: 1 }]);
  expect((await client.request("tools/list", fromHost("codex-mcp-client"))).tools).toEqual([]);

  const asked = connect(await mounting(url, {}, { promptsAsTools: "search" }));
  expect(names((await asked.callTool("search_prompts", { query: "reviewing" })).structuredContent.prompts)).toEqual([
    "review",
  ]);
});

test("the other server gets the mount's credential, and nothing of the caller's", async () => {
  const { url, requests } = await serveWiki();
  let count = 0;
  const server = await mounting(url, { token: () => `own-${++count}`, headers: { "x-team": "a" } });
  const meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  const request = new Request("http://localhost/mcp", {
    method: "POST",
    headers: {
      authorization: "Bearer callers-secret",
      cookie: "callers-secret",
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      "mcp-protocol-version": "2026-07-28",
      "mcp-method": "prompts/get",
      "mcp-name": "admin-wipe",
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "prompts/get", params: { name: "admin-wipe", _meta: meta } }),
  });
  expect(textOf((await (await server.fetchAs({ userId: "ann" }, request)).json()).result)).toBe("Wipe");
  expect(requests.at(-1)).toMatchObject({ authorization: `Bearer own-${count}`, "x-team": "a" });
  expect(JSON.stringify(requests)).not.toContain("callers-secret");
});

test("a program gets its own variables and no secret of this process, and ends with the server", async () => {
  vi.stubEnv("CUECARD_SECRET", "kept here");
  onTestFinished(() => void vi.unstubAllEnvs());
  const server = await mounting({ ...COMMAND, env: { WIKI_KEY: "its own" } });
  const { pid, env } = JSON.parse(textOf(await connect(server).callTool("process")));
  expect([env.WIKI_KEY, env.CUECARD_SECRET]).toEqual(["its own", undefined]);
  await server.close();
  await eventually(() => expect(() => process.kill(pid, 0)).toThrow());
});

test("a handshake server's session ends with the server", async () => {
  const others = [];
  const { url } = await serveSessions(() => {
    others.push(handshakeServer());
    return others.at(-1);
  });
  const server = await mounting(url);
  expect(others.at(-1).isConnected()).toBe(true);
  await server.close();
  await eventually(() => expect(others.at(-1).isConnected()).toBe(false));
});

test("a tool that runs only as a task says that the mount is the cause", async () => {
  const other = makeServer().tool({ name: "slow", task: "required" }, () => "");
  const client = connect(await mounting((await serveHttp(other.nodeHandler)).url));
  expect((await failureOf(client.callTool("slow"))).message).toMatch(/tasks.*a mount passes on no extension/);
});

describe("while it is down", () => {
  const unavailable = { code: 503, message: expect.stringContaining("which is not answering") };

  test.each([
    ["modern", serveWiki, "wiki://pages/pay"],
    ["handshake", (port?) => serveSessions(handshakeServer, port), "notes://today"],
  ])("a %s server's items say so, the rest are served, and it is tried again", async (_era, serve, uri) => {
    const { url, port, stop } = await serve();
    const server = (await mounting(url, { prefix: "wiki" })).prompt({ name: "own" }, () => "Own");
    const client = connect(server);
    const listed = await client.listPrompts();
    await stop();
    expect(await failureOf(client.readResource(uri))).toMatchObject(unavailable);
    await eventually(() => expect(server.logged.at(-1).message).toContain("cannot be reached"));
    expect(await failureOf(client.readResource(uri))).toMatchObject(unavailable);
    expect([await client.listPrompts(), textOf(await client.getPrompt("own"))]).toEqual([listed, "Own"]);
    await serve(port);
    await eventually(() => client.readResource(uri));
  });

  test("at the start, its items come when it does", async () => {
    const { url, port, stop } = await serveWiki();
    await stop();
    const client = connect(await mounting(url));
    expect((await client.listPrompts()).prompts).toEqual([]);
    await serveWiki(port);
    await eventually(async () => expect((await client.listPrompts()).prompts).toHaveLength(3));
  });

  test("a call whose answer is cut off fails at once", async () => {
    const begun = gate();
    const other = makeServer().tool(
      { name: "hang" },
      (_, ctx) =>
        new Promise((resolve) => {
          ctx.progress(1);
          ctx.signal.addEventListener("abort", resolve);
        }),
    );
    const { url, stop } = await serveHttp(other.nodeHandler);
    const calling = failureOf(connect(await mounting(url), { onNotification: begun.open }).callTool("hang"));
    await begun.opened;
    await stop();
    expect(await calling).toMatchObject(unavailable);
  });

  test("a program that has ended is started again", async () => {
    const client = connect(await mounting(COMMAND));
    expect(await failureOf(client.callTool("exit"))).toMatchObject(unavailable);
    await eventually(() => client.callTool("counts"));
  });

  test("the log has the reason", async () => {
    const { url } = await serveHttp((_req, res) => res.writeHead(401).end());
    expect((await mounting(url)).logged).toMatchObject([{ message: expect.stringMatching(/401|nauthorized/) }]);
    expect((await mounting({ command: "cuecard-no-such-program" })).logged).toMatchObject([
      { message: expect.stringContaining("ENOENT") },
    ]);
  });
});

test.each([
  ["npx some-server", {}, "no http(s) URL"],
  ["http://ann:secret@127.0.0.1/mcp", {}, "cannot hold a password"],
  [{ comand: "x" }, {}, "there is no command"],
  [{ command: "x" }, { token: "t" }, "credential in env"],
  ["http://127.0.0.1/mcp", { role: ["a"] }, "Did you mean 'roles'"],
  ["http://127.0.0.1/mcp", { roles: "a" }, "lists of strings"],
  ["http://127.0.0.1/mcp", { exclude: "a" }, "lists of strings"],
  ["http://127.0.0.1/mcp", { prefix: "a b" }, "prefix"],
  ["http://127.0.0.1/mcp", { token: "" }, "token"],
])("%j with %j is refused", async (target, options, reason) => {
  await expect(makeServer().mount(target, options)).rejects.toThrow(reason);
});
