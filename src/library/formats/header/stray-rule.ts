// A header below a title or a comment, or with the wrong dashes, is body text to a parser. So is a rule that has
// slipped out of its header. Their author meant the rule to hold, so the file is not served.

import { fencesOf, spanFinder } from "../markdown.js";
import { FileError } from "../report.js";
import { lineAt } from "../text.js";
import { ruleKeysIn } from "./rule-keys.js";

/** Few bodies have such a line, and the rest need no closer look. Its last character is the quickest to search for. */
const LIKELY = /[:=](?<=^[ \t]*(?:-{3,9}[ \t{]{0,9})?["']?[\w-]{0,9}(?:r[oel]{2}|pe?rm)[\w-]*["']?[ \t]*.)/im;
const OPENS_LINE = /^[ \t]*["'\w].*[:=]$/;
const DASHES = /^[ \t]*(?:-{2,}|\+{3}|\.{3}|[—–]-*)\s*$/;
/** A key, a continued value, a comment, a conflict marker or a blank line. */
const HEADER_LINE = /^(?:["']?[\w-]+["']?[ \t]*[:=]|[\s#\]}]|- |[<=>|]{7}|$)/;
/** As in `--- roles: [sre]`, where a line end has been lost. */
const DASHES_BEFORE_KEY = /^[ \t]*-{3,9}[ \t{]{0,9}(?=["']?\w[\w-]*["']?[ \t]*:)/gm;
const COMMENT = /<!--[\s\S]*?(?:-->|$)/g;
/** As a GitHub workflow has under `permissions:`. No rule takes a map. */
const MAP_BELOW = /^[^\n]*:[ \t]*\n[ \t]+[\w-]+:/;

export function refuseStrayRule(text: string, bodyLine: number, hasHeader: boolean): void {
  if (!LIKELY.test(text)) return;
  const body = text.replace(DASHES_BEFORE_KEY, (dashes) => " ".repeat(dashes.length));
  const fenceAt = spanFinder(fencesOf(body));
  const keys = ruleKeysIn(body).filter(({ 0: written, index }) => OPENS_LINE.test(written) && !fenceAt(index));
  if (keys.length === 0) return;
  const proseStart = firstProseStart(body);
  const blocks = dashedBlocks(body, hasHeader);
  const blockAt = spanFinder(blocks);
  for (const { 0: written, 1: key = "", index } of keys) {
    const opening = body.slice(index, index + 200);
    if (MAP_BELOW.test(opening)) continue;
    // "Roles: a writer and a critic" is how a prompt may well begin.
    const isProse = /^[A-Z][a-z]/.test(key) && !/^[ \t]*\[/.test(opening.slice(written.length));
    const block = blockAt(index);
    if (isProse ? block && !body.slice(index, block.end).includes("\n\n") : block || index < proseStart) {
      const message = "this access rule is outside the header, which must open the file, between two --- lines";
      throw new FileError("misplaced-rule", message, bodyLine + lineAt(body, index) - 1);
    }
  }
}

/** Where the first line begins that no header could hold. */
function firstProseStart(body: string): number {
  let start = 0;
  for (const line of body.replace(COMMENT, (comment) => " ".repeat(comment.length)).split("\n")) {
    if (!HEADER_LINE.test(line) && !DASHES.test(line)) break;
    start += line.length + 1;
  }
  return start;
}

/** What stands above each line of dashes: all of it, or below a real header only the lines that a header could hold. */
function dashedBlocks(body: string, hasHeader: boolean): { start: number; end: number }[] {
  const blocks: { start: number; end: number }[] = [];
  let [start, end] = [0, 0];
  for (const line of body.split("\n")) {
    const isDashes = DASHES.test(line);
    if (isDashes) blocks.push({ start, end });
    end += line.length + 1;
    if (isDashes || (hasHeader && !HEADER_LINE.test(line))) start = end;
  }
  return blocks;
}
