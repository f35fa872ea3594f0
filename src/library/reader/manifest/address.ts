// One spelling for each folder, on disk or in a repository, so that two sources can be seen to share one.

import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { isInside, joinPath, resolveInside, withSlashes } from "../../trees/paths.js";
import type { FileTree } from "../../trees/tree.js";
import { isLocalPath, type SourceSpec } from "./manifest.js";

/** A folder in a tree. */
export interface Site {
  tree: FileTree;
  real: string;
}

/** All of a URL up to its path. The group is the host. */
const BEFORE_PATH = /^(?:\w+:\/\/)?(?:[^/]*@)?(\[[^\]]*\]|[^/:]+)(?::\d+(?=\/))?[:/]+/;
const GIT_SUFFIX = /\/?(?:\.git)?\/?$/;

export function pathOf({ path = "" }: SourceSpec): string {
  return resolveInside("", path) as string;
}

export function addressOf({ tree, real }: Site): string {
  return tree.commit ? repositoryOf(tree.location) + real.slice(tree.root.length) : real;
}

/** For a source of the manifest in `home`, whether or not its folder is there. */
export function addressOfSpec(home: Site, spec: SourceSpec): string {
  const { tree, real } = home;
  const { git } = spec;
  if (git === undefined) return addressOf({ tree, real: realOf(home, spec) });
  return joinPath(repositoryOf(isLocalPath(git) ? resolve(addressOf({ tree, real }), git) : git), pathOf(spec));
}

/** Where a local source's folder really is, or would be. */
export function realOf({ tree, real }: Site, spec: SourceSpec): string {
  const written = joinPath(real, pathOf(spec));
  return tree.follow(written)?.path ?? written;
}

/** The real path that an address has in a tree, if it lies there. */
export function realIn(tree: FileTree, address: string): string | undefined {
  if (!tree.commit) return address;
  const top = addressOf({ tree, real: tree.root });
  return isInside(address, top) ? tree.root + address.slice(top.length) : undefined;
}

/** Two named refs of one folder are two versions, such as a release and a beta, and each has its own rule. */
export function areVersions(a: SourceSpec, b: SourceSpec): boolean {
  return a.ref !== undefined && b.ref !== undefined && a.ref !== b.ref && pathOf(a) === pathOf(b);
}

/** The same for https and ssh, with or without `.git`, and through any link. */
function repositoryOf(written: string): string {
  const url = written.replace(/^git\+/, "");
  if (!isLocalPath(url) && !/^file:/i.test(url))
    return url.replace(/\?.*/, "").replace(BEFORE_PATH, "$1/").toLowerCase().replace(GIT_SUFFIX, "");
  try {
    return withSlashes(realpathSync.native(isLocalPath(url) ? url : fileURLToPath(url))).replace(GIT_SUFFIX, "");
  } catch {
    return url.replace(/^file:\/\//i, "").replace(GIT_SUFFIX, "");
  }
}
