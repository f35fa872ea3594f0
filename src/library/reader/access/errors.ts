// Gathers the mistakes that would open something by accident, and what each withholds until it is mended.

import { ensured } from "../../../framework/support/maps.js";
import { errorIn, FileError, type Problem } from "../../formats/report.js";
import { isInside, pathFrom } from "../../trees/paths.js";
import type { LibraryOptions } from "../options.js";
import { hasName } from "../source/filter.js";
import type { Scan } from "../source/scan.js";
import { findMissingEntries, type MissingEntry } from "./header-errors.js";
import type { LibraryAccess } from "./library-access.js";
import { type AccessSettings, findSourceErrors, findUnmatched } from "./source-errors.js";

interface AccessErrors {
  problems: Problem[];
  /** Real paths, by what stands in front of their tree's paths in a report. */
  withheld: Map<string, Set<string>>;
  missingEntries: MissingEntry[];
}

export function findAccessErrors(scans: readonly Scan[], access: LibraryAccess, setting: AccessSettings): AccessErrors {
  const inOptions = scans.length > 0 ? findUnmatchedOptions(scans, access, setting.whole) : [];
  const errors: AccessErrors = { problems: [...inOptions], withheld: new Map(), missingEntries: [] };
  for (const scan of scans) {
    const { source } = scan;
    const withheld = ensured(errors.withheld, source.top, () => new Set<string>());
    // The options of `loadPrompts` are about every source.
    if (inOptions.length > 0) withheld.add(source.real);
    const missing = findMissingEntries(scan, access.of(source), setting.whole);
    errors.missingEntries.push(...missing);
    for (const { problem, withholds } of [...findSourceErrors(scan, access.of(source), setting), ...missing]) {
      errors.problems.push(problem);
      withheld.add(withholds);
    }
  }
  return errors;
}

function findUnmatchedOptions(scans: readonly Scan[], access: LibraryAccess, whole: LibraryOptions): Problem[] {
  const isThere = (path: string): boolean =>
    !path.startsWith("[") &&
    (access.has(path) ||
      scans.some(({ source, scope }) => isInside(path, source.path) && scope.has(pathFrom(source.path, path))));
  const hasItem = (entry: string): boolean =>
    scans.some((scan) => scan.items.some((item) => hasName(entry, scan, item, true)));
  return findUnmatched(whole, isThere, hasItem, "the folder that is loaded").map(({ why }) =>
    errorIn(".", new FileError("unmatched-entry", `nothing is served, since ${why}`)),
  );
}
