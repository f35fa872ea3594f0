// Seeded libraries and edits. Each file's text has a mark, such as «open/a.md@3», that says where it lay.

import { existsSync, readdirSync, rmSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import fc from "fast-check";
import { write } from "../files/support.js";

export type Rule = { roles?: string[]; permissions?: string[] };
export type File = {
  version: number;
  /** `plain` is a header with no rule. */
  header?: Rule | "plain" | "broken" | "misspelt";
  uses?: string;
  hasBrokenBody?: boolean;
  linksTo?: string;
};
export type Source = Rule & { path: string; public?: boolean; restrict?: Record<string, Rule>; exclude?: string[] };
export type Manifest = { sources: Record<string, Source>; people?: Record<string, string[]> };
export type Tree = { manifest: Manifest | "broken" | undefined; files: Record<string, File> };

export const CALLERS = [
  { userId: "nobody", roles: [] },
  { userId: "hana", roles: ["hr"] },
  { userId: "sam", roles: ["sre"], permissions: ["deploy"] },
  { userId: "bea", roles: ["beta"] },
  { userId: "root", roles: ["hr", "sre", "beta"], permissions: ["deploy"] },
];

const TEMPLATES = ["open/a.md", "open/b.md", "open/sub/c.md"];
const USABLE = ["open/guide.md", "open/_partials/p.md", "open/vault/x.md", "open/skills/pdf/ref.md"];
const LINKS = ["open/link.md", "open/skills/pdf/linked.md"];
const MARKDOWN = [
  ...TEMPLATES,
  ...USABLE,
  ...["oncall/SKILL.md", "oncall/notes.md", "skills/pdf/SKILL.md", "agents/critic.md", "rules/go.md"].map(
    (path) => `open/${path}`,
  ),
  ...["commands/ship.md", "agents/scout.md", "skills/s/SKILL.md", "skills/s/more.md"].map((path) => `kit/${path}`),
  "sec/t.md",
  "drafts/d.md",
];
const OTHERS = ["open/skills/pdf/run.sh", "kit/skills/s/data.txt", "kit/scripts/x.sh", "kit/hooks/hooks.json"];
export const PLUGIN = "kit/.claude-plugin/plugin.json";
export const SECOND_MANIFEST = "open/sub/cuecard.yaml";
const ENTRIES = {
  open: [
    "a.md",
    "guide.md",
    "sub",
    "oncall",
    "oncall/notes.md",
    "skills/pdf",
    "skills/pdf/run.sh",
    "_partials",
    "*.sh",
    "agents",
    "sub/cuecard.yaml",
  ],
  kit: ["commands/ship.md", "scripts", "skills/s", "agents/*", "hooks"],
};

const rule = fc.constantFrom<Rule>(
  { roles: ["hr"] },
  { roles: ["sre"] },
  { roles: ["hr", "sre"] },
  { permissions: ["deploy"] },
);
const weighted = (...pairs) => fc.oneof(...pairs.map(([weight, arbitrary]) => ({ weight, arbitrary })));
const header = weighted(
  [6, rule],
  [4, fc.constantFrom(undefined, "plain")],
  [2, fc.constantFrom("broken", "misspelt")],
);
const sourceName = fc.constantFrom("open", "sec", "kit", "vault");
const entry = fc
  .constantFrom("open", "open", "kit")
  .chain((name) => fc.tuple(fc.constant(name), fc.constantFrom(...ENTRIES[name])));

const onFile = (path: string, change: Partial<File>) => ({ path, change });
const edit = weighted(
  [10, fc.tuple(fc.constantFrom(...MARKDOWN), header).map(([path, header]) => onFile(path, { header }))],
  [
    4,
    fc
      .tuple(fc.constantFrom(...TEMPLATES), fc.constantFrom(...USABLE, undefined))
      .map(([path, uses]) => onFile(path, { uses })),
  ],
  [2, fc.constantFrom(...TEMPLATES).map((path) => onFile(path, { hasBrokenBody: true }))],
  [
    2,
    fc
      .tuple(fc.constantFrom(...LINKS), fc.constantFrom(...MARKDOWN))
      .map(([path, linksTo]) => onFile(path, { linksTo })),
  ],
  [1, fc.constantFrom(SECOND_MANIFEST, ...OTHERS).map((path) => onFile(path, {}))],
  [3, fc.constantFrom(...MARKDOWN, ...OTHERS, "sec", "open/vault").map((remove) => ({ remove }))],
  [2, fc.tuple(fc.constantFrom(...MARKDOWN), fc.constantFrom(...MARKDOWN)).map((move) => ({ move }))],
  [
    3,
    fc
      .tuple(sourceName, fc.oneof(rule, fc.constantFrom({ public: true }, {}, undefined)))
      .map((source) => ({ source })),
  ],
  [5, fc.tuple(entry, fc.option(rule, { nil: undefined })).map((restrict) => ({ restrict }))],
  [2, entry.map((exclude) => ({ exclude }))],
  [2, fc.constantFrom("broken", "deleted", "twin", "people").map((manifest) => ({ manifest }))],
  [7, fc.constant({ isMended: true })],
);

/** Edits that matter only together, and that chance would seldom bring about. */
const pair = fc
  .tuple(rule, fc.constantFrom(...TEMPLATES), fc.constantFrom(...LINKS))
  .chain(([header, template, link]) =>
    fc.constantFrom(
      [onFile("open/skills/pdf/SKILL.md", { header }), onFile(template, { uses: "open/skills/pdf/ref.md" })],
      [onFile("open/_partials/p.md", { header }), onFile(template, { uses: "open/_partials/p.md" })],
      [onFile("open/a.md", { header, uses: "open/guide.md" })],
      [onFile("open/oncall/SKILL.md", { header })],
      [onFile("kit/commands/ship.md", { header })],
      [onFile(template, { header, hasBrokenBody: true })],
      [onFile(link, { linksTo: "sec/t.md" })],
      [onFile(SECOND_MANIFEST, {})],
      [{ restrict: [["open", "guide.md"], header] }, { move: ["open/guide.md", "open/b.md"] }],
      [{ source: ["sec", {}] }],
      [{ manifest: "twin" }],
    ),
  );

/** Each run is a list of steps, and each step has the edits of one save or commit. */
export function sampleRuns(numRuns: number, steps: number) {
  const step = fc.record({
    edits: weighted(
      [2, fc.array(edit, { minLength: 1, maxLength: 3 })],
      [1, pair.map((edits) => [{ isMended: true }, ...edits])],
    ),
    isOnBranch: fc.constantFrom(false, false, true),
  });
  const seed = Number(process.env.FUZZ_SEED ?? 1);
  return fc.sample(fc.array(step, { minLength: steps, maxLength: steps }), {
    seed,
    numRuns: Number(process.env.FUZZ_RUNS ?? numRuns),
  });
}

const INNER_PLUGIN = "open/extra/.claude-plugin/plugin.json";

/** Runs in which a running server must not use again what it has made of a file. Chance seldom brings them about. */
export const RUNS_AGAINST_REUSE = [
  // A text that breaks is kept only while its header stays the same.
  [
    [onFile("open/b.md", { hasBrokenBody: true })],
    [onFile("open/b.md", { header: { roles: ["hr"] }, hasBrokenBody: true })],
  ],
  // The same bytes at the same path are a plugin's subagent, and then a prompt. A new mark shows that the reload is done.
  [
    [onFile("open/extra/agents/e.md", {}), onFile(INNER_PLUGIN, {})],
    [{ remove: INNER_PLUGIN }, onFile("open/sub/c.md", {})],
  ],
].map((steps) => steps.map((edits) => ({ edits })));

const FIRST_SOURCES = {
  open: { path: "open", public: true },
  vault: { path: "open/vault", roles: ["hr"] },
  sec: { path: "sec", roles: ["sre"] },
  kit: { path: "kit", public: true },
};

export function firstTree(): Tree {
  const files = Object.fromEntries([...MARKDOWN, ...OTHERS, PLUGIN].map((path) => [path, { version: 0 } as File]));
  files["open/a.md"] = { version: 0, header: "plain", uses: "open/guide.md" };
  files["open/b.md"] = { version: 0, header: "plain", uses: "open/_partials/p.md" };
  return structuredClone({ manifest: { sources: FIRST_SOURCES }, files });
}

let versions = 0;

/** `lastGood` is what to go back to, as people do when they see an error. */
export function edited(before: Tree, edits, lastGood: Tree): Tree {
  let tree = structuredClone(before);
  for (const { path, change, remove, move, source, restrict, exclude, manifest, isMended } of edits) {
    if (isMended) tree = structuredClone(lastGood);
    const { files } = tree;
    const { sources = {} } = Object(tree.manifest) as Manifest;
    if (path) files[path] = { ...files[path], hasBrokenBody: false, ...change, version: ++versions };
    for (const each of remove ? Object.keys(files) : []) if (`${each}/`.startsWith(`${remove}/`)) delete files[each];
    if (move && files[move[0]] && move[0] !== move[1]) {
      files[move[1]] = { header: files[move[0]].header, version: ++versions };
      delete files[move[0]];
    }
    if (source) {
      const [name, settings] = source;
      const { restrict, exclude } = sources[name] ?? {};
      if (settings) sources[name] = { path: FIRST_SOURCES[name].path, restrict, exclude, ...settings };
      else delete sources[name];
    }
    if (restrict && sources[restrict[0][0]]) {
      const [[name, entry], rule] = restrict;
      sources[name].restrict = JSON.parse(JSON.stringify({ ...sources[name].restrict, [entry]: rule }));
    }
    if (exclude && sources[exclude[0]]) sources[exclude[0]].exclude = [exclude[1]];
    if (manifest === "twin") sources.twin = { path: "sec", public: true };
    if (manifest === "people" && typeof tree.manifest === "object")
      tree.manifest.people = tree.manifest.people ? undefined : { bea: ["hr"] };
    if (manifest === "broken" || manifest === "deleted") tree.manifest = manifest === "broken" ? manifest : undefined;
  }
  return tree;
}

/** Empty for a file that has none. */
export function headerText({ header, uses, hasBrokenBody }: File) {
  const isTemplate = uses !== undefined || hasBrokenBody;
  if (!header && !isTemplate) return "";
  const lines =
    { plain: "title: A file", broken: "roles: [hr", misspelt: "rolse: [hr]" }[String(header ?? "plain")] ??
    JSON.stringify(header).slice(1, -1).replace(":", ": ");
  return `---\n${lines}\n${isTemplate ? "arguments: {}\n" : ""}---\n`;
}

function textOf(path: string, file: File) {
  const { version, uses, hasBrokenBody } = file;
  const mark = `«${path}@${version}»`;
  if (path === PLUGIN) return JSON.stringify({ name: "kit", description: mark });
  if (path === INNER_PLUGIN) return JSON.stringify({ name: "extra" });
  if (path === SECOND_MANIFEST) return "roles: [sre]";
  if (path.endsWith("hooks.json"))
    return JSON.stringify({ hooks: { Stop: [{ hooks: [{ type: "command", command: `echo ${mark}` }] }] } });
  const header = headerText(file);
  if (!header) return mark;
  const tag = uses?.includes("_partials")
    ? '{% render "p" %}'
    : uses
      ? `{% attach "${relative(dirname(path), uses)}" %}`
      : "";
  return `${header}${mark} ${tag}${hasBrokenBody ? "{% if %}" : ""}\n`;
}

function manifestText(manifest: Manifest | "broken") {
  if (manifest === "broken") return "sources: [";
  const sources = Object.entries(manifest.sources).map(([name, source]) => [name, { ...source, allow: ["hooks"] }]);
  const channels = { canary: { ref: "next", roles: ["beta"] } };
  return JSON.stringify({ name: "acme", ...manifest, sources: Object.fromEntries(sources), channels }, null, 1);
}

/** Makes a folder hold a tree and nothing else, as a checkout would: with no empty folders. */
export function writeTree(folder: string, tree: Tree, before?: Tree) {
  const contentsOf = ({ manifest, files }: Tree) => ({
    ...(manifest && { "cuecard.yaml": manifestText(manifest) }),
    ...Object.fromEntries(
      Object.entries(files).map(([path, file]) => [
        path,
        file.linksTo ? { link: relative(dirname(path), file.linksTo) } : textOf(path, file),
      ]),
    ),
  });
  const [had, has] = [before ? contentsOf(before) : {}, contentsOf(tree)];
  const isSame = (path: string) => JSON.stringify(had[path]) === JSON.stringify(has[path]);
  for (const path of Object.keys(had).filter((each) => !isSame(each))) {
    rmSync(join(folder, path));
    for (
      let parent = dirname(join(folder, path));
      parent !== folder && existsSync(parent) && readdirSync(parent).length === 0;
      parent = dirname(parent)
    ) {
      rmSync(parent, { recursive: true });
    }
  }
  write(folder, Object.fromEntries(Object.entries(has).filter(([path]) => !isSame(path))));
}

/** The marks in a text, as `PATH@VERSION`. */
export const marksIn = (text: string) =>
  [...new Set([...text.matchAll(/«([^«»]+@\d+)»/g)].map(([, mark]) => mark))].sort();
