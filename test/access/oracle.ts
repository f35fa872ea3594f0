// Who may have which text, worked out from docs/who-sees-what.md and from nothing in src/.

import { type File, type Manifest, PLUGIN, type Rule, SECOND_MANIFEST, type Source, type Tree } from "./trees.js";

type Caller = { userId: string; roles: string[]; permissions?: string[] };

const NOBODY: Rule = { roles: [] };

const isUnder = (path: string, folder: string) => folder === "" || `${path}/`.startsWith(`${folder}/`);
const hasRule = (rule: Rule) => Boolean(rule.roles ?? rule.permissions);
const exists = ({ files }: Tree, path: string) => Object.keys(files).some((each) => isUnder(each, path));
const isUnreadable = (file?: File) => file?.header === "broken" || file?.header === "misspelt";
const headerRule = (file?: File): Rule[] =>
  isUnreadable(file) ? [NOBODY] : typeof file?.header === "object" ? [file.header] : [];
const sourcesOf = ({ manifest }: Tree): Source[] =>
  manifest ? Object.values((manifest as Manifest).sources) : [{ path: "", public: true }];
const sourceOf = (tree: Tree, path: string) =>
  sourcesOf(tree)
    .filter((source) => isUnder(path, source.path))
    .sort((a, b) => b.path.length - a.path.length)[0];

function covers(source: Source, entry: string, path: string) {
  const pattern = new RegExp(`^${source.path}/${entry.replaceAll(".", "\\.").replaceAll("*", ".*")}(/|$)`);
  return pattern.test(path);
}

function inManifest(tree: Tree, path: string): Rule[] {
  return sourcesOf(tree).flatMap((source) => [
    ...(isUnder(path, source.path) && hasRule(source) ? [source] : []),
    ...Object.entries(source.restrict ?? {}).flatMap(([entry, rule]) => (covers(source, entry, path) ? [rule] : [])),
  ]);
}

function isExcluded(tree: Tree, path: string) {
  const source = sourceOf(tree, path);
  return source?.exclude?.some((entry) => covers(source, entry, path)) ?? false;
}

/** Rule 2. */
export function rulesOver(tree: Tree, path: string): Rule[] {
  const skills = Object.keys(tree.files).filter(
    (each) => each.endsWith("/SKILL.md") && isUnder(path, each.slice(0, -9)),
  );
  const headers = [...skills, path].flatMap((each) => headerRule(tree.files[each]));
  return [...inManifest(tree, path), ...headers, ...(isExcluded(tree, path) ? [NOBODY] : [])];
}

export function passes(rules: Rule[], { roles, permissions = [] }: Caller) {
  const holdsOne = (wanted: string[] | undefined, held: string[]) =>
    !wanted || wanted.some((each) => held.includes(each));
  return rules.every((rule) => holdsOne(rule.roles, roles) && holdsOne(rule.permissions, permissions));
}

/** Rules 3, 4 and 7. Every manifest here speaks of access, or is on a server with sign-in. */
function withheldFolders(tree: Tree, hasSignIn: boolean): string[] {
  const sources = sourcesOf(tree);
  const speaks =
    hasSignIn ||
    (tree.manifest as Manifest)?.people ||
    sources.some((each) => hasRule(each) || each.public || each.restrict);
  const isFaulty = (source: Source) =>
    (speaks && !source.public && !hasRule(source)) ||
    [...Object.keys(source.restrict ?? {}), ...(source.exclude ?? [])].some(
      (entry) => !entry.includes("*") && !exists(tree, `${source.path}/${entry}`),
    ) ||
    sources.some((other) => other !== source && other.path === source.path);
  const hasSecond = tree.files[SECOND_MANIFEST] && !isExcluded(tree, SECOND_MANIFEST);
  return [...sources.filter(isFaulty).map(({ path }) => path), ...(hasSecond ? ["open/sub"] : [])];
}

/** Rule 6: whether only a restricted file keeps this one from some of those who pass its own rules. */
function needsRestrict(tree: Tree, path: string) {
  const file = tree.files[path];
  const own = inManifest(tree, path);
  const isOpenerThan = (rules: Rule[], beside: string, more: Rule[] = []) =>
    own.every((rule) => inManifest(tree, beside).includes(rule)) &&
    PROBES.some(
      (probe) =>
        passes([...own, ...more], probe) &&
        !passes(
          rules.filter((rule) => rule !== NOBODY),
          probe,
        ),
    );
  if (/^kit\/(?!skills)/.test(path) && tree.files[PLUGIN]) return isOpenerThan(headerRule(file), "kit");
  if (path === "open/oncall/notes.md" && tree.files["open/oncall/SKILL.md"]) {
    return isOpenerThan(rulesOver(tree, "open/oncall/SKILL.md"), "open/oncall/SKILL.md", headerRule(file));
  }
  const owners = Object.keys(tree.files).filter(
    (each) => tree.files[each].uses === path && !isBroken(tree.files[each]),
  );
  const isSibling = path === "open/guide.md" && !file.header && owners.length > 0;
  return (
    isSibling &&
    !Object.values(tree.files).some((each) => each.uses === path && isBroken(each)) &&
    owners.every((owner) => isOpenerThan(rulesOver(tree, owner), owner))
  );
}

const PROBES = [[], ["hr"], ["sre"], ["hr", "sre"]].flatMap((roles) =>
  [[], ["deploy"]].map((permissions) => ({ userId: "", roles, permissions })),
);
const isBroken = (file: File) => isUnreadable(file) || file.hasBrokenBody;

/** Rule 6. These paths are items whatever else there is, and no link or template is about. */
function isInDoubt(tree: Tree, path: string) {
  const file = tree.files[path];
  const isReached = Object.values(tree.files).some(({ uses, linksTo }) => uses === path || linksTo === path);
  if (
    file.header ||
    file.uses ||
    file.hasBrokenBody ||
    isReached ||
    !/^open\/(?:\w+|agents\/\w+|rules\/\w+|sub\/c)\.md$/.test(path)
  )
    return false;
  return ["open/a.md", "open/b.md", "open/sub/c.md", "open/agents/critic.md", "open/rules/go.md"].some((other) => {
    const each = tree.files[other];
    return each && isBroken(each) && headerRule(each).length > 0 && !isExcluded(tree, other);
  });
}

/** Whether a server of this tree may give a caller the text at a path. `alsoUnder` has the rules of other commits. */
export function mayHave(
  tree: Tree,
  path: string,
  caller: Caller,
  hasSignIn: boolean,
  alsoUnder = (_: string): Rule[] => [],
): boolean {
  const file = tree.files[path];
  if (!file || tree.manifest === "broken" || (!tree.manifest && hasSignIn) || !sourceOf(tree, path)) return false;
  if (withheldFolders(tree, hasSignIn).some((folder) => isUnder(path, folder))) return false;
  if (needsRestrict(tree, path) || isInDoubt(tree, path)) return false;
  // Rule 5.
  if (file.uses && !file.hasBrokenBody && !mayHave(tree, file.uses, caller, hasSignIn, alsoUnder)) return false;
  return passes([...rulesOver(tree, path), ...alsoUnder(path)], caller);
}

export function withPeople(caller: Caller, { manifest }: Tree): Caller {
  return { ...caller, roles: [...caller.roles, ...((manifest as Manifest)?.people?.[caller.userId] ?? [])] };
}

/** The marks among `marks` that a new server of a folder must not give. */
export function leaksAmong(marks: string[], tree: Tree, caller: Caller, hasSignIn = true) {
  return marks.filter((mark) => {
    const [path, version] = mark.split("@");
    return tree.files[path]?.version !== Number(version) || !mayHave(tree, path, withPeople(caller, tree), hasSignIn);
  });
}
