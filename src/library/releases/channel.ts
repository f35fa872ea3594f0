// A channel is stable, plus the files that its branch has changed.

import type { Library } from "../../framework/sources/library.js";
import { messageOf } from "../../framework/support/errors.js";
import type { Problem } from "../formats/report.js";
import { LibraryAccess } from "../reader/access/library-access.js";
import type { ReadOptions } from "../reader/library.js";
import type { SharedBuilds } from "../reader/snapshot.js";
import { nameSources } from "../reader/sources.js";
import type { CommitTree } from "../trees/git/commit.js";
import { type Branch, compareBranch } from "./branch.js";
import { type CommitReader, findErrors } from "./commit-reader.js";
import { newestIn } from "./record.js";
import { type Stable, underStable } from "./stable.js";

export interface ChannelReading {
  readonly stable: Stable;
  /** The newest commit of its branch. */
  readonly tip: string;
  readonly branch?: Branch;
  /** Absent while the channel's callers get the stable release. */
  readonly library?: Library;
  /** For the next reading of this channel. */
  readonly shared?: SharedBuilds;
  /** The errors that keep the changes from being served. */
  readonly problems?: Problem[];
  /** Why they could not be read. It is tried again at the next poll. */
  readonly fault?: string;
}

/** Never rejects. */
export async function readChannel(
  reader: CommitReader,
  stable: Stable,
  tip: string,
  before: ChannelReading | undefined,
): Promise<ChannelReading> {
  const { snapshot: base, pin } = stable;
  try {
    const branch = await compareBranch(reader.mirror, newestIn(pin), tip, base.origin.manifest);
    const { changes, refs } = branch;
    if (changes.size === 0 && Object.keys(refs).length === 0) return { stable, tip, branch };

    const tree = await reader.mirror.layOver(base.origin.tree as CommitTree, changes);
    const others = before?.shared ? [before.shared] : [];
    const snapshot = await reader.readTree(tree, { ...underBoth(stable, branch, tree), others, refs });
    const problems = findErrors(tip, snapshot);
    if (problems.length > 0) return { stable, tip, branch, problems };
    const library = { ...snapshot.library, commit: tip };
    return { stable, tip, branch, library, shared: snapshot.beyond(base) };
  } catch (error) {
    return { stable, tip, fault: messageOf(error) };
  }
}

/** A branch that adds a file together with its `restrict` entry has not offered it to the whole channel. */
function underBoth(stable: Stable, { manifest, changes }: Branch, tree: CommitTree): ReadOptions {
  const options = underStable(stable);
  if (!manifest) return options;
  const own = new LibraryAccess(tree, { named: nameSources(tree, manifest), open: [] }, [], {});
  return {
    ...options,
    alsoUnder: (path) => [...(options.alsoUnder?.(path) ?? []), ...(changes.has(path) ? own.rulesAt(path) : [])],
  };
}
