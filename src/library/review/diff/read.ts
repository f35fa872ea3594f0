import { describeProblem } from "../../formats/report.js";
import { saysWhomItIsFor } from "../../reader/access/source-errors.js";
import { type ReadOptions, readLibrary } from "../../reader/library.js";
import type { SourceSpec } from "../../reader/manifest/manifest.js";
import { readTarget } from "../../reader/read-target.js";
import type { Snapshot } from "../../reader/snapshot.js";
import { shareBlob } from "../../trees/git/blobs.js";
import { checkoutAt } from "../../trees/git/checkout.js";
import type { MirrorOptions } from "../../trees/git/options.js";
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
  const head = new Side(whole(now, "now"), now.origin.manifest);
  // A file that has not changed is then neither fetched from git nor compiled again.
  for (const bytes of new Set(head.items.flatMap(({ files }) => files.map((file) => file.bytes)))) {
    shareBlob(bytes as Buffer, checkout.commit);
  }
  const written = whole(await readLibrary(past, { ...options, previous: now }), `at '${revision}'`);
  const upgrade = upgradeOptions(written);
  const then = upgrade ? await readLibrary(past, { ...options, ...upgrade, previous: written }) : written;
  // A folder with no manifest needs no `allow`, and a commit of it does. Here both stand for the folder.
  const isPlainFolder = !written.origin.manifest && !now.origin.manifest;
  return { base: new Side(then, written.origin.manifest, isPlainFolder), head, commit: checkout.commit };
}

/** With no manifest or a source out of reach, every item would seem added or lost, and no rule could be compared. */
function whole(snapshot: Snapshot, when: string): Snapshot {
  const unfetched = snapshot.findings.problems.find(({ id, severity }) => id === "fetch-failed" && severity === "error");
  const failure = snapshot.origin.failure ?? unfetched;
  if (failure) throw new Error(`The library cannot be read as it is ${when}: ${describeProblem(failure)}`);
  return snapshot;
}

/**
 * Cuecard 0.1 had neither `public` nor `restrict`, and served what lacks them now. Gives the options that read such a
 * library as it was served, or nothing for any other.
 */
function upgradeOptions({ origin: { manifest, missingEntries }, findings }: Snapshot): ReadOptions | undefined {
  const sources = Object.entries(manifest?.sources ?? {});
  const isUpgraded = manifest?.people || sources.some(([, spec]) => spec.public !== undefined || spec.restrict);
  if (isUpgraded || !findings.problems.some(({ id }) => id === "missing-rule" || id === "needs-restrict")) return;

  const restrict = (name?: string): SourceSpec["restrict"] =>
    Object.fromEntries(missingEntries.filter(({ source }) => !name || source === name).map(({ path, rule }) => [path, rule]));
  if (!manifest) return { public: true, restrict: restrict() };
  const upgraded = sources.map(([name, spec]) => [name, { ...spec, public: !saysWhomItIsFor(spec), restrict: restrict(name) }]);
  const ownFolder = { all: { path: ".", prefix: false, public: true, restrict: restrict() } };
  return { manifest: { ...manifest, sources: manifest.sources ? Object.fromEntries(upgraded) : ownFolder } };
}
