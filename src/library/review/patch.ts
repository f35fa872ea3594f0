import { structuredPatch } from "diff";
import { endLine } from "../../framework/content/transcript.js";

const CONTEXT_LINES = 2;
/** The search takes the square of the changed lines in time. Past either bound, the text counts as replaced. */
const BOUNDS = { maxEditLength: 600, timeout: 500 };

/** Stands between two parts of a patch. */
export const GAP = "@@";

/** The lines that differ, each after `-` or `+`, with a few around them, each after a space. */
export function diffLines(before: string, after: string): string[] {
  if (before === after) return [];
  const [old, now] = [before && endLine(before), after && endLine(after)];
  if (old === now) return [`\\ a line end was ${after === now ? "added at" : "taken from"} the end`];
  const patch = old && now && structuredPatch("", "", old, now, "", "", { context: CONTEXT_LINES, ...BOUNDS });
  if (!patch) return [...marked("-", old), ...marked("+", now)];
  return patch.hunks.flatMap(({ lines }) => [GAP, ...lines]).slice(1);
}

/** Every line of a text, as a line of a patch. */
export function marked(mark: "-" | "+" | " ", text: string): string[] {
  const lines = text === "" ? [] : text.replace(/\n$/, "").split("\n");
  return lines.map((line) => mark + line);
}
