// A source whose folder has been found, with all that the manifests above it say.

import type { AccessRules } from "../../../framework/access/rule.js";
import type { Origin } from "../../../framework/sources/library.js";
import { isInside, pathFrom } from "../../trees/paths.js";
import type { FileTree } from "../../trees/tree.js";
import { Folder } from "../folder/folder.js";
import type { SourceOptions } from "../options.js";
import { addressOf, realIn } from "./address.js";
import type { Filter } from "./filter.js";

export interface OpenSource {
  name: string;
  tree: FileTree;
  /** Its folder in the tree. */
  real: string;
  /** The same, as people know it. */
  location: string;
  /** What stands in front of its files' paths in a report. */
  path: string;
  prefix?: string;
  rules: readonly AccessRules[];
  filters: readonly Filter[];
  knownRoles: readonly (readonly string[])[];
  ignore: readonly string[];
  followsLinks: boolean;
  /** The folders of the other sources that it must keep out of. */
  fences: readonly string[];
  /** Set if it comes from a repository of its own. */
  commit?: string;
  origin: Origin;
}

export function originOf({ root, gitDir, commit }: FileTree, real: string, path: string): Origin {
  return {
    root: real,
    path,
    repository: gitDir && commit ? { gitDir, commit, folder: pathFrom(root, real) } : undefined,
  };
}

export function folderOf({ tree, real, fences, followsLinks }: OpenSource): Folder {
  return new Folder(tree, { real, fences, mayLeave: () => followsLinks });
}

export function narrowed(
  source: OpenSource,
  options: SourceOptions,
  ownPrefix: string | false | undefined,
): OpenSource {
  const { roles, permissions, include, exclude } = options;
  const joined = (outer: string | undefined): string | undefined =>
    [outer, ownPrefix].filter(Boolean).join(".") || undefined;
  const filters = source.filters.map((filter) => ({ ...filter, innerPrefix: joined(filter.innerPrefix) }));
  return {
    ...source,
    prefix: joined(source.prefix),
    rules: roles || permissions ? [...source.rules, { roles, permissions }] : source.rules,
    filters: include || exclude ? [...filters, { include, exclude }] : filters,
  };
}

/**
 * A folder belongs to the innermost source that holds it, and is under the rules of those around that one too. Two
 * sources on one folder are each under both rules. `others` are those of the same manifest, which `parent` holds.
 */
export function amongOthers(source: OpenSource, others: OpenSource[], parent: OpenSource): OpenSource {
  const [rules, fences] = [[...source.rules], [...source.fences]];
  const address = addressOf(source);
  for (const other of others) {
    const own = other.rules.slice(parent.rules.length);
    const theirs = addressOf(other);
    const fence = realIn(source.tree, theirs);
    if (isInside(address, theirs)) rules.push(...own);
    else if (fence && (own.length > 0 || other.tree.location === source.tree.location)) fences.push(fence);
  }
  return { ...source, rules, fences };
}

/** To drop a restricted source from the manifest does not hand its folder to the source around it. */
export function fenceFormerSources(sources: OpenSource[], remembered: Set<string>): void {
  for (const { location, rules } of sources) {
    if (rules.length > 0) remembered.add(location);
    else remembered.delete(location);
  }
  for (const source of sources) {
    const inside = [...remembered].filter((other) => other !== source.location && isInside(other, source.location));
    const fences = inside.map((other) => `${source.real}/${pathFrom(source.location, other)}`);
    source.fences = [...source.fences, ...fences];
  }
}
