// Finds a library's sources. A source may have a manifest of its own, which can only narrow what it serves.

import { messageOf } from "../../../framework/support/errors.js";
import { isRestricted } from "../../formats/header/access.js";
import type { ProblemId } from "../../formats/problem-ids.js";
import { errorIn, FileError, type Problem } from "../../formats/report.js";
import type { FetchOptions } from "../../trees/git/mirror.js";
import { isCommitHash } from "../../trees/git/remote.js";
import { isInside, joinPath, nameOf } from "../../trees/paths.js";
import type { FileTree } from "../../trees/tree.js";
import { MANIFEST } from "../folder/libraries.js";
import type { Memory } from "../memory.js";
import type { SourceOptions } from "../options.js";
import { addressOf, addressOfSpec, areVersions, pathOf, type Site } from "./address.js";
import type { Fetched } from "./git-source.js";

import type { Manifest, SourceSpec } from "./manifest.js";
import { amongOthers, fenceFormerSources, folderOf, narrowed, type OpenSource, originOf } from "./open-source.js";
import { manifestIn, underManifestsAbove } from "./read-manifest.js";

export interface Alias {
  name: string;
  target: string;
  /** Absent if its prompt may have been left out on purpose, so that a lost one is no error. */
  place?: { file: string; line: number };
}

/** The git sources of one reading, for the next. */
export type Fetches = Map<string, { at: number; result: Promise<Fetched>; hasFailed?: boolean }>;

export interface SourcesOptions extends SourceOptions, FetchOptions {
  /** A git source that has no lock, or that failed, is fetched again unless that was done since this time. */
  fetchedSince?: number;
  /** Commits for the git sources that have no lock, by name. */
  pinned?: Readonly<Record<string, string>>;
  memory?: Memory;
  thorough?: boolean;
  /** Leaves out the sources that are in other repositories, so that nothing is fetched. */
  skipsGitSources?: boolean;
}

const RETRY_MS = 30_000;

export class Sources {
  readonly open: OpenSource[] = [];
  readonly aliases: Alias[] = [];
  readonly problems: Problem[] = [];
  readonly fetches: Fetches = new Map();
  /** The commit of each git source that has no lock, by its name. */
  readonly unlocked = new Map<string, string>();
  /** The one at the top, if it is there and could be read. */
  manifest: Manifest | undefined;
  /** Set if the one at the top could not. Nothing is then served. */
  failure: Problem | undefined;
  readonly #options: SourcesOptions;
  readonly #earlier: Fetches | undefined;

  private constructor(options: SourcesOptions, earlier: Fetches | undefined) {
    this.#options = options;
    this.#earlier = earlier;
  }

  static async of(tree: FileTree, options: SourcesOptions, earlier?: Fetches): Promise<Sources> {
    const sources = new Sources(options, earlier);
    const { root: real, location } = tree;
    const bare = { rules: [], filters: [], knownRoles: [], ignore: [], followsLinks: false, fences: [] };
    const top = narrowed(
      { ...bare, name: nameOf(real), tree, real, location, path: "", origin: originOf(tree, real, "") },
      options,
      options.prefix,
    );
    await sources.#expand({ ...top, followsLinks: options.links ?? false }, []);
    if (options.memory) fenceFormerSources(sources.open, options.memory.restrictedSources);
    return sources;
  }

  /** `above` has the sources through whose manifests this one was reached. */
  async #expand(outer: OpenSource, above: OpenSource[]): Promise<void> {
    const file = joinPath(outer.path, MANIFEST);
    let manifest: Manifest | undefined;
    try {
      const isRead = above.some(({ tree, real }) => tree === outer.tree && real === outer.real);
      manifest = isRead ? undefined : await manifestIn(folderOf(outer), this.#options.memory);
    } catch (error) {
      const problem = errorIn(file, error);
      if (above.length === 0) this.failure = problem;
      return void this.problems.push(problem);
    }
    if (!manifest) return void this.open.push(outer);

    const isTop = above.length === 0;
    if (isTop) this.manifest = manifest;
    const prefixed = (name: string): string => (outer.prefix ? `${outer.prefix}.${name}` : name);
    for (const [name, target] of Object.entries(manifest.aliases ?? {})) {
      const place = isTop && outer.filters.length === 0 ? { file, line: manifest.lineOf("aliases", name) } : undefined;
      this.aliases.push({ name: prefixed(name), target: prefixed(target), place });
    }
    const parent = {
      ...outer,
      name: isTop ? (manifest.name ?? outer.name) : outer.name,
      knownRoles: manifest.roles ? [...outer.knownRoles, manifest.roles] : outer.knownRoles,
      ignore: [...outer.ignore, ...(manifest.ignore ?? [])],
    };
    if (!manifest.sources) return void this.open.push(parent);

    const report = (name: string) => (severity: Problem["severity"], id: ProblemId, message: string) => {
      const ignored = [...parent.ignore, ...(manifest.sources?.[name]?.ignore ?? [])];
      if (severity === "warning" && ignored.includes(id)) return;
      this.problems.push({
        id,
        file,
        line: manifest.lineOf("sources", name),
        severity,
        message: `the source '${name}' ${message}`,
      });
    };
    const specs = Object.entries(manifest.sources);
    const opened = await Promise.all(specs.map(([name, spec]) => this.#open(parent, name, spec, isTop, report(name))));
    const all = specs.map(([name, spec], index) => ({ name, spec, source: opened[index] }));
    for (const { name, spec, source } of all) {
      if (!source) continue;
      const others = all.filter((other) => other.name !== name && !areVersions(other.spec, spec));
      const lost = others.find((other) => !other.source && mayHaveCovered(parent, other.spec, spec));
      if (lost) {
        report(name)("error", "bad-source", `is not served while '${lost.name}', which shares its files, is missing`);
        continue;
      }
      const present = others.flatMap((other) => other.source ?? []);
      const twin = present.find(
        (other) => addressOf(other) === addressOf(source) && other.rules.length > source.rules.length,
      );
      if (twin)
        report(name)("warning", "shared-folder", `has the folder of '${twin.name}', so that one's rule covers it too`);
      await this.#expand(amongOthers(source, present, parent), [...above, outer]);
    }
  }

  async #open(
    parent: OpenSource,
    name: string,
    spec: SourceSpec,
    isTop: boolean,
    report: Report,
  ): Promise<OpenSource | undefined> {
    const path = pathOf(spec);
    const followsLinks = parent.followsLinks || (isTop && spec.links === true);
    let base = { ...parent, followsLinks };
    try {
      if (spec.git !== undefined) {
        if (this.#options.skipsGitSources) return undefined;
        if (!isTop) throw new Error("a source's own manifest cannot reach outside it");
        const tree = await this.#fetch(parent, name, spec, report);
        const { root: real, location, commit } = tree;
        base = { ...parent, tree, real, location, commit, path: `[${name}]`, followsLinks: false, fences: [] };
      }
      const item = folderOf(base).reach(path);
      if (item?.kind !== "folder")
        throw new Error(item?.reason ? `'${item.path}' is ${item.reason}` : `there is no folder '${path}'`);
      const place = { real: item.real, location: joinPath(base.location, path), path: joinPath(base.path, path) };
      const origin = base.tree === parent.tree ? parent.origin : originOf(base.tree, place.real, place.path);
      const source = narrowed({ ...base, ...place, origin }, spec, spec.prefix ?? name);
      return {
        ...(await underManifestsAbove(source, parent, this.#options.memory)),
        name: isTop ? name : `${parent.name}.${name}`,
        ignore: [...base.ignore, ...(spec.ignore ?? [])],
      };
    } catch (error) {
      const isFetching = spec.git !== undefined && base.tree === parent.tree && isTop;
      const id = error instanceof FileError ? error.id : isFetching ? "fetch-failed" : "bad-source";
      report("error", id, `is not served: ${messageOf(error)}`);
      return undefined;
    }
  }

  async #fetch(parent: OpenSource, name: string, spec: SourceSpec, report: Report): Promise<FileTree> {
    const { fetchSource, gitSourceOf } = await import("./git-source.js");
    const { LOCK, parseLock } = await import("./lock.js");
    const source = gitSourceOf(spec, parent.tree);
    const folder = folderOf(parent);
    const lock = folder.find(LOCK);
    const locked = lock && parseLock(folder.read(lock)).get(name);
    const { git, ref } = source.identity;
    if (locked && (locked.git !== git || locked.ref !== ref)) {
      throw new FileError("bad-lock", `${LOCK} has it at another URL or ref; run 'cuecard update'`);
    }
    if (!locked && this.#options.thorough && !isCommitHash(ref)) {
      report(
        "warning",
        "unlocked-source",
        "can change with no review, and differ between servers; run 'cuecard update'",
      );
    }

    // A running server does not move on to a commit that nobody has locked, nor wait at each save for a remote that is down.
    const { fetchedSince, pinned = {} } = this.#options;
    const commit = locked?.commit ?? (Object.hasOwn(pinned, name) ? pinned[name] : undefined);
    const key = JSON.stringify([source.remote.url, ref, commit]);
    const sameSource = JSON.stringify([source.remote.url, ref]);
    const isKept = commit !== undefined || fetchedSince === undefined;
    const earlier = this.#earlier?.get(commit || !isKept ? key : sameSource);
    const isOfUse =
      earlier && ((isKept && !earlier.hasFailed) || earlier.at >= (fetchedSince ?? Date.now() - RETRY_MS));
    const fetch =
      this.fetches.get(key) ??
      (isOfUse ? earlier : { at: Date.now(), result: fetchSource(source, commit, this.#options) });
    this.fetches.set(key, fetch).set(sameSource, fetch);
    const { tree, failure } = await fetch.result.catch((error) => {
      Object.assign(fetch, { hasFailed: true });
      throw error;
    });
    // An earlier reading found that git could not read this tree, so a later one is to open it again.
    if (tree.failure) Object.assign(fetch, { hasFailed: true });
    if (!locked && !isCommitHash(ref)) this.unlocked.set(name, tree.commit as string);
    if (failure) report("warning", "fetch-failed", `is served as it was last fetched: ${failure}`);
    return tree;
  }
}

type Report = (severity: Problem["severity"], id: ProblemId, message: string) => void;

/** A missing source's folder may have been renamed, or not fetched. Another would then serve it without its rule. */
function mayHaveCovered(home: Site, missing: SourceSpec, other: SourceSpec): boolean {
  const [lost, kept] = [addressOfSpec(home, missing), addressOfSpec(home, other)];
  if (isRestricted(missing)) return isInside(lost, kept) || isInside(kept, lost);
  return missing.git === other.git && lost !== kept && isInside(lost, kept);
}
