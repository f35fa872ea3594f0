// A source that comes from a repository of its own.

import { resolve } from "node:path";
import { FileError } from "../../formats/report.js";
import { type GitFetchOptions, Mirror } from "../../trees/git/mirror.js";
import { localRemote, parseRemote, type Remote } from "../../trees/git/remote.js";
import type { FileTree } from "../../trees/tree.js";
import type { Locked } from "./lock.js";
import { isLocalPath, type SourceSpec } from "./manifest.js";

interface GitSource {
  remote: Remote;
  /** What a lock must say of it. */
  identity: Omit<Locked, "commit">;
}

export interface FetchedTree {
  tree: FileTree;
  /** Why an earlier fetch had to do. */
  failure?: string;
}

/** `tree` is the one that holds the manifest. */
export function resolveGitSource({ git = "", ref = "HEAD" }: SourceSpec, tree: FileTree): GitSource {
  const isPath = isLocalPath(git);
  const remote = isPath ? localRemote(resolve(tree.location.replace(/^file:\/\//, ""), git)) : parseRemote(git);
  if (remote.isOnThisMachine && !tree.isOnThisMachine) {
    throw new FileError("bad-source", "a library from another machine cannot use a repository on this one");
  }
  return { remote, identity: { git: isPath ? git : remote.shown, ref } };
}

export async function fetchSource(
  { remote, identity: { ref } }: GitSource,
  locked: string | undefined,
  options: GitFetchOptions,
): Promise<FetchedTree> {
  const mirror = new Mirror(remote, options);
  if (locked) await mirror.keep(locked, ref);
  const { commit, failure } = locked ? { commit: locked, failure: undefined } : await mirror.latest(ref);
  return { tree: await mirror.tree(commit), failure };
}
