import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmodSync, readdirSync, rmSync, statSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { loadPrompts } from "cuecard/files";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { overHttp, workspace } from "../cli/run.js";
import { folderWith, write } from "../files/support.js";
import { eventually } from "../support/eventually.js";
import { bearer, RESOURCE, startIssuer } from "../support/issuer.js";
import { makeServer } from "../support/server.js";
import {
  clone,
  git,
  gitUrl,
  keysFor,
  LIBRARY,
  listedPlugins,
  MANIFEST,
  OPEN_LIBRARY,
  REFS,
  serveLibrary,
  skill,
} from "./support.js";

const HOSTS = ["claude", "codex", "copilot", "gemini"];
const PACK = "hosts/claude.git/git-upload-pack";
const want = (commit) => `0032want ${commit}\n00000009done\n`;

test.each(HOSTS)("%s.git is the caller's share, as one commit with no parent", async (host) => {
  const { urlFor } = await serveLibrary();
  const [ada, bob, sam] = await Promise.all(["ada", "bob", "sam"].map((person) => clone(urlFor(person, host))));
  expect(ada.text).toContain("Review this");
  expect(ada.text).not.toMatch(/audit|security/i);
  expect(sam.text).toContain("SECRET-AUDIT");
  expect(bob.commit).toBe(ada.commit);
  expect((await git(sam.folder, "rev-list", "--all", "--parents")).stdout).toBe(sam.commit);
  expect((await git(sam.folder, "fsck", "--strict")).ok).toBe(true);
});

test.each([0, 2])("in protocol %i, no object of another's share or of an earlier one can be had", async (version) => {
  const { urlFor, folder } = await serveLibrary(LIBRARY, { watch: true });
  const protocol = ["-c", `protocol.version=${version}`];
  const others = [await clone(urlFor("sam"), ...protocol), await clone(urlFor("ada"), ...protocol)];
  write(folder, { "team/skills/pdf/SKILL.md": skill("pdf", "Sign the form.") });
  await eventually(async () => expect((await clone(urlFor("ada"))).text).toContain("Sign the form."));

  const objects = async ({ folder }) =>
    (await git(folder, "rev-list", "--objects", "--no-object-names", "HEAD")).stdout;
  const own = await clone(urlFor("ada"), ...protocol);
  const owned = await objects(own);
  const foreign = (await Promise.all(others.map(objects)))
    .join("\n")
    .split("\n")
    .filter((id) => !owned.includes(id));
  expect(foreign.length).toBeGreaterThan(8);
  for (const id of new Set(foreign)) {
    expect((await git(own.folder, ...protocol, "fetch", "origin", id)).ok).toBe(false);
  }
});

test("a want that git's own client would not send is refused too", async () => {
  const { urlFor, url, keys } = await serveLibrary();
  const ask = async (person) => {
    const body = want((await clone(urlFor("sam"))).commit);
    return fetch(new URL(PACK, url), { method: "POST", headers: bearer(keys[person]), body });
  };
  expect(await (await ask("sam")).text()).toContain("PACK");
  const refused = await ask("ada");
  expect([refused.status, await refused.text()]).toEqual([400, expect.stringContaining("not in your marketplace")]);
});

test("another server gives the same commit, whatever its git's settings", async () => {
  const { path, keys } = await keysFor({ ada: ["engineer"] });
  const settings = "[init]\ndefaultObjectFormat = sha256\ndefaultBranch = trunk\n[core]\nautocrlf = true\n";
  const space = workspace({ ...LIBRARY, ".gitconfig": settings });
  const { url } = await space.serveHttp([".", "--keys", path], { HOME: space.cwd, TZ: "Asia/Tokyo" });
  const inCode = await serveLibrary();
  expect((await clone(gitUrl(url, "claude", keys.ada))).commit).toBe((await clone(inCode.urlFor("ada"))).commit);
});

test("bytes, modes and unusual names arrive, also where git would change line ends", async () => {
  const script = "team/skills/pdf/scripts/fill in é.sh";
  const server = makeServer();
  const folder = folderWith({ ...OPEN_LIBRARY, [script]: "#!/bin/sh\necho filled\n" });
  chmodSync(join(folder, script), 0o755);
  await loadPrompts(server, folder);
  const { url } = await server.listen(0);
  const cloned = await clone(gitUrl(url, "claude"), "-c", "core.autocrlf=true");
  const path = Object.keys(cloned.files).find((each) => each.endsWith("fill in é.sh"));
  expect(cloned.files[path]).toBe("#!/bin/sh\necho filled\n");
  expect(statSync(join(cloned.folder, path)).mode & 0o100).toBe(0o100);
});

test("a shallow clone updates, and so does one with a long history of its own, whose request is gzip", async () => {
  const { urlFor, folder } = await serveLibrary(LIBRARY, { watch: true });
  const shallow = folderWith({});
  expect((await git(shallow, "clone", "--depth=1", urlFor("ada"), ".")).ok).toBe(true);
  const { folder: long } = await clone(urlFor("ada"));
  for (let count = 0; count < 60; count++) {
    await git(long, "-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "--allow-empty", "-m", `${count}`);
  }
  write(folder, { "team/commands/new.md": "Brand new" });
  await eventually(async () => expect((await clone(urlFor("ada"))).text).toContain("Brand new"));
  for (const copy of [shallow, long]) {
    expect((await git(copy, "fetch", "origin")).ok).toBe(true);
    expect((await git(copy, "grep", "Brand new", "origin/main")).ok).toBe(true);
  }
});

test("a push is refused, and so is every path of git's files", async () => {
  const { urlFor, get } = await serveLibrary();
  const { folder } = await clone(urlFor("ada"));
  expect(await git(folder, "push", "origin", "HEAD:other")).toMatchObject({
    ok: false,
    stderr: expect.stringContaining("read-only"),
  });
  for (const path of ["", "/HEAD", "/info/refs", "/objects/info/packs", "/config", "/git-upload-archive"]) {
    expect((await get(`hosts/claude.git${path}`, "ada")).status, path).toBe(404);
  }
  expect((await get(PACK, "ada")).status).toBe(405);
  expect(await (await get(REFS.replace("claude", "nope"), "ada")).text()).toContain("claude, codex, copilot, gemini");
  const opencode = await get(".well-known/opencode");
  expect([opencode.status, await opencode.text()]).toEqual([404, expect.stringContaining("cuecard sync")]);
});

test("an unknown key gets 401, and a removed one an empty marketplace and nothing else", async () => {
  const { urlFor, url, get, remove } = await serveLibrary();
  expect((await get(REFS)).headers.get("www-authenticate")).toMatch(/^Basic /);
  expect((await get(REFS, undefined, bearer("cuecard_unknown"))).status).toBe(401);
  await expect(clone(gitUrl(url, "claude", "cuecard_unknown"))).rejects.toThrow("Authentication failed");

  await clone(urlFor("sam"));
  await remove("sam");
  expect(listedPlugins(await clone(urlFor("sam")))).toEqual([]);
  for (const host of HOSTS) expect((await clone(urlFor("sam", host))).text).not.toMatch(/review|audit|team/i);
  for (const route of ["hosts/claude/setup", "hosts/claude/mcp"]) expect((await get(route, "sam")).status).toBe(401);
});

test("a token is a password too, until it expires", async () => {
  const issuer = await startIssuer();
  const { url } = await serveLibrary(LIBRARY, { oauth: { issuer: issuer.url, resource: RESOURCE } });
  expect((await clone(gitUrl(url, "claude", await issuer.sign({ roles: ["security"] })))).text).toContain("SECRET");
  await expect(clone(gitUrl(url, "claude", await issuer.sign({ exp: 1 })))).rejects.toThrow("Authentication failed");
});

test.each(["codex", "copilot"])("%s is sent a plugin empty, if its URL names one that has gone", async (host) => {
  const { urlFor } = await serveLibrary();
  const lost = await clone(urlFor("ada", host, "with+team+security+..+a%2Fb"));
  const never = await clone(urlFor("ada", host, "with+team+whatever"));
  expect(listedPlugins(lost).sort()).toEqual(["security", "team"]);
  expect(lost.text.replaceAll("security", "whatever").length).toBe(never.text.length);
  expect(lost.text).not.toMatch(/audit/i);
  expect(listedPlugins(await clone(urlFor("ada", host, "security")))).toEqual(["team"]);
});

test("while an error withholds a source the answer is 503, so that no laptop is emptied", async () => {
  const { get, folder, urlFor } = await serveLibrary(LIBRARY, { watch: true });
  const { commit } = await clone(urlFor("sam"));
  write(folder, { "cuecard.yaml": MANIFEST.replace("roles: [security] }", "roles: [security], exclude: [typo] }") });
  await eventually(async () => expect((await get(REFS, "sam")).status).toBe(503));
  expect((await get("hosts/claude/setup", "sam")).status).toBe(503);
  await expect(clone(urlFor("sam"))).rejects.toThrow("An error withholds a part of the library");
  write(folder, { "cuecard.yaml": MANIFEST });
  await eventually(async () => expect((await clone(urlFor("sam"))).commit).toBe(commit));
});

test("with no git, these routes say so and the rest works", async () => {
  const space = workspace(OPEN_LIBRARY);
  const { url } = await space.serveHttp(["."], { PATH: space.cwd });
  for (const route of [REFS, "hosts/claude/setup"]) {
    const response = await fetch(new URL(route, url));
    expect([response.status, await response.text()]).toEqual([503, expect.stringContaining("needs git")]);
  }
  expect((await (await overHttp(url)).listPrompts()).prompts).toHaveLength(2);
});

test("people with one share cost one repository, which is made again if it is deleted, and gone at the end", async () => {
  const { path, keys } = await keysFor({ ada: ["engineer"], bob: ["beta"], sam: ["security"] });
  const temporary = folderWith({ "cuecard-marketplace-99999999-killed/left": "over" });
  const running = await workspace(LIBRARY).serveHttp([".", "--keys", path], { TMPDIR: temporary });
  const roots = () => readdirSync(temporary).filter((name) => name.startsWith("cuecard-marketplace-"));
  await Promise.all(Object.values(keys).map((key) => clone(gitUrl(running.url, "claude", key))));
  expect(roots()).toHaveLength(1);
  const root = join(temporary, roots()[0]);
  expect([readdirSync(root).length, statSync(root).mode & 0o777]).toEqual([2, 0o700]);

  rmSync(root, { recursive: true });
  expect((await clone(gitUrl(running.url, "claude", keys.sam), "-c", "protocol.version=0")).text).toContain("SECRET");
  running.child.kill("SIGTERM");
  await running.ended;
  expect(roots()).toEqual([]);
});

test("it is served through fetch and nodeHandler, wherever they are mounted", async () => {
  const server = makeServer();
  await loadPrompts(server, folderWith(OPEN_LIBRARY));
  const http = createServer(server.nodeHandler).listen(0, "127.0.0.1");
  onTestFinished(() => http.close().closeAllConnections());
  await once(http, "listening");
  const base = `http://127.0.0.1:${http.address().port}/library/`;
  const { commit } = await clone(gitUrl(base, "claude"));
  expect(await (await fetch(`${base}hosts/claude/setup`)).text()).toContain(`${base}hosts/claude.git`);

  const body = gzipSync(want(commit));
  const headers = { "content-encoding": "gzip", "content-length": `${body.length}` };
  expect(await (await server.fetch(new Request(base + PACK, { method: "POST", headers, body }))).text()).toContain(
    "PACK",
  );
});

test("each request is a call: limited, logged without its key, and seen by middleware", async () => {
  const seen = [];
  const { server, get, keys } = await serveLibrary(LIBRARY, {
    logCalls: true,
    limits: { rate: { calls: 2, perMs: 600_000 } },
    prepare: (server) =>
      server.use(({ method, params, ctx }, next) => {
        seen.push([method, params.host, ctx.auth.user.userId]);
        return ctx.auth.user.userId === "bob" ? {} : next();
      }),
  });
  const answers = [];
  for (const route of [REFS, "hosts/claude/setup", REFS]) answers.push(await get(route, "ada"));
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 429]);
  expect(answers[2].headers.get("retry-after")).toMatch(/^\d+$/);
  expect((await get(REFS, "bob")).status).toBe(400);
  expect(seen[0]).toEqual(["cuecard/marketplace", "claude", "ada"]);
  const log = JSON.stringify(server.logged);
  expect(log).toMatch(/"method":"cuecard\/marketplace".*"userId":"ada"/);
  expect(log).not.toContain(keys.ada);
});

test("no files get past middleware that guards gets, and then all stays on MCP", async () => {
  const pass = (_call, next) => next();
  const { server, get, url, keys } = await serveLibrary(LIBRARY, {
    prepare: (server) => server.use("prompts/get", pass),
  });
  const refused = await get(REFS, "ada");
  expect([refused.status, await refused.text()]).toEqual([503, expect.stringContaining("'cuecard/marketplace'")]);
  const client = await overHttp(new URL("hosts/claude/mcp", url).href, bearer(keys.ada));
  expect((await client.listPrompts()).prompts).toHaveLength(2);
  server.use("cuecard/marketplace", pass);
  expect((await get(REFS, "ada")).status).toBe(200);
});

test("a body past the limit is refused, also once it is unzipped, and no body or password upsets the server", async () => {
  const { url, keys, urlFor, get } = await serveLibrary();
  const send = async (body, headers = {}) =>
    (await fetch(new URL(PACK, url), { method: "POST", headers: { ...bearer(keys.ada), ...headers }, body })).status;
  expect(await send(Buffer.alloc(300_000))).toBe(413);
  expect(await send(gzipSync(Buffer.alloc(2 ** 24)), { "content-encoding": "gzip" })).toBe(400);
  await fc.assert(
    fc.asyncProperty(fc.uint8Array({ minLength: 5 }), async (bytes) => {
      expect([200, 400]).toContain(await send(bytes));
      const authorization = `Basic ${Buffer.from(bytes).toString("base64")}`;
      expect((await get(REFS, undefined, { authorization })).status).toBe(401);
    }),
    { seed: 22, numRuns: 25 },
  );
  expect((await clone(urlFor("ada"))).text).toContain("Review this");
});

test("downloads that nobody reads give way to one that is read", async () => {
  const files = { ...LIBRARY, "team/skills/pdf/sample.bin": randomBytes(12 * 2 ** 20) };
  const { url, keys, urlFor } = await serveLibrary(files, { limits: { heldBytes: 2 ** 20 } });
  const { commit } = await clone(urlFor("ada"));
  const stall = async () => {
    const asking = request(new URL(PACK, url), { method: "POST", headers: bearer(keys.ada) }).on("error", () => {});
    onTestFinished(() => void asking.destroy());
    const [response] = await once(asking.end(want(commit)), "response");
    return response.on("error", () => {});
  };
  const stalled = await Promise.all(Array.from({ length: 20 }, stall));
  expect(stalled.filter(({ statusCode }) => statusCode === 503).length).toBeGreaterThan(0);
  await eventually(async () => expect((await clone(urlFor("ada"))).commit).toBe(commit));
});
