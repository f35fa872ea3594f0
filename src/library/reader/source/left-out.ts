import { mayBePrompt } from "../folder/documents.js";
import type { FolderEntry } from "../folder/folder.js";
import { whyClosed } from "../folder/scope.js";
import { MANIFEST } from "../manifest/manifest.js";
import type { Scan } from "./scan.js";

const DEEPEST_SEARCH = 3;
const MOST_NAMED = 5;

/** Warns of what may be prompts outside a project's prompt folders. */
export function warnOfLeftOut({ scope, discovery: { leftOut }, items: scanned }: Scan): void {
  if (leftOut.length === 0) return;
  const used = new Set(
    scanned.flatMap(({ candidate, attached }) => [candidate.file, ...attached].map(({ real }) => real)),
  );
  const hasPrompts = (item: FolderEntry, depth: number): boolean => {
    try {
      if (whyClosed(item) || item.name === "_partials") return false;
      if (scope.isInInnerSource(item) || scope.isIgnored(item, scope.folder.root)) return false;
      if (item.kind === "file") return mayBePrompt(item) && !used.has(item.real);
      return depth > 0 && [...scope.folder.list(item).values()].some((child) => hasPrompts(child, depth - 1));
    } catch {
      return false;
    }
  };
  for (const { layout, top, items } of leftOut) {
    const paths = items.filter((item) => hasPrompts(item, DEEPEST_SEARCH)).map(({ path }) => path);
    if (paths.length === 0) continue;
    const named = paths.slice(0, MOST_NAMED).join(", ") + (paths.length > MOST_NAMED ? " and more" : "");
    const what = layout.code ? `a code project (it has ${layout.code})` : "a project (it has a host's folder)";
    const message =
      `this is ${what}, so only its prompt folders are read, and not ${named}. To serve prompts from there, ` +
      `give that folder itself, name it as a source in ${MANIFEST}, or move them to 'prompts'`;
    scope.report("warning", "left-out", top.path || ".", message);
  }
}
