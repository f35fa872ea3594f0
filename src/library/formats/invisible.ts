// Characters that a model reads and a reviewer does not see.

/** Control characters, direction overrides, spaces of no width, fillers and tags. */
const NEVER_SEEN = /[^\P{Cc}\t\n\r\f]|[\u202a-\u202e\u2066-\u2069\u200b\u2060-\u2064\ufeff\u3164\u{e0000}-\u{e007f}]/u;
/** Joiners, direction marks and selectors have their uses in other scripts and in emoji, but not in ASCII or in runs. */
const OUT_OF_PLACE = /(?<![^\n -~])\p{Default_Ignorable_Code_Point}+(?![^\n -~])|\p{Variation_Selector}{2,}/u;
/** The flags of England, Scotland and Wales are made of tags. */
const FLAG = /\u{1f3f4}[\u{e0061}-\u{e007a}]{5}\u{e007f}/u;
const INVISIBLE = new RegExp(`(${FLAG.source})|${OUT_OF_PLACE.source}|${NEVER_SEEN.source}`, "gu");

/** Where the first one is, and its code, such as `U+200B`. */
export function firstInvisible(text: string): { index: number; code: string } | undefined {
  for (const { 0: found, 1: flag, index } of text.matchAll(INVISIBLE))
    if (!flag) return { index, code: codePoint(found) };
  return undefined;
}

/** Writes each one as its code, such as `<U+200B>`. */
export function revealed(text: string): string {
  return text.replace(INVISIBLE, (found, flag) => flag ?? [...found].map((each) => `<${codePoint(each)}>`).join(""));
}

function codePoint(character: string): string {
  return `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
}
