import { tagsOf } from "../call/item.js";
import type { Listing } from "../mcp/types.js";

interface Entry<Found> {
  found: Found;
  /** Each between two line ends. */
  names: string;
  /** All that is searched, the names too. */
  text: string;
}

/** `more` is what else it can be found by, such as its file's path. */
export function entryFor<Found>(found: Found, listing: Listing, more = ""): Entry<Found> {
  const { name, title = "", uri = "", uriTemplate = "", description = "" } = listing;
  const names = fold(`\n${name}\n${title}\n${uri}${uriTemplate}\n`);
  return { found, names, text: names + fold([...tagsOf(listing), more, description].join("\n")) };
}

/** Those that hold every word: by how closely their names match, and then the rest. */
export function search<Found>(entries: Entry<Found>[], query: string): Found[] {
  // People type a prompt as /review, and a tag as #support.
  const phrase = fold(query.replace(/(?<=^|\s)[/#]/g, "")).trim();
  const words = phrase.split(" ").filter(Boolean);
  if (words.length === 0) return entries.map(({ found }) => found);
  // The last is for a name with its source's prefix, or its folder, in front.
  const closeness = [`\n${phrase}\n`, `\n${phrase} `, `\n${phrase}`, ` ${phrase}\n`, phrase];
  const ranks: Found[][] = [...closeness, "every word", "elsewhere"].map(() => []);
  for (const { found, names, text } of entries) {
    if (!words.every((word) => text.includes(word))) continue;
    const close = closeness.findIndex((form) => names.includes(form));
    ranks.at(close >= 0 ? close : words.every((word) => names.includes(word)) ? -2 : -1)?.push(found);
  }
  return ranks.flat();
}

const UNACCENTED: Record<string, string> = { ø: "o", ł: "l", đ: "d", ı: "i", ß: "ss", æ: "ae", œ: "oe" };

/** Libraries join words in every way, and nobody remembers which, or where the accents were. */
function fold(text: string): string {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036føłđıßæœ]/g, (letter) => UNACCENTED[letter] ?? "")
    .replace(/[-_.: ]+/g, " ");
}
