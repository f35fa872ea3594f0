// Cuecard 0.1 had neither `public` nor `restrict`, and served what lacks them now. Without this, the change that
// `cuecard upgrade` makes would seem to add the whole library.

import { type ReadOptions, readLibrary } from "../../reader/library.js";
import { MANIFEST, type SourceSpec } from "../../reader/manifest/manifest.js";
import type { Snapshot } from "../../reader/snapshot.js";
import { findAdditions, OWN_FOLDER } from "../../upgrade/additions.js";
import { overlay } from "./overlay.js";

export function isWrittenForOldRules({ origin: { manifest }, findings }: Snapshot): boolean {
  const hasNewKey = (spec: SourceSpec): boolean => spec.public !== undefined || spec.restrict !== undefined;
  if (manifest?.people || Object.values(manifest?.sources ?? {}).some(hasNewKey)) return false;
  return findings.problems.some(({ id }) => id === "missing-rule" || id === "needs-restrict");
}

/** Reads it again, as 0.1 served it. */
export function readAsUpgraded(written: Snapshot, options: ReadOptions): Promise<Snapshot> {
  const { tree, manifest, missingEntries } = written.origin;
  if (!manifest) {
    // Only a manifest has a project read whole, so nothing need be kept to its folders.
    const { include: _, ...additions } = findAdditions(tree, {}, missingEntries);
    return readLibrary(tree, { ...options, ...additions });
  }
  const sources: Record<string, SourceSpec> = {};
  for (const [name, spec] of Object.entries(manifest.sources ?? { all: OWN_FOLDER })) {
    const entries = manifest.sources ? missingEntries.filter(({ source }) => source === name) : missingEntries;
    sources[name] = { ...spec, ...findAdditions(tree, spec, entries) };
  }
  const path = tree.follow(`${tree.root}/${MANIFEST}`)?.path;
  const upgraded = Buffer.from(JSON.stringify({ ...manifest, sources }));
  return readLibrary(overlay(tree, { read: (file) => (file === path ? upgraded : tree.read(file)) }), options);
}
