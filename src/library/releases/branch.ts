// What a channel's branch has changed since it parted from stable.

import { MANIFEST } from "../reader/manifest/manifest.js";
import type { Changes, GitEntry } from "../trees/git/commit.js";
import type { Mirror } from "../trees/git/mirror.js";
import { ancestorsOf } from "../trees/paths.js";

export interface Branch {
  /** The commit at which the two parted. */
  readonly base: string;
  /** What to lay over stable. The manifest is never among it. */
  readonly changes: Changes;
  /** The paths at which the branch's change gives way to stable's file. */
  readonly overridden: string[];
  /** Stable has every change, by a merge or by a commit of its own. */
  readonly isMerged: boolean;
}

const NO_FILE = "000000";
/** As in ":100644 100755 OLD_ID NEW_ID M\0PATH\0". */
const RAW_CHANGE = /:\d+ (\d+) \w+ (\w+) \w\0([^\0]*)\0/g;

export async function compareBranch(mirror: Mirror, stable: string, branch: string): Promise<Branch> {
  const base = await mirror.mergeBase(stable, branch);
  if (!base) throw new Error("it has no commit in common with the stable ref");
  const own = await listChanges(mirror, base, branch);
  const stables = await listChanges(mirror, base, stable);
  const isTouched = await pathsTouched(mirror, `${branch}..${stable}`, stables);

  const changes = new Map<string, GitEntry | undefined>();
  const overridden: string[] = [];
  for (const [path, entry] of own) {
    const isInStable = stables.has(path) && JSON.stringify(stables.get(path)) === JSON.stringify(entry);
    if (isInStable) continue;
    if (path === MANIFEST || isTouched(path)) overridden.push(path);
    else changes.set(path, entry);
  }
  return { base, changes, overridden, isMerged: changes.size === 0 && overridden.length === 0 };
}

async function listChanges(mirror: Mirror, from: string, to: string): Promise<Changes> {
  const listed = await mirror.git("diff-tree", "-r", "-z", "--no-renames", from, to);
  const changes = new Map<string, GitEntry | undefined>();
  for (const [, mode = "", id = "", path = ""] of listed.matchAll(RAW_CHANGE)) {
    changes.set(path, mode === NO_FILE ? undefined : { mode, id });
  }
  return changes;
}

/**
 * Each commit counts, so a change that was reverted is among them. A merge counts only for what it made itself, or a
 * branch that goes on after its merge could never change those files again.
 */
async function pathsTouched(mirror: Mirror, range: string, changes: Changes): Promise<(path: string) => boolean> {
  const options = ["-z", "-c", "--name-only", "--format=", "--no-renames", "--no-show-signature"];
  const logged = await mirror.git("log", ...options, range, "--");
  const files = new Set([...changes.keys(), ...logged.split("\0").filter(Boolean)]);
  const folders = new Set([...files].flatMap(ancestorsOf));
  // A file on one side may be a folder on the other.
  return (path) => files.has(path) || folders.has(path) || ancestorsOf(path).some((folder) => files.has(folder));
}
