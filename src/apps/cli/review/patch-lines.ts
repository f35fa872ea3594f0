import { diffWordsWithSpace } from "diff";
import { revealed } from "../../../library/formats/invisible.js";
import { GAP } from "../../../library/review/patch.js";
import { paint, type TextStyle } from "../terminal/output.js";
import { count, harmless } from "../terminal/text.js";

const MOST_LINES = 200;
const MOST_CHANGED_WORDS = 40;
const STYLES: Record<string, TextStyle> = { "-": "red", "+": "green" };

/** A patch for a terminal. The bar keeps a prompt's line from passing for ours, or for a command to a CI runner. */
export function patchLines(patch: readonly string[], indent: string): string[] {
  const lines = patch.slice(0, MOST_LINES).map((line) => harmless(revealed(line)));
  const painted = lines.map((line, index) => {
    if (line === GAP) return paint("dim", "  …");
    const [mark, text] = [line.slice(0, 1), line.slice(1)];
    const style = STYLES[mark];
    return style ? paint(style, `${mark} ${withChangesMarked(text, findTwin(lines, index))}`) : `${mark} ${text}`;
  });
  const left = patch.length - lines.length;
  if (left > 0) painted.push(paint("dim", `  … and ${count(left, "more line")}`));
  return painted.map((line) => `${indent}${paint("dim", "│")} ${line}`.trimEnd());
}

/** The other version of a line, if that line alone was replaced. */
function findTwin(lines: string[], index: number): string | undefined {
  const start = lines[index]?.startsWith("-") ? index : index - 1;
  const marks = [-1, 0, 1, 2].map((offset) => lines[start + offset]?.[0] ?? " ").join("");
  return /^[^-]-\+[^+]$/.test(marks) ? lines[start === index ? index + 1 : start]?.slice(1) : undefined;
}

/** A prompt's line is often a whole paragraph, in which one changed word is hard to find. */
function withChangesMarked(text: string, twin: string | undefined): string {
  const parts = twin && diffWordsWithSpace(twin, text, { maxEditLength: MOST_CHANGED_WORDS });
  if (!parts) return text;
  return parts.map(({ value, added, removed }) => (added ? paint("inverse", value) : removed ? "" : value)).join("");
}
