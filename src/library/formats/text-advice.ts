// What `checkPrompts` says of any text that a model will get: a header, a body or a partial.

import { firstInvisible } from "./invisible.js";
import { fencesOf, spanFinder } from "./markdown.js";
import type { Warn } from "./report.js";
import { lineAt, matchesOf } from "./text.js";

const CONFLICT_MARKER = /^(?:<{7}|>{7})(?: |$)/gm;

export function adviseOfText(text: string, firstLine: number, advise: Warn, file?: string): void {
  const fenceAt = spanFinder(fencesOf(text));
  const marker = matchesOf(text, CONFLICT_MARKER).find(({ index }) => !fenceAt(index));
  if (marker)
    advise("conflict-marker", firstLine + lineAt(text, marker.index) - 1, "a merge has left a conflict here", file);

  const hidden = firstInvisible(text);
  if (!hidden) return;
  const message = `${hidden.code} is invisible or reorders text, so the model may read what a reviewer does not see`;
  advise("invisible-character", firstLine + lineAt(text, hidden.index) - 1, message, file);
}
