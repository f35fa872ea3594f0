// Reads a tree into a library. It needs no server, and the same files always give the same library.

import type { Library, Source } from "../../framework/sources/library.js";
import { messageOf } from "../../framework/support/errors.js";
import { ensured } from "../../framework/support/maps.js";
import { errorIn } from "../formats/report.js";
import { joinPath } from "../trees/paths.js";
import type { FileTree } from "../trees/tree.js";
import type { Rules } from "./access/access.js";
import { findAccessErrors } from "./access/errors.js";
import { guardFor, LibraryAccess } from "./access/library-access.js";
import { readNeededManifest, speaksOfAccess } from "./access/omission.js";
import type { CompileCache } from "./compile-cache.js";
import { realPathIn } from "./folder/folder.js";
import { Ignored } from "./folder/ignored.js";
import type { Standing } from "./layouts/layout.js";
import type { Manifest } from "./manifest/manifest.js";
import type { Alias } from "./name-report.js";
import { type Findings, type SharedBuilds, Snapshot } from "./snapshot.js";
import { adviseOfSource } from "./source/advice.js";
import { type BuiltSource, buildSource } from "./source/build.js";
import { warnOfLeftOut } from "./source/left-out.js";
import { type Scan, scanSource } from "./source/scan.js";
import { type FoundSources, neighbours, type OpenSource, openSources, type SourcesOptions } from "./sources.js";

export interface ReadOptions extends SourcesOptions {
  /** Whether the server has keys or OAuth, so that nothing is open by omission. */
  hasSignIn?: () => boolean;
  /** An earlier reading, with the same options. What has not changed since is not compiled again, and is shared. */
  previous?: Snapshot;
  /** More readings to share with, such as those of other branches. */
  others?: readonly SharedBuilds[];
  /** What earlier processes have compiled. */
  cache?: CompileCache;
  /** For a folder that is watched: a broken file keeps its text of `previous`, while its header is unchanged. */
  keepsLastGood?: boolean;
  /** More rules for each path of the library, such as those of another commit. */
  alsoUnder?: (path: string) => Rules;
  /** The manifest to take `people` and `allow` from, in place of its own. */
  allowFrom?: Manifest;
}

const NO_SOURCES: FoundSources = { named: [], open: [], problems: [], fetches: new Map() };

/** Rejects only if the tree itself fails. A fault in a file, a source or the manifest is in the report. */
export async function readLibrary(tree: FileTree, options: ReadOptions = {}): Promise<Snapshot> {
  const { previous, thorough = false } = options;
  const hasSignIn = options.hasSignIn?.() ?? false;
  const { manifest, failure } = readNeededManifest(tree, options, hasSignIn);
  const found = failure ? NO_SOURCES : await openSources(tree, manifest, options, previous?.reusable.fetches);
  const findings: Findings = { folders: [], problems: failure ? [failure] : [...found.problems], skipped: [] };

  const scans = await scanSources(found, manifest, options, findings);
  const access = new LibraryAccess(tree, found, scans, options);
  const needsRules = hasSignIn || speaksOfAccess(manifest, options);
  const errors = findAccessErrors(scans, access, { manifest, whole: options, needsRules, sources: found.named });
  findings.problems.push(...errors.problems);

  const reusable = { fetches: found.fetches, sources: new Map<string, BuiltSource>() };
  const sources = scans.map((scan): Source => {
    const { source } = scan;
    const own = access.of(source);
    const withheld = errors.withheld.get(source.top) ?? new Set();
    const guard = guardFor(source, own, withheld, options.alsoUnder);
    const built = buildSource(
      scan,
      { access: own, guard, whole: options, knownRoles: manifest?.roles },
      earlierBuilds(source, options),
    );
    reusable.sources.set(sourceKey(source), built);
    warnOfLeftOut(scan);
    if (thorough) adviseOfSource(scan, built, withheld.size > 0);
    addFindings(findings, scan);
    return describeSource(source, built, manifest, options);
  });
  for (const each of [tree, ...found.open.map((source) => source.tree)]) {
    each.dropUnread?.();
    if (each.failure) throw each.failure;
  }

  const aliases = aliasesIn(manifest, options);
  const library: Library = {
    name: manifest?.name,
    roles: manifest?.roles,
    people: mergePeople((options.allowFrom ?? manifest)?.people, options.people),
    reportsUsage: manifest?.usage,
    sources,
    aliases: Object.fromEntries(aliases.toReversed().map(({ name, target }) => [name, target])),
    commit: tree.commit,
    isIncomplete: findings.problems.some(({ severity, isStillServed }) => severity === "error" && !isStillServed),
  };
  const ignored = scans.map(({ source }) => source.ignored);
  const origin = { tree, manifest, failure, isOpenByOmission: !needsRules, missingEntries: errors.missingEntries };
  return new Snapshot({ library, aliases, ignored, thorough }, findings, origin, access, reusable, previous);
}

async function scanSources(
  found: FoundSources,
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
        standing: standingInManifest(source, manifest),
        earlier: (id) => builds.flatMap(({ kept }) => kept.get(id) ?? []),
        cache: options.cache,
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

function standingInManifest({ spec, folder }: OpenSource, manifest: Manifest | undefined): Standing {
  if (!manifest || spec.git !== undefined) return "unknown";
  return folder === "" ? "has manifest" : "named";
}

function describeSource(
  source: OpenSource,
  built: BuiltSource,
  manifest: Manifest | undefined,
  options: ReadOptions,
): Source {
  const { name, prefix, origin, tree, spec } = source;
  const { rules, prompts, components, plugins } = built;
  // Hooks and MCP settings need `allow`, except in a plain folder on the person's own disk.
  const isOwnFolder = !manifest && !tree.commit;
  const allowedByManifest = (options.allowFrom ?? manifest)?.sources?.[name]?.allow;
  const allow = isOwnFolder ? (["hooks", "mcp"] as const) : allowedByManifest;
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
  for (const [person, roles] of maps.flatMap((map) => Object.entries(map ?? {}))) {
    ensured(merged, person, () => []).push(...roles);
  }
  return maps.some(Boolean) ? Object.fromEntries(merged) : undefined;
}

function earlierBuilds(source: OpenSource, { previous, others = [] }: ReadOptions): BuiltSource[] {
  return [...new Set([previous, ...others])].flatMap(
    (reading) => reading?.reusable.sources.get(sourceKey(source)) ?? [],
  );
}

function sourceKey({ name, location }: OpenSource): string {
  return `${name} ${location}`;
}

/** A scan's paths start from its source's folder, and a report's from the library's. */
function addFindings(report: Findings, { scope, source, discovery }: Scan): void {
  const shown = (path: string): string => joinPath(source.path, path === "." ? "" : path) || ".";
  for (const folder of discovery.folders) report.folders.push(shown(folder));
  for (const { file, reason } of scope.skipped) report.skipped.push({ file: shown(file), reason });
  for (const problem of scope.problems) {
    if (problem.severity === "warning" && source.ignored.includes(problem.id)) continue;
    const { file, usedBy } = problem;
    report.problems.push({ ...problem, file: shown(file), ...(usedBy && { usedBy: shown(usedBy) }) });
  }
}
