// Reads a tree into a library. It needs no server, and the same files always give the same library.

import type { AccessRules } from "../../framework/access/rule.js";
import type { Library, Source } from "../../framework/sources/library.js";
import { concernsAnyItem } from "../formats/report.js";
import { joinPath } from "../trees/paths.js";
import type { FileTree } from "../trees/tree.js";
import { MANIFEST } from "./folder/libraries.js";
import { matchesAny } from "./manifest/filter.js";
import type { Manifest } from "./manifest/manifest.js";
import type { OpenSource } from "./manifest/open-source.js";
import { type Alias, Sources, type SourcesOptions } from "./manifest/sources.js";
import type { Memory } from "./memory.js";
import { type Cache, type Findings, Snapshot, type SourceCache } from "./snapshot.js";
import { buildPrompts } from "./source/build.js";
import { promptNames } from "./source/names.js";
import { offersOf } from "./source/offers.js";
import { type Scan, scanSource } from "./source/scan.js";

export interface ReadOptions extends SourcesOptions {
  /** An earlier reading, with the same options. What has not changed since is not compiled again, and is shared. */
  previous?: Snapshot;
  /** More readings to share with, such as those of other branches. */
  others?: readonly Snapshot[];
  /** For a folder that is being watched. A broken file then keeps its last good version, and nothing opens by accident. */
  memory?: Memory;
  /** Adds the checks that serving has no need of. */
  thorough?: boolean;
}

/** Rejects only if the tree itself fails. A fault in a file, a source or the manifest is in the report. */
export async function readLibrary(tree: FileTree, options: ReadOptions = {}): Promise<Snapshot> {
  const { previous, others = [], memory, thorough = false } = options;
  const found = await Sources.of(tree, options, previous?.cache.fetches);
  const readings = [...new Set([previous, ...others])];
  const earlier = (source: OpenSource): SourceCache[] =>
    readings.flatMap((reading) => reading?.cache.sources.get(keyOf(source)) ?? []);
  const scans: Scan[] = [];
  for (const source of found.open)
    scans.push(
      await scanSource(
        source,
        earlier(source).map(({ entries }) => entries),
        options,
      ),
    );
  memory?.setParts(new Map(scans.flatMap(({ parts }) => [...parts.remembered])));

  const findings: Findings = { folders: [], problems: found.problems, skipped: [] };
  const cache: Cache = { fetches: found.fetches, sources: new Map() };
  const sources = scans.map((scan): Source => {
    const { name, prefix, rules, commit, origin } = scan.source;
    const built = buildPrompts(
      scan,
      offersOf(scan, thorough),
      earlier(scan.source).map(({ prompts }) => prompts),
    );
    const prompts = [...built.values()];
    cache.sources.set(keyOf(scan.source), { entries: scan.entries, prompts: built });
    if (thorough) adviseOfSource(scan, prompts.length);
    addFindings(findings, scan);
    return { name, prefix, rules, commit, origin, prompts, bundles: prompts.flatMap(({ bundle }) => bundle ?? []) };
  });
  for (const { failure } of [tree, ...found.open.map((source) => source.tree)]) if (failure) throw failure;

  const { aliases, manifest, failure, open, unlocked } = found;
  if (manifest) warnOfIdleRoles(findings, manifest, scans);
  const isIncomplete = findings.problems.some((problem) => problem.severity === "error" && concernsAnyItem(problem));
  const library: Library = { sources, aliases: targetsOf(aliases), commit: tree.commit, isIncomplete };
  const naming = { library, aliases, ignored: open.map(({ ignore }) => ignore), thorough };
  return new Snapshot(naming, findings, { tree, manifest, failure, open, unlocked }, cache, previous);
}

export function keyOf({ name, location }: OpenSource): string {
  return `${name} ${location}`;
}

function targetsOf(aliases: Alias[]): Record<string, string> {
  return Object.fromEntries(aliases.toReversed().map(({ name, target }) => [name, target]));
}

/** The list of roles looks like a rule. If nothing else names a role, it was probably meant as one. */
function warnOfIdleRoles({ problems }: Findings, manifest: Manifest, scans: Scan[]): void {
  const { roles, sources = {}, channels = {}, ignore } = manifest;
  if (!roles || ignore?.includes("possible-rule")) return;
  const hasRoles = (rule: AccessRules | undefined): boolean => rule?.roles !== undefined;
  const isInUse = ({ source, entries }: Scan): boolean =>
    source.rules.some(hasRoles) || [...entries.values()].some(({ compiled }) => hasRoles(compiled.reading.access));
  if ([...Object.values(sources), ...Object.values(channels)].some(hasRoles) || scans.some(isInUse)) return;
  const message =
    "'roles' only lists the roles that there are, and no rule uses them, so everything is open; " +
    "to restrict the folder, write 'sources: { NAME: { path: ., roles: [ROLE] } }'";
  problems.push({ id: "possible-rule", file: MANIFEST, line: manifest.lineOf("roles"), severity: "warning", message });
}

function adviseOfSource({ scope, source, entries }: Scan, count: number): void {
  const named = [...entries.values()].map(({ candidate, served }) => ({ candidate, aliases: served?.draft.aliases }));
  const filter = source.filters.at(-1);
  for (const pattern of filter && !filter.innerPrefix ? [...(filter.include ?? []), ...(filter.exclude ?? [])] : []) {
    if (named.some(({ candidate, aliases }) => matchesAny(pattern, {}, promptNames(candidate), aliases))) continue;
    scope.report("warning", "unused-pattern", ".", `'${pattern}' matches no prompt in the source '${source.name}'`);
  }
  if (count > 0 || scope.problems.some(({ severity }) => severity === "error")) return;
  const where = scope.layout.kind === "whole" ? "this folder" : `this ${scope.layout.kind}'s prompt folders`;
  const message = `there are no prompts in ${where}; give the folder that holds them, or name it in ${MANIFEST}`;
  scope.report("warning", "no-prompts", ".", message);
}

/** Paths start from the source until here. */
function addFindings(report: Findings, { scope, source, discovery }: Scan): void {
  const shown = (path: string): string => joinPath(source.path, path === "." ? "" : path) || ".";
  for (const folder of discovery.folders) report.folders.push(shown(folder));
  for (const { file, reason } of scope.skipped) report.skipped.push({ file: shown(file), reason });
  for (const problem of scope.problems) {
    if (problem.severity === "warning" && source.ignore.includes(problem.id)) continue;
    const { file, usedBy } = problem;
    report.problems.push({ ...problem, file: shown(file), ...(usedBy && { usedBy: shown(usedBy) }) });
  }
}
