// Who sees what, when the release is older than the tip, and in a channel.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { keyFile } from "cuecard/keys";
import { describe, expect, test } from "vitest";
import { folderWith, md, skill, soon } from "../files/support.js";
import { makeServer } from "../support/server.js";
import { ADA, BROKEN, CANARY, copyIn, follow, remoteWith, serveReleases } from "./support.js";

const HR = { userId: "hal", roles: ["hr"] };
const manifest = (team = "public: true", more = "") => ({
  "cuecard.yaml": `${more}sources:\n  team: { path: team, prefix: false, ${team} }\n`,
});
const FILES = { "team/open.md": "Open", "team/pay.md": "Pay" };
const PAY_RESTRICTED = "public: true, restrict: { pay.md: { roles: [hr] } }";
const withSignIn = (options = {}) => ({
  server: makeServer({ keys: keyFile(join(folderWith({ "keys.json": '{ "version": 1, "keys": [] }' }), "keys.json")) }),
  ...options,
});
const hasSeen = (served, commit) => soon(() => served.release().passedOver[0]?.commit).toBe(commit);
const isIncomplete = ({ server }) => server.internals.registry.isIncomplete;

describe("an older release is under the tip's rules", () => {
  test.for([
    ["a header", { "team/pay.md": md("roles: [hr]", "New") }, ["open", "pay"]],
    ["a restrict entry", manifest(PAY_RESTRICTED), ["open", "pay"]],
    ["a deletion", { "team/pay.md": null }, ["open"]],
    ["an exclude", manifest("public: true, exclude: [pay]"), ["open"]],
  ] as const)("such as %s, also once that commit is amended or merged past", async ([, change, forHr]) => {
    const remote = remoteWith({ ...manifest(), ...FILES });
    const running = await follow(remote, withSignIn());
    const expectHidden = async () => {
      await hasSeen(running, remote.git("rev-parse", "HEAD"));
      for (const { as, release } of [running, await serveReleases(remote, withSignIn())]) {
        expect([release().commit, await as(ADA).names(), await as(HR).names()]).toEqual([
          remote.first,
          ["open"],
          forHr,
        ]);
      }
    };
    remote.git("branch", "side");
    remote.commit({ ...change, "team/new.md": BROKEN });
    await expectHidden();
    remote.git("commit", "--amend", "--message", "Amended");
    await expectHidden();
    remote.git("switch", "side");
    remote.git("merge", "--no-ff", "main");
    remote.git("switch", "--force-create", "main");
    await expectHidden();
    expect(isIncomplete(running)).toBe(false);
  });

  test("and its own, since only a release opens a file", async () => {
    const remote = remoteWith({ ...manifest(PAY_RESTRICTED), ...FILES });
    remote.commit({ ...manifest(), "team/new.md": BROKEN });
    expect(await (await serveReleases(remote)).names()).toEqual(["open"]);
  });

  test("so a header that cannot be read hides its file, and no laptop loses it", async () => {
    const remote = remoteWith({ ...manifest(), ...FILES });
    remote.commit({ "team/pay.md": BROKEN, "team/open.md": md("arguments: {}", "{% if %}") });
    const served = await serveReleases(remote);
    expect([await served.as(HR).names(), await served.text("open"), isIncomplete(served)]).toEqual([
      ["open"],
      "Open",
      true,
    ]);
  });

  test("and has the tip's people and channels", async () => {
    const remote = remoteWith({ ...manifest(PAY_RESTRICTED, `people: { ada: [hr] }\n${CANARY}`), ...FILES });
    remote.commitOn("next", { "team/open.md": "Next" });
    const tips = "people: { bob: [hr] }\nchannels: { canary: { ref: next, users: [bob] } }\n";
    remote.commit({ ...manifest(PAY_RESTRICTED, tips), "team/new.md": BROKEN });
    const { as } = await serveReleases(remote);
    const seenBy = async (userId) => [await as({ userId }).names(), await as({ userId }).text("open")];
    expect(await seenBy("ada")).toEqual([["open"], "Open"]);
    expect(await seenBy("bob")).toEqual([["open", "pay"], "Next"]);
  });

  test("while the tip waits for a git source", async () => {
    const remote = remoteWith({ ...manifest(), ...FILES });
    const running = await follow(remote);
    const vendor = `  vendor: { git: "${remote.url}-gone", ref: "${remote.first}", public: true }\n`;
    remote.commit({ "cuecard.yaml": manifest(PAY_RESTRICTED)["cuecard.yaml"] + vendor });
    await running.meets("waits for a git source");
    expect(await running.names()).toEqual(["open"]);
  });

  test("or, with no sign-in and a broken manifest, those of the newest that can be read", async () => {
    const remote = remoteWith({ ...manifest(), ...FILES, "team/gone.md": "Gone" });
    remote.commit({ ...manifest(PAY_RESTRICTED), "team/new.md": BROKEN });
    remote.commit({ "cuecard.yaml": "sources: [", "team/gone.md": null });
    expect(await (await serveReleases(remote)).names()).toEqual(["open"]);
  });
});

describe("with sign-in", () => {
  test("nothing opens when a source loses its rule", async () => {
    const remote = remoteWith({ ...manifest("roles: [hr]"), ...FILES });
    const running = await follow(remote, withSignIn());
    await hasSeen(running, remote.commit(manifest("")));
    for (const { as } of [running, await serveReleases(remote, withSignIn())]) {
      expect([await as(ADA).names(), await as(HR).names()]).toEqual([[], ["open", "pay"]]);
    }
  });

  test.for([
    ["missing", null],
    ["broken", "sources: ["],
  ])("a manifest that is %s keeps what is on record, and with no record nothing is served", async ([, text]) => {
    const remote = remoteWith({ ...manifest(), ...FILES });
    const running = await follow(remote, withSignIn());
    await hasSeen(running, remote.commit({ ...manifest(PAY_RESTRICTED), "team/new.md": BROKEN }));
    await hasSeen(running, remote.commit({ "cuecard.yaml": text }));
    for (const { as, release } of [running, await serveReleases(remote, withSignIn({ data: running.data }))]) {
      expect([await as(ADA).names(), await as(HR).names()]).toEqual([["open"], ["open", "pay"]]);
      expect(release().faults).toEqual([expect.stringContaining("has no manifest to go by")]);
    }
    await expect(serveReleases(remote, withSignIn())).rejects.toThrow("There is no release to serve");
  });
});

test("a record of version 1 opens, with its git source that had no lock", async () => {
  const vendor = remoteWith({ "v.md": "Then" });
  const remote = remoteWith({ "a.md": "A" });
  const { data } = await serveReleases(remote);
  const folder = join(copyIn(data), "releases");
  const record = join(folder, readdirSync(folder)[0]);
  remote.git("update-ref", "-d", "HEAD");
  const commit = remote.commit({ "cuecard.yaml": `sources: { vendor: { git: "${vendor.url}" } }` });
  vendor.commit({ "v.md": "Unreviewed" });
  writeFileSync(record, JSON.stringify({ version: 1, commit, sources: { vendor: vendor.first } }));
  for (const start of [1, 2])
    expect(await (await serveReleases(remote, { data })).text("vendor.v"), `${start}`).toBe("Then");
  expect(JSON.parse(readFileSync(record, "utf8")).version).toBe(2);
});

describe("a channel", () => {
  const ADA_IN_HR = { ...ADA, roles: ["hr"] };
  const STABLE = { ...manifest("public: true", CANARY), "team/open.md": "Open" };

  test("is under stable's manifest, and stable's header at each path", async () => {
    const audit = { "team/skills/audit/SKILL.md": skill("audit", "roles: [hr]") };
    const remote = remoteWith({ ...STABLE, ...audit, "team/pay.md": md("roles: [hr]", "Pay"), "drafts/d.md": "Draft" });
    remote.commitOn("next", {
      "cuecard.yaml": "sources: { all: { path: ., public: true } }",
      "team/pay.md": "Changed",
      "team/skills/audit/SKILL.md": skill("audit"),
      "team/new.md": "New",
    });
    const { as, release } = await serveReleases(remote);
    expect(await as(ADA).names()).toEqual(["new", "open"]);
    expect([await as(ADA_IN_HR).names(), await as(ADA_IN_HR).text("pay")]).toEqual([
      ["audit", "new", "open", "pay"],
      "Changed",
    ]);
    expect(release().channels[0].overridden).toEqual(["cuecard.yaml"]);
  });

  test("loses a restricted prompt that main deletes, though its older branch has it with no rule", async () => {
    const remote = remoteWith({ ...STABLE, "team/pay.md": "Pay" });
    remote.commitOn("next", { "team/new.md": "New" });
    remote.commit({ "team/pay.md": md("roles: [hr]", "Pay") });
    const { as, serves } = await follow(remote);
    expect(await as(ADA).names()).toEqual(["new", "open"]);
    await serves(remote.commit({ "team/pay.md": null }));
    expect(await as(ADA_IN_HR).names()).toEqual(["new", "open"]);
  });

  test("is under the rules of a tip that is not released", async () => {
    const remote = remoteWith({ ...STABLE, "team/gone.md": "Gone" });
    remote.commitOn("next", { "team/gone.md": "Changed", "team/hr/new.md": "New", "team/new2.md": "New" });
    const restricted = manifest('public: true, restrict: { "hr/*": { roles: [hr] } }', CANARY);
    remote.commit({ ...restricted, "team/gone.md": null, "team/bad.md": BROKEN });
    const { as } = await serveReleases(remote);
    expect([await as(ADA).names(), await as(ADA_IN_HR).names()]).toEqual([
      ["new2", "open"],
      ["new", "new2", "open"],
    ]);
  });

  test("can move a git source's ref and lock, until stable moves them", async () => {
    const vendor = remoteWith({ "v.md": "v1" });
    const at = (ref, commit, more = CANARY) => {
      vendor.git("tag", "--force", ref, commit);
      return {
        "cuecard.yaml": `${more}sources: { vendor: { git: "${vendor.url}", ref: ${ref} } }`,
        "cuecard.lock": JSON.stringify({ version: 1, sources: { vendor: { git: vendor.url, ref, commit } } }),
      };
    };
    const remote = remoteWith(at("v1", vendor.first, ""));
    remote.commitOn("next", at("v2", vendor.commit({ "v.md": "v2" }), ""));
    remote.commit(at("v1", vendor.first));
    const { as, text, serves } = await follow(remote);
    expect([await text("vendor.v"), await as(ADA).text("vendor.v")]).toEqual(["v1", "v2"]);
    await serves(remote.commit(at("v3", vendor.commit({ "v.md": "v3" }))));
    expect(await as(ADA).text("vendor.v")).toBe("v3");
  });
});
