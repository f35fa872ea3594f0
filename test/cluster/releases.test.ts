// `cuecard serve GIT-URL`, three times behind nginx, while people merge, break, try, promote and revert.

import { join } from "node:path";
import { addKey, keyFile } from "cuecard/keys";
import { redis } from "cuecard/redis";
import { describe, expect, onTestFinished, test } from "vitest";
import { folderWith, md } from "../files/support.js";
import { ADA, BAD_TEMPLATE, CANARY, follow, remoteWith, serveReleases } from "../releases/support.js";
import { eventually } from "../support/eventually.js";
import { makeServer, textOf } from "../support/server.js";
import { ROOT } from "../support/typescript.js";
import { modern, post } from "../support/wire.js";
import { freePort, startNginx, startProgram } from "./programs.js";
import { needs, ownRedis, untilTestEnds } from "./support.js";

const MOST_CALLS = 50_000;
const NAMES = ["a", "b"];

/** A get shows the edition twice, from two files. */
const edition = (name) => ({
  ...Object.fromEntries(NAMES.map((each) => [`${each}.md`, md("arguments: {}", `${name} {% render "footer" %}`)])),
  "_partials/footer.md": name,
});

describe("releases on several replicas", needs("redis-server", "nginx"), () => {
  test("each answer is wholly of the commit that it names, and a new replica agrees at any point", async () => {
    const remote = remoteWith({
      "cuecard.yaml": `${CANARY}sources: { all: { path: ., prefix: false, public: true } }`,
      ...edition("first"),
    });
    const editions = new Map([[remote.first, "first"]]);
    const noted = (name, commit) => editions.set(commit, name) && commit;
    const store = await ownRedis();
    const keys = join(folderWith({}), "keys.json");
    const tokens = { ada: await addKey(keys, "ada"), bob: await addKey(keys, "bob") };
    const get = (url, user, name = "a") =>
      post(url, ...modern("prompts/get", { name }, { authorization: `Bearer ${tokens[user]}` }));

    async function start(poll, port) {
      const flags = { port, poll, keys, redis: store.url, data: folderWith({}) };
      const args = Object.entries(flags).flatMap(([flag, value]) => [`--${flag}`, value]);
      const command = [join(ROOT, "dist/cli.js"), "serve", remote.target, ...args];
      const program = await startProgram(process.execPath, command, /http:\S+\/mcp/, {
        env: { CUECARD_SECRET: "s".repeat(32) },
      });
      return untilTestEnds({ ...program, url: `http://127.0.0.1:${port}/mcp` });
    }
    // Only the first looks in time, so the others move on its word.
    const ports = [await freePort(), await freePort(), await freePort()];
    const replicas = await Promise.all(ports.map((port, at) => start(at === 0 ? "100ms" : "1h", port)));
    const nginx = untilTestEnds(await startNginx(ports));

    const answers = [];
    let isLoaded = true;
    const load = Promise.all(
      ["ada", "bob"].map(async (user) => {
        while (isLoaded && answers.length < MOST_CALLS) {
          answers.push({ user, ...(await get(nginx.url, user, NAMES[answers.length % 2])) });
        }
      }),
    );
    const stopLoad = async () => {
      isLoaded = false;
      await load;
    };
    onTestFinished(stopLoad);

    async function allServe(stable, canary = undefined) {
      const versions = ({ url }) =>
        Promise.all(["bob", "ada"].map(async (user) => (await get(url, user)).result._meta["cuecard/version"]));
      const expected = [
        { commit: stable, channel: "stable" },
        { commit: canary ?? stable, channel: canary ? "canary" : "stable" },
      ];
      for (const replica of replicas)
        await eventually(async () => expect(await versions(replica)).toMatchObject(expected));
      const { as } = await serveReleases(remote);
      expect([await as({ userId: "bob" }).version("a"), await as(ADA).version("a")]).toMatchObject(expected);
    }
    const merge = (branch) => {
      remote.git("merge", "--no-ff", branch);
      return remote.git("rev-parse", "HEAD");
    };

    remote.commitOn("feature", edition("merged"));
    const merged = noted("merged", merge("feature"));
    await allServe(merged);

    const broken = remote.commit({ ...edition("broken"), "b.md": BAD_TEMPLATE });
    const passedOver = ({ lines }) => lines.filter((line) => line.includes("Passed over") && line.includes(broken));
    await eventually(() => expect(replicas.flatMap(passedOver)).toHaveLength(3));
    await replicas[2].stop("SIGTERM");
    replicas[2] = await start("1h", ports[2]);
    await allServe(merged);

    const tried = noted("tried", remote.commitOn("next", edition("tried")));
    await allServe(merged, tried);

    const promoted = noted("tried", merge("next"));
    remote.git("branch", "-D", "next");
    await allServe(promoted);

    // The revert brings the broken files back, so the release stays until they are reverted too.
    remote.git("revert", "--no-edit", "--mainline", "1", promoted);
    remote.git("revert", "--no-edit", broken);
    await allServe(noted("merged", remote.git("rev-parse", "HEAD")));

    await stopLoad();
    expect(answers.filter(({ result }) => !result).map(({ body }) => body)).toEqual([]);
    const commitOf = ({ result }) => result._meta["cuecard/version"].commit;
    const isWhole = (answer) => textOf(answer.result).trim() === `${editions.get(commitOf(answer))} `.repeat(2).trim();
    expect(answers.filter((answer) => !isWhole(answer)).map(({ body }) => body)).toEqual([]);
    expect(new Set(answers.map(commitOf))).toEqual(new Set(editions.keys()));
    expect(answers.filter((answer) => answer.user === "bob" && commitOf(answer) === tried)).toEqual([]);
    expect(replicas.map((replica) => passedOver(replica).length)).toEqual([1, 1, 1]);
  });

  test("a new replica gets the others' rules while the tip's manifest cannot be read", async () => {
    const store = await ownRedis();
    const manifest = (rule) => ({ "cuecard.yaml": `sources: { own: { path: ., prefix: false, ${rule} } }` });
    const remote = remoteWith({ ...manifest("public: true"), "a.md": "A" });
    const keys = join(folderWith({}), "keys.json");
    const tokens = [await addKey(keys, "ada"), await addKey(keys, "hal", { roles: ["hr"] })];
    const server = makeServer({ secret: "shared", cluster: redis({ url: store.url }), keys: keyFile(keys) });
    const old = await follow(remote, { server });
    remote.commit({ ...manifest("roles: [hr]"), "b.md": BAD_TEMPLATE });
    await eventually(async () => expect(await old.names()).toEqual([]));
    remote.commit({ "cuecard.yaml": null });
    await old.meets("no manifest");

    const flags = ["--port", "0", "--redis", store.url, "--keys", keys, "--data", folderWith({})];
    const command = [join(ROOT, "dist/cli.js"), "serve", remote.target, ...flags];
    const program = await startProgram(process.execPath, command, /http:\S+\/mcp/, {
      env: { CUECARD_SECRET: "s".repeat(32) },
    });
    const [url] = /http:\S+\/mcp/.exec(untilTestEnds(program).readyLine);
    const countFor = async (token) =>
      (await post(url, ...modern("prompts/list", {}, { authorization: `Bearer ${token}` }))).result.prompts.length;
    await eventually(async () => expect(await Promise.all(tokens.map(countFor))).toEqual([0, 1]));
  });

  test("a replica that cannot judge the newest commit serves what the others do", async () => {
    const store = await ownRedis();
    const remote = remoteWith({ "own/a.md": "One" });
    const server = makeServer({ secret: "shared", cluster: redis({ url: store.url }) });
    const old = await follow(remote, { server });
    await old.serves(remote.commit({ "own/a.md": "Two" }));
    remote.commit({
      "cuecard.yaml": `sources:\n  vendor: { git: "${remote.url}-mistyped", ref: "${remote.first}" }\n`,
    });
    await old.meets("waits for a git source");

    const flags = ["--port", "0", "--redis", store.url, "--data", folderWith({})];
    const command = [join(ROOT, "dist/cli.js"), "serve", remote.target, ...flags];
    const program = await startProgram(process.execPath, command, /http:\S+\/mcp/, {
      env: { CUECARD_SECRET: "s".repeat(32) },
    });
    const [url] = /http:\S+\/mcp/.exec(untilTestEnds(program).readyLine);
    await eventually(async () =>
      expect(textOf((await post(url, ...modern("prompts/get", { name: "a" }))).result)).toBe("Two"),
    );
  });
});
