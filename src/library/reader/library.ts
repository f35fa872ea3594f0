// Reads a tree into a library. It needs no server, and the same files always give the same library.

import type { Library, Source } from "../../framework/sources/library.js";
import { messageOf } from "../../framework/support/errors.js";
import { ensured } from "../../framework/support/maps.js";
import { errorIn, FileError, type Problem } from "../formats/report.js";
import { joinPath } from "../trees/paths.js";
import type { FileTree } from "../trees/tree.js";
import type { Rules } from "./access/access.js";
import { findMissingEntries, findUnreadableRules } from "./access/header-errors.js";
import { guardFor, LibraryAccess } from "./access/library-access.js";
import {
  findSourceErrors,
  findUnmatched,
  type Setting,
  saysWhomItIsFor,
  speaksOfAccess,
} from "./access/source-errors.js";
import { Folder, realPathIn } from "./folder/folder.js";
import { Ignored } from "./folder/ignored.js";
import type { Standing } from "./layouts/layout.js";
import { MANIFEST, type Manifest } from "./manifest/manifest.js";
import { readManifest } from "./manifest/read-manifest.js";
import type { Alias } from "./name-report.js";
import { type Findings, type Shared, Snapshot } from "./snapshot.js";
import { adviseOfSource } from "./source/advice.js";
import { type Built, buildSource } from "./source/build.js";
import { beyond } from "./source/files.js";
import { hasName } from "./source/filter.js";
import { warnOfLeftOut } from "./source/left-out.js";
import { type Scan, scanSource } from "./source/scan.js";
import { neighbours, type OpenSource, openSources, type Sources, type SourcesOptions } from "./sources.js";

export interface ReadOptions extends SourcesOptions {
  /** Whether the server has keys or OAuth, so that nothing is open by omission. */
  hasSignIn?: () => boolean;
  /** An earlier reading, with the same options. What has not changed since is not compiled again, and is shared. */
  previous?: Snapshot;
  /** More readings to share with, such as those of other branches. */
  others?: readonly Shared[];
  /** For a folder that is watched: a broken file keeps its text of `previous`, while its header is unchanged. */
  keepsLastGood?: boolean;
  /** More rules for each path of the library, such as those of another commit. */
  alsoUnder?: (path: string) => Rules;
  /** The manifest to take `people` and `allow` from, in place of its own. */
  allowFrom?: Manifest;
}

export const OPEN_BY_OMISSION =
  "nothing is served, since this server has keys or OAuth, and it is not said whom the folder is for; add --public " +
  `(in code, 'public: true' or 'roles: [ROLE]'), or give the folder a ${MANIFEST}`;

const NO_SOURCES: Sources = { named: [], open: [], problems: [], fetches: new Map() };

/** Rejects only if the tree itself fails. A fault in a file, a source or the manifest is in the report. */
export async function readLibrary(tree: FileTree, options: ReadOptions = {}): Promise<Snapshot> {
  const { previous, thorough = false } = options;
  const { manifest, failure } = readSettings(tree, options);
  const found = failure ? NO_SOURCES : await openSources(tree, manifest, options, previous?.cache.fetches);
  const findings: Findings = { folders: [], problems: [], skipped: [] };
  const isWanted = ({ id, severity }: Problem, source?: OpenSource): boolean =>
    severity === "error" || ![manifest?.ignore, source?.spec.ignore].some((ids) => ids?.includes(id));
  findings.problems.push(...(failure ? [failure] : found.problems.filter((problem) => isWanted(problem))));

  const scans = await scanSources(found, manifest, options, findings);
  const access = new LibraryAccess(tree, found, scans, options);
  const needsRules = options.hasSignIn?.() === true || speaksOfAccess(manifest, options);
  const setting: Setting = { manifest, whole: options, needsRules, sources: found.named };
  const missingEntries = scans.flatMap((scan) => findMissingEntries(scan, access.of(scan.source)));
  const withheld = new Map<string, Set<string>>();
  const unmatched = failure ? [] : findUnmatchedOptions(tree, scans, options);
  findings.problems.push(...unmatched);
  for (const scan of scans) {
    const { source } = scan;
    const folders = ensured(withheld, source.top, () => new Set<string>());
    if (unmatched.length > 0) folders.add(source.real);
    const ownEntries = missingEntries.filter((entry) => entry.source === source.name);
    for (const { problem, withholds } of [...findSourceErrors(scan, access.of(source), setting), ...ownEntries]) {
      folders.add(withholds);
      findings.problems.push(problem);
    }
  }

  const cache = { fetches: found.fetches, sources: new Map<string, Built>() };
  const sources = scans.map((scan): Source => {
    const { source } = scan;
    const own = access.of(source);
    const guard = guardFor(source, own, withheld.get(source.top) as Set<string>, options.alsoUnder);
    const unreadable = findUnreadableRules(scan, own).filter((problem) => isWanted(problem, source));
    const hasUnreadableRule = unreadable.some(({ severity }) => severity === "error");
    const terms = { access: own, guard, whole: options, knownRoles: manifest?.roles, hasUnreadableRule };
    const rules = beyond([], own.manifestRulesAt(source.real)) ?? [];
    const built = buildSource(scan, terms, rules, earlierBuilds(source, options));
    cache.sources.set(cacheKey(source), built);
    warnOfLeftOut(scan);
    if (thorough) adviseOfSource(scan, built, guard(scan.scope.folder.root) === undefined);
    findings.problems.push(...unreadable);
    addFindings(findings, scan, (problem) => isWanted(problem, source));
    return describeSource(source, rules, built, manifest, options);
  });
  for (const each of [tree, ...found.open.map((source) => source.tree)]) {
    each.dropUnread?.();
    if (each.failure) throw each.failure;
  }

  const aliases = aliasesIn(manifest, options);
  const { people } = options.allowFrom ?? manifest ?? {};
  const library: Library = {
    name: manifest?.name,
    roles: manifest?.roles,
    people: people || options.people ? mergePeople(people, options.people) : undefined,
    reportsUsage: manifest?.usage,
    sources,
    aliases: Object.fromEntries(aliases.toReversed().map(({ name, target }) => [name, target])),
    commit: tree.commit,
    isIncomplete: findings.problems.some(({ severity, isStillServed }) => severity === "error" && !isStillServed),
  };
  const ignored = scans.map(({ source }) => [...(manifest?.ignore ?? []), ...(source.spec.ignore ?? [])]);
  const origin = { tree, manifest, failure, isOpenByOmission: !needsRules, missingEntries };
  return new Snapshot({ library, aliases, ignored, thorough }, findings, origin, access, cache, previous);
}

/** With a `failure`, nothing is served. */
function readSettings(tree: FileTree, options: ReadOptions): { manifest?: Manifest; failure?: Problem } {
  // A folder that is gone is the tree's failure, and not the manifest's.
  void tree.root;
  try {
    const manifest = readManifest(tree);
    if (manifest && options.public) {
      const message =
        "--public, or the option 'public', is for a folder with no manifest; remove it, and add 'public: true' to each open source";
      throw new FileError("bad-manifest", message);
    }
    if (manifest || !options.hasSignIn?.() || saysWhomItIsFor(options)) return { manifest };
    return { failure: errorIn(".", new FileError("missing-rule", OPEN_BY_OMISSION)) };
  } catch (error) {
    return { failure: errorIn(MANIFEST, error) };
  }
}

async function scanSources(
  found: Sources,
  manifest: Manifest | undefined,
  options: ReadOptions,
  findings: Findings,
): Promise<Scan[]> {
  const scans: Scan[] = [];
  const ignoredByTree = new Map<FileTree, Promise<Ignored>>();
  for (const source of found.open) {
    const { tree } = source;
    const builds = earlierBuilds(source, options);
    try {
      const scan = await scanSource(source, {
        ignored: await ensured(ignoredByTree, tree, () => Ignored.of(tree)),
        neighbours: neighbours(source, found.named).map(({ folder }) => realPathIn(tree, tree.root, folder)),
        standing: standingOf(source, manifest),
        earlier: (id) => builds.flatMap(({ kept }) => kept.get(id) ?? []),
        keepsLastGood: options.keepsLastGood ?? false,
        isThorough: options.thorough ?? false,
      });
      scans.push(scan);
    } catch (error) {
      findings.problems.push(errorIn(source.path || ".", new Error(`the folder cannot be read: ${messageOf(error)}`)));
    }
  }
  return scans;
}

function standingOf({ spec, folder }: OpenSource, manifest: Manifest | undefined): Standing {
  if (!manifest || spec.git !== undefined) return "unknown";
  return folder === "" ? "has manifest" : "named";
}

/** The options of `loadPrompts` are about every source, so one that matches nothing withholds them all. */
function findUnmatchedOptions(tree: FileTree, scans: Scan[], options: ReadOptions): Problem[] {
  const folder = new Folder(tree, tree.root, () => true);
  const hasItem = (entry: string): boolean =>
    scans.some((scan) => scan.items.some((item) => hasName(entry, scan, item, true)));
  return findUnmatched(options, (path) => folder.reach(path) !== undefined, hasItem).map(({ why }) =>
    errorIn(".", new FileError("unmatched-entry", `nothing is served, since ${why}`)),
  );
}

function describeSource(
  source: OpenSource,
  rules: Rules,
  built: Built,
  manifest: Manifest | undefined,
  options: ReadOptions,
): Source {
  const { name, prefix, origin, tree, spec } = source;
  const { prompts, components, plugins } = built;
  // What a person keeps on their own disk needs no leave to run there.
  const isOwnFolder = !manifest && !tree.commit;
  const allow = isOwnFolder ? (["hooks", "mcp"] as const) : (options.allowFrom ?? manifest)?.sources?.[name]?.allow;
  const commit = spec.git === undefined ? undefined : tree.commit;
  const bundles = prompts.flatMap(({ bundle }) => bundle ?? []);
  return {
    name,
    prefix,
    rules,
    commit,
    origin,
    prompts,
    bundles,
    components,
    plugins,
    allow,
    isOptional: spec.optional,
  };
}

function aliasesIn(manifest: Manifest | undefined, { prefix, include, exclude, allowFrom }: ReadOptions): Alias[] {
  const prefixed = (name: string): string => (prefix ? `${prefix}.${name}` : name);
  const mayLackTarget = Boolean(include ?? exclude ?? allowFrom);
  return Object.entries(manifest?.aliases ?? {}).map(([name, target]) => ({
    name: prefixed(name),
    target: prefixed(target),
    line: mayLackTarget ? undefined : manifest?.lineOf("aliases", name),
  }));
}

function mergePeople(...maps: Library["people"][]): Library["people"] {
  const merged = new Map<string, string[]>();
  for (const [person, roles] of maps.flatMap((map) => Object.entries(map ?? {})))
    ensured(merged, person, () => []).push(...roles);
  return Object.fromEntries(merged);
}

function earlierBuilds(source: OpenSource, { previous, others = [] }: ReadOptions): Built[] {
  return [...new Set([previous, ...others])].flatMap((reading) => reading?.cache.sources.get(cacheKey(source)) ?? []);
}

function cacheKey({ name, location }: OpenSource): string {
  return `${name} ${location}`;
}

/** Paths start from the source until here. */
function addFindings(
  report: Findings,
  { scope, source, discovery }: Scan,
  isWanted: (problem: Problem) => boolean,
): void {
  const shown = (path: string): string => joinPath(source.path, path === "." ? "" : path) || ".";
  for (const folder of discovery.folders) report.folders.push(shown(folder));
  for (const { file, reason } of scope.skipped) report.skipped.push({ file: shown(file), reason });
  for (const problem of scope.problems.filter(isWanted)) {
    const { file, usedBy } = problem;
    report.problems.push({ ...problem, file: shown(file), ...(usedBy && { usedBy: shown(usedBy) }) });
  }
}
