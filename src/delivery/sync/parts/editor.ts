/** Something of sync's in a file of the user's. */
export interface KeyedValue {
  /** The way to a setting. In Markdown, the name of a section. */
  key: string[];
  value: unknown;
  /** `key` leads to a list, and the value is one of its elements. */
  isElement?: true;
}

/**
 * What was there before sync wrote into it, by the JSON of its key: the text of an object or list that was empty, or
 * null for one that sync has made. The key `[]` is the file's top.
 */
export type Originals = Record<string, string | null>;

/** Edits one format. Whatever `add` does, `remove` undoes to the byte, in any order. Each throws `Unfit`. */
export interface Editor {
  read(text: string, key: string[]): unknown;
  /** A value that is there is replaced, unless its part is an element. */
  add(text: string, parts: KeyedValue[], originals: Originals): string;
  /** The parts are there, with the values that `read` gave. */
  remove(text: string, parts: KeyedValue[], originals: Originals): string;
}

/** Why a file is left alone, as a clause. */
export class Unfit extends Error {}

/** Equal for equal values, also after a host has saved its settings in another order. */
export function canonicalJson(value: unknown): string {
  const sortKeys = (_: string, each: unknown): unknown => {
    if (typeof each !== "object" || each === null || Array.isArray(each)) return each;
    return Object.fromEntries(Object.entries(each).sort(([a], [b]) => (a < b ? -1 : 1)));
  };
  return JSON.stringify(value, sortKeys);
}
