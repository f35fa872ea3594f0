// What a channel's branch has changed since it parted from stable.

import { LOCK } from "../reader/manifest/lock.js";
import { MANIFEST, type Manifest, parseManifest } from "../reader/manifest/manifest.js";
import type { GitEntry, TreeChanges } from "../trees/git/commit.js";
import type { Mirror } from "../trees/git/mirror.js";
import { ancestorsOf } from "../trees/paths.js";

export interface Branch {
  /** What to lay over stable. The manifest is never among it. */
  readonly changes: TreeChanges;
  /** The git sources that it has moved to another ref, by name. */
  readonly refs: Record<string, string>;
  /** Its own, if it has changed that and it can be read. */
  readonly manifest?: Manifest;
  /** The paths at which the branch's change gives way to stable's file. */
  readonly overridden: string[];
  /** Stable has every change, by a merge or by a commit of its own. */
  readonly isMerged: boolean;
}

/** `manifest` is that of the stable release. */
export async function compareBranch(
  mirror: Mirror,
  stable: string,
  branch: string,
  manifest: Manifest | undefined,
): Promise<Branch> {
  const base = await mirror.mergeBase(stable, branch);
  if (!base) throw new Error("it has no commit in common with the stable ref");
  const own = await mirror.changes(base, branch);
  const stables = await mirror.changes(base, stable);
  const isTouched = await pathsTouched(mirror, `${branch}..${stable}`, stables);

  const changes = new Map<string, GitEntry | undefined>();
  const overridden: string[] = [];
  for (const [path, entry] of own) {
    if (stables.has(path) && isSameEntry(stables.get(path), entry)) continue;
    if (path === MANIFEST || isTouched(path)) overridden.push(path);
    else changes.set(path, entry);
  }
  const isMerged = changes.size === 0 && overridden.length === 0;
  // A ref and its lock move together.
  const mayMove = overridden.includes(MANIFEST) && !overridden.includes(LOCK);
  const changed = overridden.includes(MANIFEST) ? await readManifestAt(mirror, branch) : undefined;
  const refs = mayMove ? await findMovedRefs(mirror, base, changed, manifest) : {};
  const hasMoved = Object.keys(refs).length > 0;
  const stillOverridden = overridden.filter((path) => !hasMoved || path !== MANIFEST);
  return { changes, refs, manifest: changed, overridden: stillOverridden, isMerged };
}

/** A file that has been deleted has no entry. */
function isSameEntry(one: GitEntry | undefined, other: GitEntry | undefined): boolean {
  return one?.id === other?.id && one?.mode === other?.mode;
}

/** Those that the branch has moved, and stable has not. */
async function findMovedRefs(
  mirror: Mirror,
  base: string,
  branch: Manifest | undefined,
  stable: Manifest | undefined,
): Promise<Branch["refs"]> {
  const before = (await readManifestAt(mirror, base))?.sources;
  const refs: Branch["refs"] = {};
  for (const [name, { git, ref }] of Object.entries(stable?.sources ?? {})) {
    const moved = branch?.sources?.[name];
    if (git === undefined || moved?.git !== git) continue;
    if (moved.ref !== ref && before?.[name]?.ref === ref) refs[name] = moved.ref ?? "HEAD";
  }
  return refs;
}

/** Nothing, if it is missing or cannot be read: a branch's manifest is not the one that is served. */
async function readManifestAt(mirror: Mirror, commit: string): Promise<Manifest | undefined> {
  const [, id] = /^\d+ blob (\w+)/.exec(await mirror.git("ls-tree", commit, "--", MANIFEST)) ?? [];
  const text = id ? await mirror.git("cat-file", "blob", id) : "";
  try {
    return parseManifest(Buffer.from(text));
  } catch {
    return undefined;
  }
}

/**
 * Each commit counts, so a change that was reverted is among them. A merge counts only for what it made itself, or a
 * branch that goes on after its merge could never change those files again.
 */
async function pathsTouched(mirror: Mirror, range: string, changes: TreeChanges): Promise<(path: string) => boolean> {
  const options = ["-z", "-c", "--name-only", "--format=", "--no-renames", "--no-show-signature"];
  const logged = await mirror.git("log", ...options, range, "--");
  const files = new Set([...changes.keys(), ...logged.split("\0").filter(Boolean)]);
  const folders = new Set([...files].flatMap(ancestorsOf));
  // A file on one side may be a folder on the other.
  return (path) => files.has(path) || folders.has(path) || ancestorsOf(path).some((folder) => files.has(folder));
}
