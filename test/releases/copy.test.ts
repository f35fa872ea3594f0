// Fetching, and this machine's copy of a remote.

import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { workspace } from "../cli/run.js";
import { folderWith, soon } from "../files/support.js";
import { copyIn, follow, overHttp, remoteWith, serveReleases } from "./support.js";

function setEnv(name: string, value: string) {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv(name, value);
}

describe("a ref", () => {
  test("is a branch, and a tag only if no branch has its name", async () => {
    const remote = remoteWith({ "a.md": "Reviewed" });
    remote.commitOn("other", { "a.md": "Unreviewed" });
    for (const tag of ["main", "v1", "refs/heads/main"]) remote.git("tag", tag, "other");
    expect(await (await serveReleases(remote)).text("a")).toBe("Reviewed");
    expect(await (await serveReleases({ target: `git+${remote.url}#v1` })).text("a")).toBe("Unreviewed");
  });

  test("is fetched at each poll, whatever the user's settings say of pruning", async () => {
    setEnv("GIT_CONFIG_GLOBAL", join(folderWith({ config: "[fetch]\nprune = true\npruneTags = true\n" }), "config"));
    const remote = remoteWith({ "a.md": "One" });
    const { serves, logged } = await follow({ target: `git+${remote.url}` });
    for (const text of ["Two", "Three", "Four"]) await serves(remote.commit({ "a.md": text }));
    expect(logged("Could not")).toEqual([]);
  });

  test.for([
    ["sha256", "sha1"],
    ["sha1", "sha256"],
  ])("of a remote with %s is fetched where git's default is %s", async ([theirs, ours]) => {
    setEnv("GIT_DEFAULT_HASH", theirs);
    const remote = remoteWith({ "a.md": "One" });
    setEnv("GIT_DEFAULT_HASH", ours);
    const { serves, text } = await follow(remote);
    await serves(remote.commit({ "a.md": "Two" }));
    expect(await text("a")).toBe("Two");
  });
});

describe("a copy", () => {
  const refsIn = (copy) => readdirSync(join(copy, "refs/cuecard")).map((name) => join(copy, "refs/cuecard", name));
  const DAMAGE = {
    "a stale lock": (copy) => refsIn(copy).map((ref) => writeFileSync(`${ref}.lock`, "")),
    "an empty ref": (copy) => refsIn(copy).map((ref) => writeFileSync(ref, "")),
    "no objects": (copy) => rmSync(join(copy, "objects"), { recursive: true }),
    "a lost file": (copy, remote) => rmSync(objectIn(copy, remote.git("rev-parse", "HEAD:kept/b.md"))),
    "a lost tree": (copy, remote) => rmSync(objectIn(copy, remote.git("rev-parse", "HEAD:kept"))),
  };
  const objectIn = (copy, id) => join(copy, "objects", id.slice(0, 2), id.slice(2));

  test.for(Object.entries(DAMAGE))("with %s is made anew", async ([, damage]) => {
    const remote = remoteWith({ "a.md": "One", "kept/b.md": `Kept ${Math.random()}` });
    // Another process makes the copy, since this one would keep the files in memory.
    const data = folderWith({});
    await workspace().runApart(["list", remote.target, "--data", data]);
    damage(copyIn(data), remote);
    const commit = remote.commit({ "a.md": "Two" });
    const { release, names } = await serveReleases(remote, { data });
    expect([release().commit, release().faults, await names()]).toEqual([commit, [], ["a", "b"]]);
    expect(readdirSync(join(data, "git"))).toHaveLength(1);
  });

  test("is made anew under a running server", async () => {
    const remote = remoteWith({ "a.md": "One" });
    const { data, serves } = await follow(remote);
    DAMAGE["a stale lock"](copyIn(data));
    await serves(remote.commit({ "a.md": "Two" }));
  });
});

describe("a remote", () => {
  test("gets the password that GIT_ASKPASS gives", async () => {
    const ask = join(folderWith({ ask: "#!/bin/sh\necho word\n" }), "ask");
    chmodSync(ask, 0o755);
    setEnv("GIT_ASKPASS", ask);
    const remote = await overHttp(remoteWith({ "a.md": "One" }), (req, res) => {
      const isKnown = req.headers.authorization === `Basic ${btoa("word:word")}`;
      return !isKnown && res.writeHead(401, { "www-authenticate": "Basic" }).end();
    });
    expect(await (await serveReleases(remote)).text("a")).toBe("One");
  });

  test("that fails is asked ever less often, until it is back", async () => {
    let isLimited = false;
    const remote = await overHttp(remoteWith({ "a.md": "One" }), (_, res) => isLimited && res.writeHead(429).end());
    const timers = vi.spyOn(globalThis, "setTimeout");
    onTestFinished(() => timers.mockRestore());
    const waits = () => timers.mock.calls.map(([, delay]) => delay / 17).filter(Number.isInteger);
    await follow(remote, { pollMs: 17 });
    isLimited = true;
    await soon(() =>
      waits()
        .filter((times) => times > 1)
        .slice(0, 5),
    ).toEqual([2, 4, 8, 16, 16]);
    isLimited = false;
    await soon(() => waits().at(-1)).toBe(1);
  });
});

test("two updates at once both reach the lock", async () => {
  const vendors = Object.entries({ one: remoteWith({ "a.md": "A" }), two: remoteWith({ "b.md": "B" }) });
  const sources = vendors.map(([name, { url }]) => `  ${name}: { git: "${url}" }\n`).join("");
  const { cwd, runApart } = workspace({ "lib/cuecard.yaml": `sources:\n${sources}` });
  await Promise.all(vendors.map(([name]) => runApart(["update", "lib", name, "--data", "data"])));
  expect(Object.keys(JSON.parse(readFileSync(join(cwd, "lib/cuecard.lock"), "utf8")).sources)).toEqual(["one", "two"]);
  expect(readdirSync(join(cwd, "lib")).sort()).toEqual(["cuecard.lock", "cuecard.yaml"]);
});
