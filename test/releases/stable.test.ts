import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadPrompts } from "cuecard/files";
import { trackUsage } from "cuecard/usage";
import { describe, expect, test } from "vitest";
import { workspace } from "../cli/run.js";
import { folderWith, soon } from "../files/support.js";
import { makeServer } from "../support/server.js";
import { modern, post, send } from "../support/wire.js";
import { BAD_TEMPLATE, CANARY, copyIn, follow, overHttp, remoteWith, serveReleases } from "./support.js";

describe("the release", () => {
  test("is whole or not at all, and an old and a new server agree on it", async () => {
    const remote = remoteWith({ "a.md": "One", "b.md": "One" });
    const old = await follow(remote);
    const good = remote.commit({ "a.md": "Two" });
    const bad = remote.commit({ "a.md": "Three", "b.md": BAD_TEMPLATE });
    const stillBad = remote.commit({ "c.md": "Three" });
    await soon(() => old.release().passedOver.map(({ commit }) => commit)).toEqual([stillBad, bad]);
    for (const each of [old, await serveReleases(remote)]) {
      expect([await each.names(), await each.text("a")]).toEqual([["a", "b"], "Two"]);
      expect(await each.version("a")).toEqual({ digest: expect.any(String), commit: good, channel: "stable" });
      expect(each.loaded.report.problems).toEqual([]);
    }

    await old.serves(remote.commit({ "b.md": "Mended" }));
    expect(await old.text("c")).toBe("Three");
    expect(old.release().passedOver).toEqual([]);
    expect(old.logged("Passed over").filter(({ commit }) => commit === bad)).toMatchObject([
      { level: "error", problems: [expect.stringMatching(/^b\.md:\d/)] },
    ]);
  });

  test("is on the first-parent line, whatever the dates say", async () => {
    const remote = remoteWith({ "a.md": "One" });
    remote.commit({ "b.md": BAD_TEMPLATE });
    remote.git("branch", "side", remote.first);
    remote.commitOn("side", { "a.md": "Never merged whole" });
    remote.git("merge", "--no-ff", "side");
    expect((await serveReleases(remote)).release().commit).toBe(remote.first);
  });

  test("goes back with a revert or a moved ref", async () => {
    const remote = remoteWith({ "a.md": "One" });
    const second = remote.commit({ "a.md": "Two" });
    const { serves, text } = await follow(remote);
    remote.git("revert", "--no-edit", second);
    await serves(remote.git("rev-parse", "HEAD"));
    expect(await text("a")).toBe("One");
    remote.git("reset", "--hard", second);
    await serves(second);
    expect(await text("a")).toBe("Two");
  });

  test("is looked for in the last 100 commits", async () => {
    const remote = remoteWith({ "a.md": "One" });
    const bad = remote.commit({ "cuecard.yaml": "nonsense: true" });
    const empty = "commit refs/heads/main\ncommitter T <t@example.com> 0 +0000\ndata 0\n";
    execFileSync("git", ["fast-import", "--quiet"], {
      cwd: remote.folder,
      input: `${empty}from ${bad}\n${empty.repeat(98)}`,
    });
    await expect(serveReleases(remote)).rejects.toThrow(/last 100 commits of 'main' has errors.*nonsense/);
  });

  test("has git's copy packed once it holds many loose objects", async () => {
    const remote = remoteWith({ "a.md": "One" });
    const { data, serves } = await follow(remote);
    // Git keeps a fetch of 100 objects or more as a pack.
    for (let round = 0; round < 5; round++) {
      const files = Array.from({ length: 90 }, (_, at) => [`${at}.txt`, `${round} ${at}`]);
      await serves(remote.commit(Object.fromEntries(files)));
    }
    await soon(() => remote.git("--git-dir", copyIn(data), "count-objects")).toMatch(/^0 objects/);
  });

  test("is shown to admins, with what holds it back", async () => {
    const remote = remoteWith({ "cuecard.yaml": CANARY, "a.md": "One" });
    remote.commitOn("next", { "a.md": "Next" });
    remote.commit({ "a.md": BAD_TEMPLATE });
    const bad = remote.commit({ "b.md": "Two" });
    const server = makeServer();
    trackUsage(server, { data: folderWith({}), adminRoles: ["admin"] });
    const { as } = await serveReleases(remote, { server });
    expect(await as({ roles: ["admin"] }).client.request("cuecard/status")).toMatchObject({
      releases: [{ channel: "stable", commit: remote.first }],
      channels: [{ name: "canary", isMerged: false, overridden: ["a.md"] }],
      problems: [{ file: "a.md", message: expect.stringContaining(bad.slice(0, 12)) }],
    });
    await server.close();
  });

  test("refuses options that mean nothing", async () => {
    await expect(loadPrompts(makeServer(), folderWith({}), { pollMs: 5 })).rejects.toThrow("for a git URL");
    await expect(loadPrompts(makeServer(), "git+file:///x", { pollMs: 0 })).rejects.toThrow("above 0");
  });
});

describe("a fault", () => {
  test("of the remote keeps the release, is logged once, and lets a server start from its copy", async () => {
    const remote = remoteWith({ "a.md": "One" });
    remote.commit({ "a.md": BAD_TEMPLATE });
    const old = await follow(remote);
    remote.goDown();
    await old.meets("cannot fetch 'main'");
    expect(await (await serveReleases(remote, { data: old.data })).text("a")).toBe("One");
    await expect(serveReleases(remote)).rejects.toThrow("There is no release to serve: cannot fetch");
    remote.comeBack();
    await old.serves(remote.commit({ "a.md": "Two" }));
    expect(old.logged("Could not fetch")).toHaveLength(1);
    expect(old.release().faults).toEqual([]);
  });

  test("such as a deleted branch, or a history with no good commit, keeps the release over a restart", async () => {
    const remote = remoteWith({ "a.md": "One" });
    const old = await follow(remote);
    remote.git("switch", "--orphan", "other");
    remote.git("branch", "-D", "main");
    await old.meets("couldn't find remote ref");
    expect(await old.text("a")).toBe("One");

    const tip = remote.commit({ "a.md": BAD_TEMPLATE });
    remote.git("branch", "main", tip);
    await old.meets("every commit of 'main' has errors");
    expect(await old.text("a")).toBe("One");
    await old.server.close();
    const copy = copyIn(old.data);
    remote.git("--git-dir", copy, "gc", "--prune=now");
    expect(await (await serveReleases(remote, { data: old.data })).text("a")).toBe("One");

    const [record] = readdirSync(join(copy, "releases")).map((name) => join(copy, "releases", name));
    expect(JSON.parse(readFileSync(record, "utf8"))).toEqual({ version: 2, commit: remote.first, under: [tip] });
    writeFileSync(record, "{");
    await expect(serveReleases(remote, { data: old.data })).rejects.toThrow("There is no release");
  });

  test("such as a remote that never answers holds up neither a start with a copy nor a close", async () => {
    let isSilent = false;
    const { target } = await overHttp(remoteWith({ "a.md": "One" }), () => isSilent);
    const { data } = await serveReleases({ target });
    isSilent = true;
    const { text, server } = await follow({ target }, { data });
    expect(await text("a")).toBe("One");
    await server.close();
  });

  test("leaves the command not ready, and with no empty list, until there is a release", async () => {
    const remote = remoteWith({ "cuecard.yaml": "name: acme", "a.md": "One" });
    remote.goDown();
    const { serveHttp, run } = workspace();
    const { url } = await serveHttp([remote.target, "--poll", "50ms", "--data", "data"]);
    const ready = async () => (await send(new URL("/ready", url), "GET")).status;
    const list = () => post(url, ...modern("prompts/list"));
    expect([await ready(), (await list()).error.code]).toEqual([503, 503]);
    expect(await run(["serve", remote.target, "--data", "other"])).toMatchObject({ code: 1 });
    remote.comeBack();
    await soon(ready).toBe(200);
    expect((await list()).result).toMatchObject({
      prompts: [{ name: "a" }],
      _meta: { "io.modelcontextprotocol/serverInfo": { name: "acme" } },
    });
  });
});

describe("a git source in a release", () => {
  const manifest = (vendor, more = "") => ({
    "cuecard.yaml": `sources:\n  own: { path: own, prefix: false }\n  vendor: { git: "${vendor.url}"${more} }\n`,
  });

  test("that is out of reach makes the commit wait, and not count as bad", async () => {
    const vendor = remoteWith({ "v.md": "Vendor" });
    const remote = remoteWith({ "own/a.md": "One" });
    const old = await follow(remote);
    vendor.goDown();
    const commit = remote.commit(manifest(vendor, `, ref: "${vendor.first}"`));
    await old.meets("waits for a git source");
    expect(old.release()).toMatchObject({ commit: remote.first, passedOver: [] });
    await expect(serveReleases(remote)).rejects.toThrow("waits for a git source");
    vendor.comeBack();
    await old.serves(commit);
    expect(await old.text("vendor.v")).toBe("Vendor");
    expect(old.logged("Passed over")).toEqual([]);
  });

  test("that has no lock is an error", async () => {
    const vendor = remoteWith({ "v.md": "One" });
    const remote = remoteWith({ "own/a.md": "Before the vendor" });
    const commit = remote.commit({ "own/a.md": "Own", ...manifest(vendor) });
    const { release } = await serveReleases(remote);
    expect(release()).toMatchObject({
      commit: remote.first,
      passedOver: [{ commit, problems: [{ id: "unlocked-source" }] }],
    });
  });
});

test("a source's folder that the tip has renamed by mistake is hidden, and not withdrawn", async () => {
  const remote = remoteWith({ "cuecard.yaml": "sources: { team: { path: team } }", "team/a.md": "A" });
  remote.git("mv", "team", "teams");
  remote.commit();
  const { names, client } = await serveReleases(remote);
  expect([await names(), await client.request("cuecard/sync/list", {})]).toMatchObject([[], { incomplete: true }]);
});
