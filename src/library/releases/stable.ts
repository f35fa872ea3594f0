// The stable release. One that is older than the tip is also under the tip's rules, so no error delays a new rule.

import { ensured } from "../../framework/support/maps.js";
import { memoized } from "../../framework/support/memoized.js";
import { NOBODY, type Rules } from "../reader/access/access.js";
import type { ReadOptions } from "../reader/library.js";
import type { Manifest } from "../reader/manifest/manifest.js";
import type { Snapshot } from "../reader/snapshot.js";
import type { CommitTree } from "../trees/git/commit.js";
import type { CommitReader } from "./commit-reader.js";
import type { Pin } from "./record.js";

export interface Stable {
  readonly pin: Pin;
  /** As it is served. */
  readonly snapshot: Snapshot;
  /** The readings of `pin.under`. */
  readonly later: readonly Snapshot[];
  /** The newest manifest that can be read. `people`, `allow` and `channels` are its. */
  readonly manifest: Manifest;
}

const NO_MANIFEST: Manifest = { lineOf: () => 1 };

/** `own` is the release's commit, read by itself. */
export async function readStable(reader: CommitReader, pin: Pin, own: Snapshot, later: Snapshot[]): Promise<Stable> {
  const { manifest = NO_MANIFEST } = (later.find(({ origin }) => !origin.failure) ?? own).origin;
  if (later.length === 0) return { pin, snapshot: own, later, manifest };

  // A source's folder that is missing at the tip may only have been renamed.
  const hasLostSource = later.some(({ findings }) => findings.problems.some(({ id }) => id === "bad-source"));
  let isIncomplete = false;
  const alsoUnder = (path: string): Rules => {
    isIncomplete ||= later.some(({ access }) => (access.has(path) ? access.isUnreadable(path) : hasLostSource));
    return laterRulesAt(later, path);
  };
  const options = { previous: own, pinned: pin.sources, alsoUnder, allowFrom: manifest };
  const snapshot = await reader.readTree(own.origin.tree as CommitTree, options);
  // What a typo hides has not been withdrawn, and must not be taken off people's laptops.
  if (isIncomplete) Object.assign(snapshot.library, { isIncomplete });
  return { pin, snapshot, later, manifest };
}

/** A channel's files are under all that stable has over their paths. Every channel asks about the same paths. */
export const underStable: (stable: Stable) => ReadOptions = memoized((stable: Stable) => {
  const { pin, snapshot, later, manifest } = stable;
  const known = new Map<string, Rules>();
  const alsoUnder = (path: string): Rules => ensured(known, path, () => stableRulesAt(stable, path));
  return { previous: snapshot, pinned: pin.sources, alsoUnder, allowFrom: later.length > 0 ? manifest : undefined };
});

function stableRulesAt({ snapshot, later }: Stable, path: string): Rules {
  // That the tip lacks a file which the branch has added is no deletion.
  const isAdded = !snapshot.access.has(path);
  const tips = isAdded ? later.flatMap(({ access }) => access.rulesAt(path)) : laterRulesAt(later, path);
  return snapshot.access.rulesAt(path).concat(tips);
}

function laterRulesAt(later: readonly Snapshot[], path: string): Rules {
  return later.flatMap(({ access }) => (access.has(path) ? access.rulesAt(path) : [NOBODY]));
}
