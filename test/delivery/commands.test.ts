import { chmodSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { workspace } from "../cli/run.js";
import { filesIn } from "../sync/support.js";
import { KIT, md, skill, under } from "./support.js";

const LIBRARY = under("lib", {
  "cuecard.yaml": "name: acme\nsources:\n  team: { path: team, public: true }\n  kit: { path: kit, roles: [sre] }\n",
  "team/review.md": "Review it.",
  "team/skills/lint/SKILL.md": skill("lint"),
  "team/skills/lint/go.sh": "#!/bin/sh\n",
  ...under("kit", KIT),
});

function exporting(more = {}) {
  const space = workspace({ ...LIBRARY, ...more });
  const at = (path) => join(space.cwd, path);
  const run = (...flags) =>
    space.run(["export", "lib", "out", ...(flags.includes("--for") ? [] : ["--for", "claude"]), ...flags]);
  return { ...space, at, run, exported: () => filesIn(at("out")) };
}

test("export writes the caller's share as a marketplace, and names what is left out", async () => {
  const { run, exported, at } = exporting();
  chmodSync(at("lib/team/skills/lint/go.sh"), 0o755);
  const { code, stdout } = await run("--roles", "sre");
  expect({ code, stdout }).toMatchObject({ code: 0, stdout: expect.stringMatching(/allow: \[hooks\].*\n.*\(kit\)/) });
  expect(exported()).toMatchObject({
    "plugins/team/commands/review.md": "Review it.",
    "plugins/kit/notes.txt": KIT["notes.txt"],
  });
  expect(statSync(at("out/plugins/team/skills/lint/go.sh")).mode & 0o100).toBe(0o100);
  expect((await run("--roles", "sre")).stdout).toContain("Up to date");
});

test("an export from a server is that of its folder", async () => {
  const { serveHttp, run, exported, cwd } = exporting();
  const { url } = await serveHttp(["lib"]);
  const remote = workspace();
  await Promise.all([run(), remote.run(["export", url, "out", "--for", "claude"], { env: { HOME: cwd } })]);
  expect(exported()).toHaveProperty(["plugins/team/skills/lint/go.sh"]);
  expect(filesIn(join(remote.cwd, "out"))).toEqual(exported());
});

test("a later export takes away what is withdrawn, and leaves the repository's own files", async () => {
  const { run, exported } = exporting({ "out/README.md": "Ours", "out/plugins/mine/a.md": "Mine" });
  await run("--for", "codex", "--roles", "sre");
  await run("--for", "codex");
  expect(Object.keys(exported()).filter((path) => path.includes("kit"))).toEqual([
    "plugins/kit/.codex-plugin/plugin.json",
  ]);
  expect(exported()).toMatchObject({ "README.md": "Ours", "plugins/mine/a.md": "Mine" });
});

test.each([
  [
    "an edited file",
    ({ write }) => write("out/plugins/team/commands/review.md", "Mine"),
    "plugins/team/commands/review.md",
  ],
  ["a broken manifest", ({ write }) => write("lib/cuecard.yaml", "sources: ["), "cuecard.yaml"],
  ["a broken prompt", ({ write }) => write("lib/team/review.md", "---\nopen"), "has errors"],
  [
    "a link",
    ({ at }) => {
      rmSync(at("out/plugins/team"), { recursive: true });
      symlinkSync(at("lib"), at("out/plugins/team"));
    },
    "plugins/team/",
  ],
])("export changes nothing if it meets %s", async (_, spoil, complaint) => {
  const space = exporting();
  await space.run();
  spoil(space);
  const before = space.exported();
  const { code, stderr } = await space.run("--roles", "sre");
  expect({ code, stderr, after: space.exported() }).toEqual({
    code: 1,
    stderr: expect.stringContaining(complaint),
    after: before,
  });
});

test.each([
  [["out", "--for", "claude,codex"], "one host"],
  [["out", "--for", "cursor"], "not one of"],
  [["out"], "--for"],
  [["lib/out", "--for", "claude"], "inside the library"],
  [["out", "--for", "gemini", "--with", "teem"], "Did you mean 'team'?"],
])("export refuses %j", async (args, complaint) => {
  expect(await workspace(LIBRARY).run(["export", "lib", ...args])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(complaint),
  });
});

const problemsOf = async (files, hosts, id) => {
  const { stdout } = await workspace(files).run(["check", "lib", "--for", hosts, "--json"]);
  return JSON.parse(stdout).problems.filter((problem) => problem.id === id);
};

test("check --for names each item that will not arrive, with its plugin", async () => {
  const files = under("lib", { ...KIT, "commands/pick.md": md("arguments: { a: }", "{% if a %}x{% endif %}") });
  const problems = await problemsOf(files, "claude,codex", "not-delivered");
  expect(problems.map(({ file, message }) => `${file}: ${message}`).sort()).toEqual([
    expect.stringMatching(/^lib\/agents\/scout.md: .* reaches Codex without a firm limit on its tools/),
    expect.stringMatching(
      /^lib\/commands\/pick.md: the prompt 'pick' of the plugin 'kit' does not reach Claude Code as a file/,
    ),
    expect.stringMatching(/^lib\/commands\/pick.md: .* does not reach Codex as a file/),
    expect.stringMatching(
      /^lib\/hooks\/hooks.json: .* of the plugin 'kit' does not reach Codex, because hooks are not converted/,
    ),
  ]);
});

test("check --for warns of a role whose skills pass a host's budget, and says which source weighs most", async () => {
  const many = (source) =>
    Array.from({ length: 10 }, (_, n) => [
      `lib/${source}/skills/s${n}/SKILL.md`,
      md(`name: s${n}\ndescription: ${"word ".repeat(190)}`, "x"),
    ]);
  const sources =
    "  team: { path: team, public: true }\n  ops: { path: ops, roles: [sre] }\n  more: { path: more, public: true, optional: true }\n";
  const files = {
    ...LIBRARY,
    "lib/cuecard.yaml": `sources:\n${sources}`,
    ...Object.fromEntries([...many("ops"), ...many("more")]),
  };
  expect(await problemsOf(files, "claude,codex", "host-budget")).toMatchObject([
    { message: expect.stringMatching(/role 'sre'.*Claude Code.*most come from 'ops' \(9,\d+\), 'team'/) },
  ]);
});
