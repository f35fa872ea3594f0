import { closestMatch } from "leven";

const LONGEST_QUOTE = 200;

/** Cuts a caller's text to a size that an error or a log can carry. */
export function shorten(text: string): string {
  return text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text;
}

/**
 * The candidate that a mistyped name most likely meant, if any is near.
 *
 * @example closestName("reveiw", ["review", "explain"]) // "review"
 */
export function closestName(name: string, candidates: readonly string[]): string | undefined {
  const maxDistance = Math.min(3, Math.ceil(name.length / 3));
  const near = candidates.filter((candidate) => Math.abs(candidate.length - name.length) <= maxDistance);
  const folded = name.toLowerCase();
  return near.find((candidate) => candidate.toLowerCase() === folded) ?? closestMatch(name, near, { maxDistance });
}

/** A sentence to add to a message, with its leading space. It is empty if no candidate is near. */
export function didYouMean(name: string, candidates: readonly string[]): string {
  const meant = closestName(name, candidates);
  return meant ? ` Did you mean '${meant}'?` : "";
}

/** A value as hosts send and show it. */
export function asText(value: unknown): string {
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

/** What a word such as `yes` or `off` means, in any letter case. Nothing, if it is no such word. */
export function booleanOf(word: string): boolean | undefined {
  if (/^(?:true|yes|on|1)$/i.test(word)) return true;
  return /^(?:false|no|off|0)$/i.test(word) ? false : undefined;
}

/** Writes each character that `unsafe` matches as an escape of JSON's, such as `\u001b`. */
export function spellOut(text: string, unsafe: RegExp): string {
  return text.replace(unsafe, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Backticks to put around `text` in Markdown: at least `fewest`, and more than it holds in a row. */
export function backticksAround(text: string, fewest: number): string {
  let length = fewest;
  for (const [run] of text.matchAll(new RegExp(`\`{${fewest},}`, "g"))) length = Math.max(length, run.length + 1);
  return "`".repeat(length);
}
