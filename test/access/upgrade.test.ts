// released.json has libraries as they were written for Cuecard 0.1 (commit 13cf26f), and what it gave each caller.

import { cpSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { loadPrompts } from "cuecard/files";
import { connect } from "cuecard/testing";
import { expect, test } from "vitest";
import { workspace } from "../cli/run.js";
import { folderWith, md, skill, write } from "../files/support.js";
import { ROOT } from "../support/typescript.js";
import { serverFor } from "./doors.js";
import { seenBy } from "./seen.js";
import { CALLERS, firstTree, writeTree } from "./trees.js";

const RELEASED = JSON.parse(readFileSync(new URL("released.json", import.meta.url), "utf8"));

async function upgraded(folder: string, options = {}) {
  const result = await workspace().run(["upgrade", folder]);
  const server = serverFor(true);
  await loadPrompts(server, folder, options);
  const as = (caller) => connect(server, { as: caller });
  const names = async (roles = []) => (await as({ roles }).listPrompts()).prompts.map(({ name }) => name);
  return { ...result, as, names, manifest: () => readFileSync(join(folder, "cuecard.yaml"), "utf8") };
}

test("the tutorial's library gives each role what it gave, and a second run changes nothing", async () => {
  const folder = folderWith(RELEASED.tutorial.files);
  const { code, names, manifest } = await upgraded(folder);
  expect([code, await names(), await names(["security"])]).toEqual([0, ...RELEASED.tutorial.seen]);
  const once = manifest();
  expect(once).toBe(RELEASED.tutorial.files["cuecard.yaml"].replace("prefix: false", "prefix: false, public: true"));
  expect([(await upgraded(folder)).stderr, manifest()]).toEqual(["The manifest needs no change.\n", once]);
});

test("the examples need no manifest", async () => {
  const folder = folderWith({});
  cpSync(join(ROOT, "examples/prompts"), folder, { recursive: true });
  const { code, stderr, names } = await upgraded(folder, { public: true });
  expect([code, stderr, existsSync(join(folder, "cuecard.yaml"))]).toEqual([
    0,
    expect.stringContaining("--public"),
    false,
  ]);
  expect(await names()).toEqual(RELEASED.examples);
});

test("in seeded libraries, each role sees what it saw, or the difference is listed", async () => {
  const check = async ({ changes, seen }) => {
    const folder = folderWith({});
    writeTree(folder, firstTree());
    for (const path of Object.keys(changes)) rmSync(join(folder, path), { force: true });
    write(folder, Object.fromEntries(Object.entries(changes).filter(([, content]) => content !== null)));
    const { stdout, as } = await upgraded(folder);
    const listed = stdout.slice(Math.max(0, stdout.search(/^(?:Check|Errors)/m)));
    // An error may withhold a folder.
    const isListed = (path: string) =>
      listed.includes(path) || (path.startsWith("open/sub/") && listed.includes("open/sub/cuecard.yaml"));
    for (const [index, caller] of CALLERS.entries()) {
      const [had, has] = [seen[index].split(" ").filter(Boolean), await seenBy(as(caller))];
      const differing = [...had.filter((path) => !has.includes(path)), ...has.filter((path) => !had.includes(path))];
      expect(
        differing.filter((path) => !isListed(path)),
        `${caller.userId} ${JSON.stringify(changes)}\n${stdout}`,
      ).toEqual([]);
    }
  };
  for (let start = 0; start < RELEASED.seeded.length; start += 4)
    await Promise.all(RELEASED.seeded.slice(start, start + 4).map(check));
}, 300_000);

const ONCALL = { "team/oncall/SKILL.md": skill("oncall", "roles: [sre]"), "team/oncall/a, b.md": "Notes" };
const ENTRY = 'restrict: { "oncall/a, b.md": { roles: [sre] } }';

test.each([
  [
    "# Ours\nsources:\n  team: # the team's\n    path: team # here\n\n  # Next\n",
    `# Ours\nsources:\n  team: # the team's\n    path: team # here\n    public: true\n    ${ENTRY}\n\n  # Next\n`,
  ],
  [
    "\uFEFFsources:\r\n  team:\r\n    path: team\r\n    ignore:\r\n      - left-out",
    `\uFEFFsources:\r\n  team:\r\n    path: team\r\n    ignore:\r\n      - left-out\r\n    public: true\r\n    ${ENTRY}`,
  ],
  [
    '{ "sources": { "team": { "path": "team" } } }',
    `{ "sources": { "team": { "path": "team", public: true, ${ENTRY} } } }`,
  ],
  [
    "sources:\n  team: { path: team, roles: [a, sre] } # Ours\n",
    `sources:\n  team: { path: team, roles: [a, sre], ${ENTRY} } # Ours\n`,
  ],
])("%j keeps its comments and its layout", async (before, after) => {
  const { code, manifest, names } = await upgraded(folderWith({ ...ONCALL, "cuecard.yaml": before }));
  expect([code, manifest(), await names(["sre"])]).toEqual([0, after, ["team.oncall"]]);
});

test.each([{}, { "cuecard.yaml": "name: acme\n" }])(
  "a project with %j gets a source, and its documents stay out",
  async (manifest) => {
    const incident = md("roles: [sre]\narguments: {}", '{% attach "steps.md" %}{% attach "docs/style.md" %}');
    const files = {
      "package.json": "{}",
      "docs/style.md": "x",
      "docs/plan.md": "x",
      "prompts/incident.md": incident,
      "prompts/steps.md": "x",
      "prompts/a.md": "x",
    };
    const { code, names } = await upgraded(folderWith({ ...files, ...manifest }));
    expect([code, await names(), await names(["sre"])]).toEqual([0, ["a"], ["a", "incident"]]);
  },
);

test("what only a guess withheld is listed, and so is each error that remains", async () => {
  const { code, stdout } = await upgraded(
    folderWith({
      "cuecard.yaml": "sources:\n  a: { path: a }\n  b: { path: b, exclude: [typo] }\n",
      "a/late.md": `# Title\n${md("roles: [hr]", "x")}`,
      "b/x.md": "x",
    }),
  );
  expect(code).toBe(1);
  expect(stdout).toMatch(/a\/late.md has no rule.*Errors that remain.*cuecard.yaml:3: .*'typo' under 'exclude'/s);
});

test("the folder of a restricted skill.md in lower case stays restricted", async () => {
  const files = { "t/hr/skill.md": md("roles: [hr]", "x"), "t/hr/notes.md": "SECRET", "t/a.md": "x" };
  const { names } = await upgraded(folderWith({ ...files, "cuecard.yaml": "sources:\n  t: { path: t }\n" }));
  expect([await names(), await names(["hr"])]).toEqual([["t.a"], ["t.a", "t.notes", "t.skill"]]);
});
