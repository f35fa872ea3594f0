// A channel is stable, plus the files that its branch has changed.

import type { Library } from "../../framework/sources/library.js";
import { messageOf } from "../../framework/support/errors.js";
import type { Problem } from "../formats/report.js";
import type { Snapshot } from "../reader/snapshot.js";
import type { CommitTree } from "../trees/git/commit.js";
import type { Mirror } from "../trees/git/mirror.js";
import { type Branch, compareBranch } from "./branch.js";
import type { Finder } from "./finder.js";

export interface Ingredients {
  readonly stable: Snapshot;
  /** The newest commits of the stable ref, and of the channel's. */
  readonly stableTip: string;
  readonly tip: string;
}

export interface ChannelReading extends Ingredients {
  readonly branch?: Branch;
  /** Absent while the channel's callers get the stable release. */
  readonly library?: Library;
  /** For the next reading to share with. */
  readonly snapshot?: Snapshot;
  /** The errors that keep the changes from being served. */
  readonly problems?: Problem[];
  /** Why they could not be read. It is tried again at the next poll. */
  readonly fault?: string;
}

/** Never rejects. */
export async function readChannel(
  mirror: Mirror,
  finder: Finder,
  ingredients: Ingredients,
  before?: ChannelReading,
): Promise<ChannelReading> {
  const { stable, stableTip, tip } = ingredients;
  try {
    const branch = await compareBranch(mirror, stableTip, tip);
    if (branch.changes.size === 0) return { ...ingredients, branch };
    const tree = (stable.origin.tree as CommitTree).with(branch.changes);
    const snapshot = await finder.read(tree, { previous: before?.snapshot ?? stable, others: [stable] });
    const problems = finder.judge(tip, snapshot);
    if (problems.length > 0) return { ...ingredients, branch, problems };
    return { ...ingredients, branch, snapshot, library: { ...snapshot.library, commit: tip } };
  } catch (error) {
    return { ...ingredients, fault: messageOf(error) };
  }
}
