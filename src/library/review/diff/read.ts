import { describeProblem } from "../../formats/report.js";
import { readLibrary } from "../../reader/library.js";
import { readTarget } from "../../reader/read-target.js";
import { shareBlob } from "../../trees/git/blobs.js";
import { checkoutAt } from "../../trees/git/checkout.js";
import type { MirrorOptions } from "../../trees/git/options.js";
import { contentsOf, Side } from "./side.js";
import { withSurroundings } from "./surroundings.js";

/** The folder as it was at a revision, and as it is. Rejects if either cannot be known. */
export async function readSides(
  folder: string,
  revision: string,
  options: MirrorOptions,
): Promise<{ base: Side; head: Side }> {
  const checkout = await checkoutAt(folder, revision);
  const now = await readTarget(folder, options);
  const hasLinks = Object.values(now.snapshot.origin.manifest?.sources ?? {}).some(({ links }) => links);
  const past = hasLinks ? await withSurroundings(checkout, now.tree) : checkout;
  const head = whole(new Side(now.tree, now.snapshot), "now");
  // A file that has not changed is then neither fetched from git nor compiled again.
  for (const bytes of new Set(head.served.flatMap((served) => contentsOf(served)))) {
    shareBlob(bytes as Buffer, checkout.commit);
  }
  const then = await readLibrary(past, { ...options, previous: now.snapshot });
  return { base: whole(new Side(past, then), `at '${revision}'`), head };
}

/** With no manifest or a source out of reach, every prompt would seem added or lost, and no rule could be compared. */
function whole(side: Side, when: string): Side {
  const failure = side.snapshot.origin.failure ?? side.errors.find(({ id }) => id === "fetch-failed");
  if (failure) throw new Error(`The library cannot be read as it is ${when}: ${describeProblem(failure)}`);
  return side;
}
