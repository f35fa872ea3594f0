// The mistakes in a manifest that would open something by accident. Each is an error that says what to write, and keeps
// a folder from everybody meanwhile.

import { isRestricted } from "../../../framework/access/rule.js";
import type { ProblemId } from "../../formats/problem-ids.js";
import { errorIn, FileError, type Problem } from "../../formats/report.js";
import { writeFlowYaml } from "../../formats/yaml.js";
import { ancestorsOf, isInside, joinPath, parentOf, pathFrom, withAncestors } from "../../trees/paths.js";
import { listingAt, realPathIn } from "../folder/folder.js";
import { MANIFEST, type Manifest, parseManifest, type SourceSpec } from "../manifest/manifest.js";
import { asPath } from "../manifest/patterns.js";
import type { LibraryOptions, SourceOptions } from "../options.js";
import { hasName } from "../source/filter.js";
import type { Scan } from "../source/scan.js";
import { libraryPath, type NamedSource, neighbours, type OpenSource } from "../sources.js";
import type { Access } from "./access.js";
import { saysWhomItIsFor } from "./omission.js";

export interface AccessError {
  problem: Problem;
  /** The real path of the file or folder that is not served. */
  withholds: string;
}

export interface AccessSettings {
  manifest: Manifest | undefined;
  /** The options of `loadPrompts`. */
  whole: LibraryOptions;
  /** Whether each source must say whom it is for. */
  needsRules: boolean;
  sources: readonly NamedSource[];
}

export function findSourceErrors(scan: Scan, access: Access, setting: AccessSettings): AccessError[] {
  const { source } = scan;
  const errors: AccessError[] = [];
  const refuse = (id: ProblemId, why: string, ...keys: PropertyKey[]): void => {
    const line = setting.manifest?.lineOf("sources", source.name, ...keys);
    const subject = source.isNamed ? `the source '${source.name}' is not served` : "nothing is served";
    errors.push({
      problem: errorIn(MANIFEST, new FileError(id, `${subject}, since ${why}`, line)),
      withholds: source.real,
    });
  };

  if (setting.needsRules && !saysWhomItIsFor(source.spec) && !saysWhomItIsFor(setting.whole)) {
    const text = source.isNamed
      ? "'public: true' or 'roles: [ROLE]' to it"
      : "'sources: { all: { path: ., prefix: false, public: true } }'";
    refuse("missing-rule", `nothing says whom it is for; add ${text}`);
  }

  const isThere = (path: string): boolean =>
    scan.scope.has(path) || manifestsAbove(source).some((file) => namesManifest(path, file, source));
  const hasItem = (entry: string): boolean => scan.items.some((item) => hasName(entry, scan, item, false));
  for (const { keys, why } of findUnmatched(source.spec, isThere, hasItem)) refuse("unmatched-entry", why, ...keys);

  for (const other of neighbours(source, setting.sources).filter(({ name }) => name !== source.name)) {
    const theirs = realPathIn(source.tree, source.tree.root, other.folder);
    if (theirs === source.real) {
      refuse(
        "bad-source",
        `'${other.name}' has the same folder; keep one, and give it 'restrict: { PATH: { roles: [ROLE] } }'`,
      );
    } else if (isRestricted(other.spec) && isMissingFrom(scan, theirs)) {
      refuse(
        "bad-source",
        `the folder of '${other.name}' lay in it, and may have been renamed; mend that source's 'path'`,
      );
    }
  }
  return [...errors, ...findOtherManifests(scan, access)];
}

/** The entries with no `*` that are neither a path nor, under `exclude`, an item's name. */
export function findUnmatched(
  { restrict = {}, exclude = [] }: SourceOptions,
  isThere: (path: string) => boolean,
  hasItem: (entry: string) => boolean,
  base = "the source's folder",
): { keys: PropertyKey[]; why: string }[] {
  const unmatched: { keys: PropertyKey[]; why: string }[] = [];
  const check = (key: string, entry: string, position: PropertyKey): void => {
    if (entry.includes("*") || isThere(asPath(entry)) || (key === "exclude" && hasItem(entry))) return;
    const why = `'${entry}' under '${key}' matches nothing; write its path from ${base}, or remove the entry`;
    unmatched.push({ keys: [key, position], why });
  };
  for (const entry of Object.keys(restrict)) check("restrict", entry, entry);
  for (const [index, entry] of exclude.entries()) check("exclude", entry, index);
  return unmatched;
}

function isMissingFrom({ source, scope }: Scan, real: string): boolean {
  return isInside(real, source.real) && !scope.has(pathFrom(source.real, real));
}

/** Their rules would be passed over in silence. */
function findOtherManifests({ source, scope }: Scan, access: Access): AccessError[] {
  const errors: AccessError[] = [];
  for (const folder of withAncestors(scope.folder.reached)) {
    const file = manifestIn(folder, source);
    if (!file || access.isExcluded(file) || scope.isInInnerSource({ real: folder, via: [] })) continue;
    if (source.spec.exclude?.some((entry) => namesManifest(asPath(entry), file, source))) continue;
    const entries = writeFlowYaml({ ...restrictingAs(file, source), exclude: [relativePath(source.real, file)] });
    const message =
      "a library has one manifest, so this one's folder is not served; serve that folder by itself, or move all its rules " +
      `to the library's ${MANIFEST}, with '${entries.slice(2, -2)}' in the source '${source.name}'`;
    errors.push({
      problem: errorIn(libraryPath(source, file), new FileError("second-manifest", message)),
      withholds: folder,
    });
  }
  return errors;
}

/** The `restrict` entries that do what another manifest's sources did, so that to follow the advice opens nothing. */
function restrictingAs(file: string, { tree, real }: OpenSource): Pick<SourceOptions, "restrict"> {
  let specs: SourceSpec[];
  try {
    specs = Object.values(parseManifest(tree.read(file)).sources ?? {});
  } catch {
    return {};
  }
  const entries = specs.flatMap(({ git, path = "", roles, permissions, restrict }) => {
    const folder = joinPath(parentOf(file), asPath(path));
    const own = { ...(roles && { roles }), ...(permissions && { permissions }) };
    return Object.entries({ ...restrict, "": own }).flatMap(([entry, rule]) => {
      const covered = joinPath(folder, asPath(entry));
      if (git !== undefined || !isRestricted(rule)) return [];
      if (isInside(real, covered)) return [[".", rule]];
      return isInside(covered, real) ? [[pathFrom(real, covered), rule]] : [];
    });
  });
  return entries.length > 0 ? { restrict: Object.fromEntries(entries) } : {};
}

/** The real path of a folder's manifest, unless it is the library's own. */
function manifestIn(folder: string, { tree, spec }: OpenSource): string | undefined {
  if (folder === tree.root && spec.git === undefined) return undefined;
  const name = [MANIFEST, "cuecard.yml"].find((each) => listingAt(tree, folder).has(each));
  return name && `${folder}/${name}`;
}

function manifestsAbove(source: OpenSource): string[] {
  return ancestorsOf(source.real).flatMap((folder) => manifestIn(folder, source) ?? []);
}

/** One above the source's folder may be named by its bare name too. */
function namesManifest(entry: string, file: string, { real }: OpenSource): boolean {
  const path = relativePath(real, file);
  return entry === path || entry === path.replace(/^(?:\.\.\/)+/, "");
}

/** From `a/b/c`, the file `a/x` is `../../x`. */
function relativePath(folder: string, file: string): string {
  const above = [folder, ...ancestorsOf(folder)];
  const steps = above.findIndex((each) => isInside(file, each));
  return "../".repeat(steps) + pathFrom(above[steps] as string, file);
}
