import { rmSync } from "node:fs";
import { loadPrompts } from "cuecard/files";
import { connect } from "cuecard/testing";
import { expect, test } from "vitest";
import { protectedServer } from "../client/support.js";
import { listenOnLoopback, signInFor, startAuthorizationServer } from "../support/authorization.js";
import { failureOf, makeServer } from "../support/server.js";
import { digestOf, listed, skill, withLibrary } from "./support.js";

const TRIAGE = "---\nroles: [sre]\n---\nTriage $ARGUMENTS";
const LIBRARY = {
  "commands/fix.md": "Fix",
  "commands/triage.md": TRIAGE,
  "skills/keys/SKILL.md": skill("keys", "Rotate", "roles: [sre]\n"),
  "skills/keys/rotate.sh": "#!/bin/sh\n",
};

test("a person gets their share, no change costs one request, and a role that is taken away takes its files", async () => {
  const roles = { ada: ["sre"] };
  const { issuer } = await startAuthorizationServer(roles);
  const { server, url, http, requests } = await protectedServer(issuer);
  const { start, run, synced, at } = withLibrary(LIBRARY);
  await loadPrompts(server, at("lib"), { public: true });
  server.prompt({ name: "today" }, () => "Saturday");
  const sync = ["sync", url, "--for", "claude"];

  const { stdout } = await signInFor(start(sync), "ada");
  expect(listed(stdout, "Added")).toEqual(["fix", "keys", "triage"]);
  expect(stdout).toMatch(/Stays on MCP\n +Because it is defined in code:\n +today\n/);
  expect(stdout).toContain(`claude mcp add --transport http test ${url}`);
  const all = Object.fromEntries(Object.entries(LIBRARY).map(([path, text]) => [`.claude/${path}`, text]));
  expect(synced()).toEqual(all);

  requests.length = 0;
  expect((await run(sync)).stdout).toContain("Up to date");
  expect(requests).toHaveLength(1);

  roles.ada = [];
  expect(listed((await run(sync)).stdout, "Removed")).toEqual(["keys", "triage"]);
  expect(synced()).toEqual({ ".claude/commands/fix.md": "Fix" });

  http.close().closeAllConnections();
  expect(await run(sync)).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("No answer from") });
  expect(synced()).toEqual({ ".claude/commands/fix.md": "Fix" });
});

test("a caller gets no hidden file by its digest, or from middleware's cache", async () => {
  const server = makeServer();
  const cache = new Map();
  server.use(async (ctx, next) => {
    const key = JSON.stringify([ctx.method, { ...ctx.params, _meta: undefined }]);
    if (!cache.has(key)) cache.set(key, await next());
    return cache.get(key);
  });
  await loadPrompts(server, withLibrary(LIBRARY).at("lib"));
  const answersTo = async (roles) => {
    const client = connect(server, { as: { roles } });
    const { items } = await client.request("cuecard/sync/list");
    const { contents } = await client.request("cuecard/sync/read", { digests: [digestOf(TRIAGE), digestOf("Fix")] });
    return { names: items.map(({ name }) => name).sort(), texts: contents.map((each) => each && atob(each)) };
  };
  expect(await answersTo(["sre"])).toEqual({ names: ["fix", "keys", "triage"], texts: [TRIAGE, "Fix"] });
  expect(await answersTo(["dev"])).toEqual({ names: ["fix"], texts: [null, "Fix"] });
});

test("no file gets past middleware for a prompt's text, until the program has some for sync too", async () => {
  const server = makeServer().use("prompts/get", (_, next) => next());
  await loadPrompts(server, withLibrary(LIBRARY).at("lib"));
  const client = connect(server, { as: { roles: ["sre"] } });
  const read = () => client.request("cuecard/sync/read", { digests: [digestOf("Fix")] });
  const stays = { files: [], reason: expect.stringContaining("middleware") };
  expect((await client.request("cuecard/sync/list")).items).toMatchObject([stays, stays, stays]);
  expect((await failureOf(read())).message).toContain("middleware");

  server.use("cuecard/sync/read", (_, next) => next());
  expect(await read()).toEqual({ contents: [btoa("Fix")] });
});

test("a list that has not changed is not sent again", async () => {
  const server = makeServer();
  await loadPrompts(server, withLibrary(LIBRARY).at("lib"));
  const listFor = (roles, unless) => connect(server, { as: { roles } }).request("cuecard/sync/list", { unless });
  const { tag } = await listFor(["sre"]);
  expect(await listFor(["sre"], tag)).toEqual({ tag });
  expect((await listFor(["dev"], tag)).items).toHaveLength(1);
});

test("a read is limited", async () => {
  const large = "x".repeat(500_000);
  const server = makeServer();
  await loadPrompts(server, withLibrary({ "large.md": large }).at("lib"));
  for (const digests of [Array(100).fill(digestOf(large)), Array(5000).fill("x"), "x"]) {
    expect(await failureOf(connect(server).request("cuecard/sync/read", { digests }))).toMatchObject({ code: -32602 });
  }
});

test("a server that has no library yet is not an empty one", async () => {
  const { run, synced, at } = withLibrary({ "fix.md": "Fix" });
  let server = makeServer();
  await loadPrompts(server, at("lib"));
  const { origin } = await listenOnLoopback((request, response) => server.nodeHandler(request, response));
  await run(["sync", `${origin}/mcp`, "--for", "claude"]);
  server = makeServer();
  expect((await run(["sync", `${origin}/mcp`])).code).toBe(1);
  expect(synced()).toEqual({ ".claude/commands/fix.md": "Fix" });
});

test("a server whose manifest breaks has withdrawn nothing", async () => {
  const { run, synced, write, at } = withLibrary({ "fix.md": "Fix", "cuecard.yaml": "name: team" });
  const server = makeServer();
  const reloaded = new Promise((onReload) => loadPrompts(server, at("lib"), { watch: true, onReload }));
  const { origin } = await listenOnLoopback((request, response) => server.nodeHandler(request, response));
  await run(["sync", `${origin}/mcp`, "--for", "claude"]);
  write("lib/cuecard.yaml", "nme: team");
  await reloaded;
  expect(await run(["sync", `${origin}/mcp`])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("cannot be read"),
  });
  expect(synced()).toEqual({ ".claude/commands/fix.md": "Fix" });
  await run(["sync", `${origin}/mcp/`, "--remove"]);
  expect(synced()).toEqual({});
});

test("--watch follows a server, also after its connection breaks", async () => {
  const { start, synced, write, at } = withLibrary({
    "fix.md": "Fix",
    "skills/pdf/SKILL.md": skill("pdf"),
    "skills/pdf/a.md": "A",
  });
  const server = makeServer();
  await loadPrompts(server, at("lib"), { watch: true });
  const { origin, http } = await listenOnLoopback(server.nodeHandler);
  const watching = start(["sync", `${origin}/mcp`, "--for", "claude", "--watch"]);
  await watching.until(/Watching/);
  write("lib/skills/pdf/a.md", "B");
  await watching.until(/Changed 1\n +pdf/);
  write("lib/fix.md", "Fix it");
  await watching.until(/Changed 1\n +fix/);
  http.closeAllConnections();
  rmSync(at("lib/fix.md"));
  await watching.until(/Removed 1/);
  expect(synced()).toEqual({ ".claude/skills/pdf/SKILL.md": skill("pdf"), ".claude/skills/pdf/a.md": "B" });
});

test("middleware that stops the server from giving out files removes none, and sync says why", async () => {
  const { run, synced, at } = withLibrary({ "fix.md": "Fix" });
  const server = makeServer();
  await loadPrompts(server, at("lib"));
  const { origin } = await listenOnLoopback(server.nodeHandler);
  const sync = () => run(["sync", `${origin}/mcp`, "--for", "claude"]);
  await sync();
  server.use("prompts/get", (_, next) => next());
  expect(await sync()).toMatchObject({ code: 1, stderr: expect.stringContaining("middleware for cuecard/sync/read") });
  expect(synced()).toEqual({ ".claude/commands/fix.md": "Fix" });
});
