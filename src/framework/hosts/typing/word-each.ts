// Claude Code gives each listed argument one word, or one quoted phrase, and drops the rest. So a last argument that
// takes a phrase is listed with numbered ones after it, one for each further word. The model also gets the line as it
// was typed, in <command-args>, which makes up for what cannot be sent.

import type { Field } from "../../schema/field.js";
import { memoized } from "../../support/memoized.js";
import { type Typing, unusedName } from "./typing.js";
import { fillInOrder, spaced, takesPhrase } from "./words.js";

const MOST_WORDS = 60;
const CUT_MARK = "[…]";
const JOINED = "(The user's text above may have lost line ends and quotes. It stands as typed in <command-args>.)";
const CUT = `(The user's text above is cut off at ${CUT_MARK}. Use the whole of it, which stands in <command-args>.)`;

export const wordEach: Typing = {
  list: (listed, fields) => [
    ...listed,
    ...listedNames(fields)
      .slice(fields.length)
      .map((name) => ({ name })),
  ],

  read(sent, fields) {
    const names = listedNames(fields);
    const words: string[] = [];
    for (const name of names) {
      const word = sent[name];
      if (typeof word !== "string") break;
      words.push(word);
    }
    const hasGap = fields.some(({ name }, index) => index >= words.length && Object.hasOwn(sent, name));
    if (hasGap) return { args: sent };

    // The last place only shows that there was more.
    const isCut = words.length === names.length && names.length > fields.length;
    if (isCut) words.push(CUT_MARK);
    const hadQuotes = words.some(hasSpace);
    const { args } = fillInOrder(fields, words, hadQuotes ? withQuotes : spaced);
    if (isCut) return { args, note: CUT };
    return words.length > fields.length || hadQuotes ? { args, note: JOINED } : { args };
  },
};

const hasSpace = (word: string): boolean => /[ \t\n]/.test(word);

const listedNames = memoized((fields: readonly Field[]): string[] => {
  const last = fields.at(-1);
  // A menu shows them as "input, word 2, 3, 4, …".
  const further = Array.from({ length: last && takesPhrase(last) ? MOST_WORDS : 0 }, (_, index) =>
    unusedName(index === 0 ? "word 2" : `${index + 2}`, fields),
  );
  return [...fields.map(({ name }) => name), ...further];
});

/** A word with a space in it was quoted, unless it still has a quote: the host leaves one that is never closed. */
function withQuotes(words: string[]): string {
  return words.map((word) => (hasSpace(word) && !/["']/.test(word) ? `"${word}"` : word)).join(" ");
}
