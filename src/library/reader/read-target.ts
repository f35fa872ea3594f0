import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { DiskTree } from "../trees/disk.js";
import { parseGitTarget } from "../trees/git/remote.js";
import { isGitTarget } from "../trees/git/target.js";
import type { FileTree } from "../trees/tree.js";
import { type ReadOptions, readLibrary } from "./library.js";
import type { Snapshot } from "./snapshot.js";

interface TargetReading {
  tree: FileTree;
  snapshot: Snapshot;
}

const MOST_READINGS = 10;
const PAUSE_MS = 100;

/** A `file:` URL is a folder. */
export function asTarget(folder: string | URL): string {
  return String(folder).startsWith("file:") ? fileURLToPath(folder) : String(folder);
}

/** Reads a folder, or the commit that a git URL names now. */
export function readTarget(target: string, options: ReadOptions): Promise<TargetReading> {
  return isGitTarget(target) ? readRemote(target, options) : readFolder(new DiskTree(target), options);
}

/** A folder that changes while it is read, as in a checkout, is read again, so that the library is not a mix of two. */
async function readFolder(tree: DiskTree, options: ReadOptions): Promise<TargetReading> {
  const start = Date.now();
  let snapshot = await readLibrary(tree, options);
  if (tree.isOlderThan(start - PAUSE_MS)) return { tree, snapshot };
  for (let reading = 1; reading < MOST_READINGS && tree.refresh(tree.paths()); reading++) {
    await sleep(PAUSE_MS);
    tree.refresh(tree.paths());
    snapshot = await readLibrary(tree, options);
  }
  return { tree, snapshot };
}

async function readRemote(target: string, options: ReadOptions): Promise<TargetReading> {
  const { Mirror } = await import("../trees/git/mirror.js");
  const { remote, ref } = parseGitTarget(target);
  const mirror = new Mirror(remote, options);
  const { commit, failure } = await mirror.latest(ref);
  const tree = await mirror.tree(commit);
  const snapshot = await readLibrary(tree, options);
  if (failure) {
    const message = `this is the copy that was last fetched: ${failure}`;
    snapshot.findings.problems.push({ id: "fetch-failed", file: ".", line: 1, severity: "warning", message });
  }
  return { tree, snapshot };
}
