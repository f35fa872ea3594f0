// Cuecard 0.1 had neither `public` nor `restrict`, and served what lacks them now. Without this, the change that
// `cuecard upgrade` makes would seem to add the whole library.

import { saysWhomItIsFor } from "../../reader/access/omission.js";
import { type ReadOptions, readLibrary } from "../../reader/library.js";
import { MANIFEST, type Manifest, type SourceSpec } from "../../reader/manifest/manifest.js";
import type { Snapshot } from "../../reader/snapshot.js";
import type { FileTree } from "../../trees/tree.js";
import { findProjectFolders, OWN_FOLDER } from "../../upgrade/upgrade.js";

export function isWrittenForOldRules({ origin: { manifest }, findings }: Snapshot): boolean {
  const hasNewKey = (spec: SourceSpec): boolean => spec.public !== undefined || spec.restrict !== undefined;
  if (manifest?.people || Object.values(manifest?.sources ?? {}).some(hasNewKey)) return false;
  return findings.problems.some(({ id }) => id === "missing-rule" || id === "needs-restrict");
}

/** Reads it again, as 0.1 served it. */
export function readAsUpgraded(written: Snapshot, options: ReadOptions): Promise<Snapshot> {
  const { tree, manifest, missingEntries } = written.origin;
  const upgrade = (spec: SourceSpec, name?: string): SourceSpec => {
    const entries = missingEntries.filter(({ source }) => name === undefined || source === name);
    const restrict = Object.fromEntries(entries.map(({ path, rule }) => [path, rule]));
    const include = (manifest && findProjectFolders(tree, spec)) ?? spec.include;
    return { ...spec, public: !saysWhomItIsFor(spec), restrict, include };
  };
  if (!manifest) return readLibrary(tree, { ...options, ...upgrade({}) });
  const sources = manifest.sources
    ? Object.fromEntries(Object.entries(manifest.sources).map(([name, spec]) => [name, upgrade(spec, name)]))
    : { all: upgrade(OWN_FOLDER) };
  return readLibrary(withManifest(tree, { ...manifest, sources }), options);
}

function withManifest(tree: FileTree, manifest: Manifest): FileTree {
  const { root, location, commit, isOnThisMachine } = tree;
  const [path, bytes] = [tree.follow(`${root}/${MANIFEST}`)?.path, Buffer.from(JSON.stringify(manifest))];
  return {
    root,
    location,
    commit,
    isOnThisMachine,
    get failure() {
      return tree.failure;
    },
    list: (folder) => tree.list(folder),
    read: (file) => (file === path ? bytes : tree.read(file)),
    isExecutable: (file) => tree.isExecutable(file),
    follow: (link) => tree.follow(link),
  };
}
