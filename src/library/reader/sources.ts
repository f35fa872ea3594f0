// Finds the folder of each of a library's sources.

import { resolve } from "node:path";
import type { Origin } from "../../framework/sources/library.js";
import { messageOf } from "../../framework/support/errors.js";
import type { ProblemId } from "../formats/problem-ids.js";
import { FileError, type Problem } from "../formats/report.js";
import { isInside, joinPath, nameOf, pathFrom, resolveInside, withSlashes } from "../trees/paths.js";
import type { FileTree } from "../trees/tree.js";
import { Folder } from "./folder/folder.js";
import type { Fetches, GitSourceOptions } from "./manifest/fetch-sources.js";
import { isLocalPath, MANIFEST, type Manifest, type SourceSpec } from "./manifest/manifest.js";
import type { LibraryOptions } from "./options.js";

export interface SourcesOptions extends LibraryOptions, GitSourceOptions {
  /** Other refs for git sources, by name. */
  refs?: Readonly<Record<string, string>>;
  /** Adds the checks that serving has no need of. */
  thorough?: boolean;
}

/** A source as the manifest has it. A library that names none has one, its own folder. */
export interface NamedSource {
  name: string;
  spec: SourceSpec;
  /** Whether the manifest names it. */
  isNamed: boolean;
  /** The same for all sources whose files come from one place, however that is spelt. */
  repository: string;
  /** The ids of the warnings that are not reported for it. */
  ignored: readonly string[];
  /** Its folder there. */
  folder: string;
  /** What stands in front of the paths of that place in a report: `[NAME]` for a git source. */
  top: string;
}

/** A source whose folder has been found. */
export interface OpenSource extends NamedSource {
  tree: FileTree;
  /** Its folder in the tree. */
  real: string;
  /** The same, as people know it. */
  location: string;
  /** What stands in front of its files' paths in a report. */
  path: string;
  prefix: string | undefined;
  followsLinks: boolean;
  origin: Origin;
}

export interface FoundSources {
  named: NamedSource[];
  open: OpenSource[];
  problems: Problem[];
  fetches: Fetches;
}

/** All of a URL up to its path. The group is the host. */
const BEFORE_PATH = /^(?:\w+:\/\/)?(?:[^/]*@)?(\[[^\]]*\]|[^/:]+)(?::\d+(?=\/))?[:/]+/;

export async function openSources(
  library: FileTree,
  manifest: Manifest | undefined,
  options: SourcesOptions,
  earlier: Fetches | undefined,
): Promise<FoundSources> {
  const named = nameSources(library, manifest, options);
  const sources: FoundSources = { named, open: [], problems: [], fetches: new Map() };

  const open = async (source: NamedSource): Promise<OpenSource | []> => {
    const report = (severity: Problem["severity"], id: ProblemId, message: string): void => {
      if (severity === "warning" && source.ignored.includes(id)) return;
      const line = manifest?.lineOf("sources", source.name) ?? 1;
      sources.problems.push({ id, file: MANIFEST, line, severity, message: `the source '${source.name}' ${message}` });
    };
    let tree = source.spec.git === undefined ? library : undefined;
    try {
      if (!tree) {
        const { fetchGitSource, UNLOCKED } = await import("./manifest/fetch-sources.js");
        const fetches = { earlier, now: sources.fetches };
        const fetched = await fetchGitSource(library, [source.name, source.spec], options, fetches);
        if (!fetched.isLocked && options.thorough) report("error", "unlocked-source", UNLOCKED);
        if (fetched.failure) report("warning", "fetch-failed", `is served as it was last fetched: ${fetched.failure}`);
        ({ tree } = fetched);
      }
      return findFolder(source, tree, options);
    } catch (error) {
      const id = error instanceof FileError ? error.id : tree ? "bad-source" : "fetch-failed";
      report("error", id, `is not served: ${messageOf(error)}`);
      return [];
    }
  };
  sources.open = (await Promise.all(named.map(open))).flat();
  return sources;
}

/** The sources that have files of the same tree, `source` among them. Two refs of one folder are two versions of it. */
export function neighbours(source: NamedSource, all: readonly NamedSource[]): NamedSource[] {
  const { ref } = source.spec;
  const isOtherVersion = ({ spec, folder }: NamedSource): boolean =>
    folder === source.folder && ref !== undefined && spec.ref !== undefined && spec.ref !== ref;
  return all.filter((other) => other.repository === source.repository && !isOtherVersion(other));
}

/** A real path as reports have it. One that a link has led out of the tree stays as it is. */
export function libraryPath({ tree, top }: OpenSource, real: string): string {
  return isInside(real, tree.root) ? joinPath(top, pathFrom(tree.root, real)) : real;
}

export function nameSources(
  library: FileTree,
  manifest: Manifest | undefined,
  { refs = {} }: SourcesOptions = {},
): NamedSource[] {
  const repository = spellRepository(library.location);
  const ignored = manifest?.ignore ?? [];
  if (!manifest?.sources) {
    const name = manifest?.name ?? nameOf(library.root);
    return [{ name, spec: { prefix: false }, isNamed: false, repository, folder: "", top: "", ignored }];
  }
  return Object.entries(manifest.sources).map(([name, spec]) => {
    const { git, path = "" } = spec;
    const local = {
      name,
      spec,
      isNamed: true,
      repository,
      folder: resolveInside("", path) as string,
      top: "",
      ignored: [...ignored, ...(spec.ignore ?? [])],
    };
    if (git === undefined) return local;
    const url = isLocalPath(git) ? withSlashes(resolve(repository, git)) : git;
    const ref = Object.hasOwn(refs, name) ? refs[name] : spec.ref;
    return { ...local, spec: { ...spec, ref }, repository: spellRepository(url), top: `[${name}]` };
  });
}

function findFolder(source: NamedSource, tree: FileTree, options: SourcesOptions): OpenSource {
  const { name, spec, folder, top } = source;
  const followsLinks = spec.git === undefined && (options.links === true || spec.links === true);
  const item = new Folder(tree, tree.root, () => followsLinks).reach(folder);
  if (item?.kind !== "folder") {
    throw new Error(item?.reason ? `'${item.path}' is ${item.reason}` : `there is no folder '${folder}'`);
  }
  const { root, gitDir, commit } = tree;
  return {
    ...source,
    tree,
    real: item.real,
    location: joinPath(tree.location, folder),
    path: joinPath(top, folder),
    prefix: [options.prefix, spec.prefix ?? name].filter(Boolean).join(".") || undefined,
    followsLinks,
    origin: { root, path: top, repository: gitDir && commit ? { gitDir, commit, folder: "" } : undefined },
  };
}

/** The same for https and ssh, and with or without `.git`. */
function spellRepository(written: string): string {
  const url = written.replace(/^(?:git\+)?(?:file:\/\/)?/i, "");
  const place = isLocalPath(url) ? url : url.replace(/\?.*/, "").replace(BEFORE_PATH, "$1/").toLowerCase();
  return place.replace(/\/?(?:\.git)?\/?$/, "");
}
