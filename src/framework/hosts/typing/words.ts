import { EMPTY } from "../../protocol/guards.js";
import type { JsonObject } from "../../protocol/types.js";
import type { Field } from "../../schema/field.js";

interface Filled {
  args: JsonObject;
  /** The words that no argument took. */
  leftOver: string[];
}

export const spaced = (words: string[]): string => words.join(" ");

/** Whether its value can be several words. */
export function takesPhrase({ branches }: Field): boolean {
  return branches.some(
    ({ type = "string", enum: choices }) => !choices && (type === "string" || type === "array" || type === "object"),
  );
}

/**
 * Gives the words to the arguments that `given` lacks, in order. The last of those takes all the rest, if it takes a
 * phrase. Before that, a word such as `limit=3` or `--limit=3` goes to the argument that it names.
 */
export function fillInOrder(
  fields: readonly Field[],
  words: readonly string[],
  join: (words: string[]) => string,
  given: JsonObject = EMPTY,
): Filled {
  const args: JsonObject = {};
  const open: Field[] = [];
  for (const field of fields) {
    if (Object.hasOwn(given, field.name)) args[field.name] = given[field.name];
    else open.push(field);
  }
  let next = 0;
  while (next < words.length && open.length > 0) {
    const first = next++;
    const word = words[first] as string;
    const named = fields.length > 1 ? fieldNamedIn(word, open) : undefined;
    const last = open[open.length - 1];
    const field = (named ? open.splice(open.indexOf(named), 1)[0] : open.shift()) as Field;
    if (field === last && takesPhrase(field)) {
      while (next < words.length && !fieldNamedIn(words[next] as string, open)) next++;
    }
    const value = named ? word.slice(word.indexOf("=") + 1) : word;
    const joinOwn = field.isList ? asList : join;
    args[field.name] = next - first > 1 ? joinOwn(words.slice(first, next).fill(value, 0, 1)) : value;
  }
  return { args, leftOver: words.slice(next) };
}

/** Each word is a value, unless commas or JSON say where the values end. */
function asList(words: string[]): string {
  const text = spaced(words);
  return /^\[|,/.test(text) ? text : words.join(",");
}

function fieldNamedIn(word: string, fields: readonly Field[]): Field | undefined {
  const end = fields.length > 0 ? word.indexOf("=") : -1;
  if (end < 0) return undefined;
  const name = word.slice(word.startsWith("--") ? 2 : 0, end);
  return fields.find((field) => field.name === name);
}
