import { existsSync } from "node:fs";
import { join } from "node:path";
import { withLock } from "../../../framework/storage/lock.js";
import { writeStored } from "../../../framework/storage/stored.js";
import { didYouMean } from "../../../framework/support/text.js";
import { describeProblem, errorIn } from "../../formats/report.js";
import { DiskTree } from "../../trees/disk.js";
import { Mirror } from "../../trees/git/mirror.js";
import type { MirrorOptions } from "../../trees/git/options.js";
import { resolveGitSource } from "./git-source.js";
import { LOCK, LOCK_VERSION, type Locked, NewerLock, parseLock } from "./lock.js";
import { MANIFEST, type Manifest, parseManifest } from "./manifest.js";
import { readTopFile } from "./read-manifest.js";

interface LockUpdate {
  source: string;
  before?: string;
  commit: string;
}

/** Writes the commit that each git source's ref names now, or only that of `source`. If a fetch fails, nothing is written. */
export async function updateLock(
  folder: string,
  source: string | undefined,
  options: MirrorOptions,
): Promise<LockUpdate[]> {
  if (!existsSync(join(folder, MANIFEST))) {
    throw new Error(`There is no ${MANIFEST} in '${folder}', so there is nothing to lock.`);
  }
  // Each of two updates would otherwise write back the old commit of the other's source.
  return withLock(join(folder, LOCK), () => rewriteLock(folder, source, options));
}

async function rewriteLock(folder: string, source: string | undefined, options: MirrorOptions): Promise<LockUpdate[]> {
  const tree = new DiskTree(folder);
  const failIn = (name: string, error: unknown): never => {
    throw new Error(describeProblem(errorIn(join(folder, name), error)));
  };
  let manifest: Manifest;
  try {
    manifest = parseManifest(readTopFile(tree, MANIFEST) as Buffer);
  } catch (error) {
    return failIn(MANIFEST, error);
  }
  const specs = Object.entries(manifest.sources ?? {}).filter(([, { git }]) => git !== undefined);
  const names = specs.map(([name]) => name);
  if (source !== undefined && !names.includes(source)) {
    throw new Error(`There is no git source '${source}'.${didYouMean(source, names)}`);
  }

  let lock = new Map<string, Locked>();
  try {
    const stored = readTopFile(tree, LOCK);
    if (stored) lock = parseLock(stored);
  } catch (error) {
    // A damaged lock is written anew, unless that would lose the other sources' commits.
    if (error instanceof NewerLock || source !== undefined) failIn(LOCK, error);
  }
  const updates: LockUpdate[] = [];
  for (const [name, spec] of specs.filter(([name]) => source === undefined || name === source)) {
    const { remote, identity } = resolveGitSource(spec, tree);
    const mirror = new Mirror(remote, options);
    const commit = await mirror.fetch(identity.ref);
    await mirror.keep(commit, identity.ref);
    updates.push({ source: name, before: lock.get(name)?.commit, commit });
    lock.set(name, { ...identity, commit });
  }
  const sources = Object.fromEntries(
    names.toSorted().flatMap((name) => (lock.has(name) ? [[name, lock.get(name)]] : [])),
  );
  const stored = { version: LOCK_VERSION, sources };
  const path = join(folder, LOCK);
  if (names.length > 0 || existsSync(path)) writeStored(path, stored);
  return updates;
}
