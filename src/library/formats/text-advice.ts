// The checks on any text that a model will get: a header, a body or a partial.

import { firstInvisible } from "./invisible.js";
import { findFences, spanFinder } from "./markdown.js";
import { FileError, type Warn } from "./report.js";
import { allMatches, lineAt } from "./text.js";

const CONFLICT_MARKER = /^(?:<{7}|>{7})(?: |$)/gm;

export function refuseConflict(text: string): void {
  if (!text.includes("<<<<<<<") && !text.includes(">>>>>>>")) return;
  const fenceAt = spanFinder(findFences(text));
  const marker = allMatches(text, CONFLICT_MARKER).find(({ index }) => !fenceAt(index));
  if (!marker) return;
  const message = "a merge has left a conflict here; resolve it or, if it is an example, put it in a code fence";
  throw new FileError("conflict-marker", message, lineAt(text, marker.index));
}

export function adviseOfText(text: string, firstLine: number, advise: Warn, file?: string): void {
  const hidden = firstInvisible(text);
  if (!hidden) return;
  const message = `${hidden.code} is invisible or reorders text, so the model may read what a reviewer does not see`;
  advise("invisible-character", firstLine + lineAt(text, hidden.index) - 1, message, file);
}
