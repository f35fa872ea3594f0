// `include`, and the names in `exclude`. `access.ts` has the paths in `exclude`.

import { joinPath } from "../../trees/paths.js";
import { asPath, matchesName, matchesPath } from "../manifest/patterns.js";
import type { SourceOptions } from "../options.js";
import { aliasesFor, itemNames } from "./names.js";
import type { Scan, Scanned } from "./scan.js";

/** Whether an entry of a source's settings, or of the `whole` library's, has an item's name. */
export function hasName(entry: string, { source }: Scan, { candidate, served }: Scanned, isOfWhole: boolean): boolean {
  const names = [...itemNames(candidate), ...aliasesFor(candidate, served.item?.aliases ?? [])];
  const prefix = isOfWhole && (source.spec.prefix ?? source.name);
  return matchesName(entry, prefix ? [...names, ...names.map((name) => `${prefix}.${name}`)] : names);
}

export function isExcludedByName(scan: Scan, item: Scanned, whole: SourceOptions): boolean {
  const bySource = scan.source.spec.exclude?.some((entry) => hasName(entry, scan, item, false)) ?? false;
  const byWhole = whole.exclude?.some((entry) => hasName(entry, scan, item, true)) ?? false;
  return bySource || byWhole;
}

export function isIncluded(scan: Scan, item: Scanned, whole: SourceOptions): boolean {
  const bySource = scan.source.spec.include?.some((entry) => matchesItem(entry, scan, item, false)) ?? true;
  const byWhole = whole.include?.some((entry) => matchesItem(entry, scan, item, true)) ?? true;
  return bySource && byWhole;
}

/** By its name, its path, or the path of a folder that holds it. */
export function matchesItem(entry: string, scan: Scan, item: Scanned, isOfWhole: boolean): boolean {
  const path = joinPath(isOfWhole ? scan.source.path : "", item.candidate.file.path);
  return hasName(entry, scan, item, isOfWhole) || matchesPath(entry, path) || matchesPath(`${asPath(entry)}/*`, path);
}
