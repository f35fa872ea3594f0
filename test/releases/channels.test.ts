import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-node";
import { addKey, keyFile } from "cuecard/keys";
import { trackUsage } from "cuecard/usage";
import { describe, expect, test } from "vitest";
import { machine } from "../client/support.js";
import { folderWith, skill, soon } from "../files/support.js";
import { makeServer } from "../support/server.js";
import { ADA, BROKEN, CANARY, follow, remoteWith, serveReleases } from "./support.js";

const PROMPTS_CHANGED = "notifications/prompts/list_changed";

describe("a channel", () => {
  test("goes to the first that names the caller, as the stable release has them", async () => {
    const manifest = `${CANARY}  early: { ref: later, users: [ada, bob] }\n  none: { ref: never, users: [eve] }\n`;
    const remote = remoteWith({ "cuecard.yaml": manifest, "a.md": "Stable" });
    const next = remote.commitOn("next", {
      "a.md": "Next",
      "s/SKILL.md": skill("s"),
      "cuecard.yaml": "channels:\n  canary: { ref: next, users: [bob, carl] }\n",
    });
    const later = remote.commitOn("later", { "a.md": "Later" });
    const { as } = await serveReleases(remote);
    const callers = [ADA, { roles: ["beta"] }, { userId: "bob" }, { userId: "carl" }, { userId: "eve" }, undefined];
    const stable = { channel: "stable", commit: remote.first };
    expect(await Promise.all(callers.map((caller) => as(caller).version("a")))).toMatchObject([
      { channel: "canary", commit: next },
      { channel: "canary", commit: next },
      { channel: "early", commit: later },
      ...[stable, stable, stable],
    ]);
    expect([await as(ADA).names(), await as({ userId: "carl" }).names()]).toEqual([["a", "s"], ["a"]]);
    expect((await as(ADA).client.request("skills/list")).skills).toHaveLength(1);
    await expect(as().client.readResource("skill://s/SKILL.md")).rejects.toThrow("not found");
  });

  test("is named, with its commit, in the result, the log line and the span", async () => {
    const remote = remoteWith({ "cuecard.yaml": CANARY, "a.md": "Stable" });
    const commit = remote.commitOn("next", { "a.md": "Next" });
    const spans = new InMemorySpanExporter();
    const tracer = new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(spans)] }).getTracer("test");
    const { as, server } = await serveReleases(remote, { server: makeServer({ tracer, logCalls: true }) });
    const version = await as(ADA).version("a");
    expect(version).toEqual({ digest: expect.stringMatching(/^sha256:/), commit, channel: "canary" });
    const records = [server.logged.at(-1).version, spans.getFinishedSpans().at(-1).attributes];
    for (const record of records) expect(Object.values(record)).toEqual(expect.arrayContaining(Object.values(version)));
  });

  test("gives stable once its branch is deleted, but not while the remote is down", async () => {
    const remote = remoteWith({ "cuecard.yaml": CANARY, "a.md": "Stable" });
    remote.commitOn("next", { "a.md": "Next" });
    const { as, data, meets, servesInChannel } = await follow(remote);
    const afterRestart = async () => (await serveReleases(remote, { data })).as(ADA).text("a");
    remote.goDown();
    await meets("cannot fetch 'next'");
    expect([await as(ADA).text("a"), await afterRestart()]).toEqual(["Next", "Next"]);
    remote.comeBack();
    remote.git("branch", "-D", "next");
    await servesInChannel(undefined);
    expect(await as(ADA).version("a")).toMatchObject({ channel: "stable", commit: remote.first });
    remote.goDown();
    expect(await afterRestart()).toBe("Stable");
  });

  test("is what sync writes, from a git URL and from a server", async () => {
    const remote = remoteWith({
      "cuecard.yaml": `${CANARY}\nsources: { all: { path: ., prefix: false, public: true } }`,
      "a.md": "Stable",
    });
    remote.commitOn("next", { "a.md": "Next" });
    const keys = join(folderWith({}), "keys.json");
    const key = await addKey(keys, "ada");
    const { server } = await serveReleases(remote, { server: makeServer({ keys: keyFile(keys) }) });
    const targets = [[remote.target], [remote.target, "--roles", "beta"], [(await server.listen(0)).url]];
    const written = targets.map(async (target) => {
      const { home, run } = machine();
      await run(["sync", ...target, "--for", "claude"], { CUECARD_TOKEN: key });
      return readFileSync(join(home, ".claude/commands/a.md"), "utf8");
    });
    expect(await Promise.all(written)).toEqual(["Stable", "Next", "Next"]);
  });

  test("shares a prompt's usage with stable, wherever it has moved the file", async () => {
    const remote = remoteWith({ "cuecard.yaml": CANARY, "down.md": "A", "d/up.md": "B", "twin.md": "C" });
    remote.commitOn("next", { "down.md": null, "d/down.md": "A", "d/up.md": null, "up.md": "B", "d/twin.md": "D" });
    const { as, server } = await serveReleases(remote);
    const usage = trackUsage(server);
    for (const name of ["down", "up", "twin"]) await Promise.all([as().text(name), as(ADA).text(name)]);
    expect((await usage.report()).rows.map(({ name, count }) => `${name} ${count}`)).toEqual([
      "down 2",
      "twin 2",
      "up 2",
      "d.twin 0",
    ]);
  });

  test("tells only its own callers of its changes", async () => {
    const remote = remoteWith({
      "cuecard.yaml": CANARY,
      "a.md": "Stable",
      "s/SKILL.md": skill("s", "roles: [sre]"),
    });
    remote.commitOn("next", { "a.md": "Next", "s/SKILL.md": skill("s") });
    const { as, serves, servesInChannel } = await follow(remote);
    const callers = [as({ ...ADA, roles: ["sre"] }), as({ userId: "bob", roles: ["sre"] })];
    const notifications = { promptsListChanged: true, resourceSubscriptions: ["skill://s/SKILL.md"] };
    for (const { listen } of callers) listen(notifications);
    const heard = async () => {
      await sleep(60);
      return callers.map((caller) => caller.heard.splice(0));
    };
    await heard();
    await servesInChannel(remote.commitOn("next", { "b.md": "New" }));
    expect(await heard()).toEqual([[PROMPTS_CHANGED], []]);
    await serves(remote.commit({ "c.md": "New" }));
    expect(await heard()).toEqual([[PROMPTS_CHANGED], [PROMPTS_CHANGED]]);
    await serves(remote.commit({ "cuecard.yaml": CANARY.replace("[ada]", "[ada, bob]") }));
    expect(await heard()).toEqual([[], [PROMPTS_CHANGED, "notifications/resources/updated"]]);
    await soon(() => callers[1].text("b")).toBe("New");
  });
});

describe("a channel's files", () => {
  const textsOf = async ({ names, text }) =>
    Object.fromEntries(await Promise.all((await names()).map(async (name) => [name, await text(name)])));

  test("are stable's, with the branch's changes over them unless stable has touched the path since", async () => {
    const old = {
      "a.md": "Old",
      "b.md": "Old",
      "c.md": "Old",
      "d/gone.md": "Old",
      "pay.md": "Old",
      "undone.md": "Old",
    };
    const remote = remoteWith({ "cuecard.yaml": CANARY, ...old });
    const edits = { "a.md": "Next", "b.md": "Next", "pay.md": "Next", "undone.md": "Next", "x.md/in.md": "Next" };
    const commit = remote.commitOn("next", { ...edits, "d/gone.md": null, "e/new.md": "Next" });
    remote.commit({ "b.md": "Fix", "c.md": "Fix", "pay.md": null, "undone.md": "Tried", "x.md": "Fix" });
    remote.commit({ "undone.md": "Old" });
    const { as, release } = await serveReleases(remote);
    expect(await textsOf(as(ADA))).toEqual({ a: "Next", b: "Fix", c: "Fix", new: "Next", undone: "Old", x: "Fix" });
    const overridden = ["b.md", "pay.md", "undone.md", "x.md/in.md"];
    expect(release().channels).toEqual([{ name: "canary", ref: "next", commit, isMerged: false, overridden }]);
  });

  test.for(["--no-ff", "--squash"])("get a revert and a fix after a merge with %s", async (how) => {
    const remote = remoteWith({ "cuecard.yaml": CANARY, "a.md": "Old", "b.md": "Old" });
    remote.commitOn("next", { "a.md": "Next" });
    remote.git("merge", how, "--no-commit", "next");
    remote.commit();
    const { as, release, serves } = await follow(remote);
    expect(release().channels).toEqual([{ name: "canary", ref: "next", isMerged: true, overridden: [] }]);
    remote.commit({ "a.md": "Old" });
    await serves(remote.commit({ "b.md": "Fix" }));
    expect(await textsOf(as(ADA))).toEqual({ a: "Old", b: "Fix" });
  });

  test("go on changing after a merge", async () => {
    const remote = remoteWith({ "cuecard.yaml": CANARY, "a.md": "Old" });
    remote.commitOn("next", { "a.md": "Next" });
    remote.commit({ "b.md": "Other" });
    remote.git("merge", "--no-ff", "next");
    remote.commitOn("next", { "a.md": "Later" });
    expect(await textsOf((await serveReleases(remote)).as(ADA))).toEqual({ a: "Later", b: "Other" });
  });

  test("are stable's alone while the result has an error", async () => {
    const remote = remoteWith({ "cuecard.yaml": CANARY, "a.md": "Old" });
    remote.commitOn("next", { "a.md": "Next" });
    const { as, release, servesInChannel } = await follow(remote);
    const commit = remote.commitOn("next", { "b.md": BROKEN });
    await servesInChannel(undefined);
    expect(await textsOf(as(ADA))).toEqual({ a: "Old" });
    expect(release().passedOver).toMatchObject([{ ref: "next", commit, problems: [{ file: "b.md" }] }]);
  });
});

test("a file that a branch adds with its restrict entry is under that entry", async () => {
  const manifest = (more = "") => ({
    "cuecard.yaml": `${CANARY}sources:\n  all: { path: ., prefix: false, public: true${more} }\n`,
  });
  const remote = remoteWith({ ...manifest(), "a.md": "A" });
  remote.commitOn("next", { ...manifest(", restrict: { pay.md: { roles: [hr] } }"), "pay.md": "SECRET", "b.md": "B" });
  const { as } = await serveReleases(remote);
  expect([await as(ADA).names(), await as({ ...ADA, roles: ["hr"] }).names()]).toEqual([
    ["a", "b"],
    ["a", "b", "pay"],
  ]);
});
