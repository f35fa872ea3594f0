// What `check` says of a whole source.

import { lazy } from "../../formats/support.js";
import { withAncestors } from "../../trees/paths.js";
import { MANIFEST } from "../manifest/manifest.js";
import { matchesPath } from "../manifest/patterns.js";
import type { BuiltSource } from "./build.js";
import { matchesItem } from "./filter.js";
import { warnOfMissingFiles } from "./named-files.js";
import type { Scan } from "./scan.js";

export function adviseOfSource(scan: Scan, built: BuiltSource, isWithheld: boolean): void {
  const { scope, source, items } = scan;
  for (const { id, candidate, served } of items) {
    if (served.item && built.kept.get(id)?.built) warnOfMissingFiles(scope, candidate, served.item);
  }

  // Under `exclude` and `restrict`, an entry with no `*` that matches nothing is an error already.
  const { include = [], exclude = [], restrict = {} } = source.spec;
  const patterns = [...exclude, ...Object.keys(restrict)].filter((entry) => entry.includes("*"));
  const paths = lazy(() => pathsIn(scan));
  for (const entry of [...include, ...patterns]) {
    const isByName = !Object.hasOwn(restrict, entry) && items.some((item) => matchesItem(entry, scan, item, false));
    if (isByName || paths().some((path) => matchesPath(entry, path))) continue;
    const filter = include.includes(entry) ? "include" : "exclude";
    const key = Object.hasOwn(restrict, entry) ? "restrict" : filter;
    const message = `in ${MANIFEST}, '${entry}' under '${key}' matches nothing in the source '${source.name}'`;
    scope.report("warning", "unused-pattern", ".", message);
  }

  const count = built.prompts.length + built.components.length + built.plugins.length;
  if (count > 0 || isWithheld || scope.problems.some(({ severity }) => severity === "error")) return;
  const where = scope.layout.kind === "whole" ? "this folder" : `this ${scope.layout.kind}'s prompt folders`;
  const message = `there are no prompts in ${where}; give the folder that holds them, or name it in ${MANIFEST}`;
  scope.report("warning", "no-prompts", ".", message);
}

/** The paths of all the files that the reading has met, and of their folders. */
function pathsIn({ scope, items, plugins }: Scan): string[] {
  const files = [
    ...items.flatMap(({ candidate, used }) => [candidate.file, ...used]).map(({ path }) => path),
    ...[...plugins.values()].flat().map(([, { path }]) => path),
    ...scope.skipped.map(({ file }) => file),
  ];
  return [...withAncestors(files)];
}
