import { spellOut } from "../../../framework/support/text.js";

// Control characters, and the marks that reorder text, but for tabs and line ends.
const UNSAFE = /(?![\t\n]|\r\n)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** Spells out whatever a terminal would obey instead of show. The notation is JSON's, so JSON stays valid. */
export function harmless(text: string): string {
  return spellOut(text, UNSAFE);
}

export function oneLine(text: string): string {
  return harmless(text.replace(/\s+/g, " ").trim());
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}
