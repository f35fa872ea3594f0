import { describeProblem } from "../../formats/report.js";
import { readLibrary } from "../../reader/library.js";
import { readTarget } from "../../reader/read-target.js";
import type { Snapshot } from "../../reader/snapshot.js";
import { shareBlob } from "../../trees/git/blobs.js";
import { checkoutAt } from "../../trees/git/checkout.js";
import type { MirrorOptions } from "../../trees/git/options.js";
import { isWrittenForOldRules, readAsUpgraded } from "./old-library.js";
import { Side } from "./side.js";
import { withSurroundings } from "./surroundings.js";

/** The folder as it was at a revision, and as it is. Rejects if either cannot be known. */
export async function readSides(
  folder: string,
  revision: string,
  options: MirrorOptions,
): Promise<{ base: Side; head: Side; commit: string }> {
  const checkout = await checkoutAt(folder, revision);
  const { tree, snapshot: now } = await readTarget(folder, options);
  const hasLinks = Object.values(now.origin.manifest?.sources ?? {}).some(({ links }) => links);
  const past = hasLinks ? await withSurroundings(checkout, tree) : checkout;
  const head = new Side(requireWhole(now, "now"), now.origin.manifest);
  // A file that has not changed is then neither fetched from git nor compiled again.
  for (const bytes of new Set(head.items.flatMap(({ files }) => files.map((file) => file.bytes)))) {
    shareBlob(bytes as Buffer, checkout.commit);
  }
  const written = requireWhole(await readLibrary(past, { ...options, previous: now }), `at '${revision}'`);
  const then = isWrittenForOldRules(written) ? await readAsUpgraded(written, { ...options, previous: now }) : written;
  // A folder with no manifest needs no `allow`, and a commit of it does. Here both stand for the folder.
  const isPlainFolder = !written.origin.manifest && !now.origin.manifest;
  return { base: new Side(then, written.origin.manifest, isPlainFolder), head, commit: checkout.commit };
}

/** With no manifest or a source out of reach, every item would seem added or lost, and no rule could be compared. */
function requireWhole(snapshot: Snapshot, when: string): Snapshot {
  const unfetched = snapshot.findings.problems.find(
    ({ id, severity }) => id === "fetch-failed" && severity === "error",
  );
  const failure = snapshot.origin.failure ?? unfetched;
  if (failure) throw new Error(`The library cannot be read as it is ${when}: ${describeProblem(failure)}`);
  return snapshot;
}
