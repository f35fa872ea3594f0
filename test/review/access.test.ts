import fc from "fast-check";
import { expect, test } from "vitest";
import { edited, skill } from "./edited.js";

const FILES = {
  "commands/a.md": "Text",
  "agents/b.md": "Text",
  "rules/c.md": "Text",
  "skills/d/SKILL.md": skill("d"),
  "skills/d/notes/e.txt": "Text",
  "kit/commands/f.md": "Text",
  "kit/skills/g/SKILL.md": skill("g"),
  "kit/skills/g/h.txt": "Text",
  "kit/data/i.txt": "Text",
};
const ENTRIES = [
  ...["commands", "agents/b.md", "rules/c.md", "skills/d", "skills/d/notes", "skills/d/notes/e.txt"],
  ...["kit", "kit/commands/f.md", "kit/skills/g/h.txt", "kit/data"],
];
const CALLERS = [[], ["a"], ["b"], ["a", "b"]];

test("a source is reported exactly if somebody newly sees one of its files", async () => {
  const roles = fc.constantFrom(["a"], ["b"], ["a", "b"]);
  const settings = fc.record({
    roles: fc.option(roles, { nil: undefined, freq: 2 }),
    restrict: fc.dictionary(fc.constantFrom(...ENTRIES), roles, { maxKeys: 3 }),
    exclude: fc.subarray(ENTRIES.slice(1, 6).concat(ENTRIES.slice(8)), { maxLength: 1 }),
  });
  // One setting changes at a time, so that no finding can hide behind another.
  const cases = fc
    .sample(fc.tuple(settings, settings, fc.constantFrom("roles", "restrict", "restrict", "exclude")), {
      seed: 23,
      numRuns: 80,
    })
    .map(([before, other, key]) => [before, { ...before, [key]: other[key] }]);

  const sees = ({ roles, restrict, exclude }, path, held) => {
    const covers = (entry) => `${path}/`.startsWith(`${entry}/`);
    const rules = [roles, ...Object.entries(restrict).map(([entry, wanted]) => covers(entry) && wanted)].filter(
      Boolean,
    );
    return !exclude.some(covers) && rules.every((wanted) => wanted.some((role) => held.includes(role)));
  };
  const expected = cases.flatMap(([before, after], at) => {
    const isNew = (path) => CALLERS.some((held) => sees(after, path, held) && !sees(before, path, held));
    return Object.keys(FILES).some(isNew) ? `s${at}` : [];
  });

  const manifest = (column) => {
    const sources = cases.map((pair, at) => {
      const { roles, restrict, exclude } = pair[column];
      const rules = Object.fromEntries(Object.entries(restrict).map(([entry, roles]) => [entry, { roles }]));
      return [`s${at}`, { path: `s${at}`, roles, public: !roles, restrict: rules, exclude }];
    });
    return { "cuecard.yaml": JSON.stringify({ sources: Object.fromEntries(sources) }) };
  };
  const files = cases.flatMap((_, at) => [
    [`s${at}/kit/.claude-plugin/plugin.json`, JSON.stringify({ name: `kit${at}` })],
    ...Object.entries(FILES).map(([path, text]) => [`s${at}/${path}`, `${text} ${at} ${path}`]),
  ]);
  const said = await edited({ ...Object.fromEntries(files), ...manifest(0) }, manifest(1)).said("access");
  expect(expected.length).toBeGreaterThan(25);
  expect(new Set(said.map((line) => line.split("/")[0]))).toEqual(new Set(expected));
});

test("a file that was kept back is known by its content, wherever it lands", async () => {
  const manifest = (exclude) => ({
    "cuecard.yaml": `sources: { all: { path: ., public: true, exclude: [${exclude}] } }`,
  });
  const { said } = edited(
    { ...manifest("draft.md"), "draft.md": "Draft", "open.md": "Open" },
    { ...manifest(""), "draft.md": null, "open.md": "Draft" },
  );
  expect(await said("access")).toEqual(["open.md: gives 'open.md' to everyone; that was for nobody"]);
});

test("a skill that is mended does not hide a file that has lost its rule", async () => {
  const manifest = (restrict) => ({
    "cuecard.yaml": `sources: { all: { path: ., public: true, restrict: { ${restrict} } } }`,
  });
  const files = { "skills/s/open.txt": "Open", "skills/s/keys.txt": "Keys" };
  const { said } = edited(
    {
      ...files,
      ...manifest("skills/s/keys.txt: { roles: [hr] }"),
      "skills/s/SKILL.md": `${skill("s", "arguments: {}")}{{ x }}`,
    },
    { ...manifest(""), "skills/s/SKILL.md": skill("s") },
  );
  expect(await said("access")).toEqual([
    "skills/s/SKILL.md: gives 'skills/s/keys.txt' to everyone; that was for role 'hr'",
  ]);
});
