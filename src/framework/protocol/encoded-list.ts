import type { JsonObject } from "./types.js";

/** A list result that middleware can read and change, and that stays encoded if it leaves the items alone. */
export interface ListDraft {
  readonly result: JsonObject;
  /** The encoded form of `answer`, if that is this draft with its items untouched. */
  repack(answer: unknown): EncodedList | undefined;
}

/** A list result whose items are already bytes, so that answering costs the same for any length. */
export class EncodedList {
  constructor(
    readonly field: string,
    /** The JSON array, and the two braces that close the result and the response. */
    readonly tail: Uint8Array,
    readonly extras: JsonObject,
  ) {}

  static encodeTail(items: readonly object[]): Uint8Array {
    return new TextEncoder().encode(`${JSON.stringify(items)}}}`);
  }

  draft(): ListDraft {
    const { field, tail } = this;
    let items: unknown;
    const result: JsonObject = {
      ...this.extras,
      get [field]() {
        items ??= JSON.parse(new TextDecoder().decode(tail.subarray(0, -2)));
        return items;
      },
      set [field](replacement: unknown) {
        items = replacement;
      },
    };
    const repack = (answer: unknown): EncodedList | undefined => {
      if (answer !== result || items !== undefined) return undefined;
      const extras: JsonObject = {};
      for (const key in result) if (key !== field) extras[key] = result[key];
      return new EncodedList(field, tail, extras);
    };
    return { result, repack };
  }
}
