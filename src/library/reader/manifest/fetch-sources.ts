// Gets the trees of a library's git sources, at the commits that the lock names.

import { FileError } from "../../formats/report.js";
import type { GitFetchOptions } from "../../trees/git/mirror.js";
import { isCommitHash } from "../../trees/git/remote.js";
import type { FileTree } from "../../trees/tree.js";
import { type FetchedTree, fetchSource, resolveGitSource } from "./git-source.js";
import { LOCK, parseLock } from "./lock.js";
import type { SourceSpec } from "./manifest.js";
import { readTopFile } from "./read-manifest.js";

interface SourceFetch {
  at: number;
  result: Promise<FetchedTree>;
  hasFailed?: boolean;
}

/** The git sources of one reading, for the next. */
export type Fetches = Map<string, SourceFetch>;

export interface GitSourceOptions extends GitFetchOptions {
  /** A git source that failed is fetched again, unless it was tried since this time. Default: 30 seconds ago. */
  fetchedSince?: number;
  /** Commits for the git sources that have no lock, by name. */
  pinned?: Readonly<Record<string, string>>;
  /** A git source with no lock is then not fetched. */
  isRelease?: boolean;
}

export const UNLOCKED =
  "is not in the lock, so it could change with no review; run 'cuecard update', and commit the lock";
const RETRY_MS = 30_000;

export async function fetchGitSource(
  library: FileTree,
  [name, spec]: [string, SourceSpec],
  options: GitSourceOptions,
  { earlier, now }: { earlier: Fetches | undefined; now: Fetches },
): Promise<FetchedTree & { isLocked: boolean }> {
  const source = resolveGitSource(spec, library);
  const { git, ref } = source.identity;
  const lock = readTopFile(library, LOCK);
  const locked = lock && parseLock(lock).get(name);
  if (locked && (locked.git !== git || locked.ref !== ref)) {
    throw new FileError("bad-lock", `${LOCK} has it at another URL or ref; run 'cuecard update'`);
  }
  const { pinned = {}, fetchedSince = Date.now() - RETRY_MS } = options;
  const commit = locked?.commit ?? (Object.hasOwn(pinned, name) ? pinned[name] : undefined);
  const isLocked = commit !== undefined || isCommitHash(ref);
  if (!isLocked && options.isRelease) throw new FileError("unlocked-source", `it ${UNLOCKED}`);

  // A running server does not move on to a commit that nobody has locked, nor wait at each save for a remote that is down.
  const key = JSON.stringify([source.remote.url, ref, commit]);
  const anyCommit = JSON.stringify([source.remote.url, ref, undefined]);
  const last = now.get(key) ?? earlier?.get(key);
  const isReusable = last && (!last.hasFailed || last.at >= fetchedSince);
  const fetch: SourceFetch = isReusable ? last : { at: Date.now(), result: fetchSource(source, commit, options) };
  now.set(key, fetch);
  if (!now.has(anyCommit)) now.set(anyCommit, fetch);
  try {
    return { ...(await fetch.result), isLocked };
  } catch (error) {
    fetch.hasFailed = true;
    throw error;
  }
}
