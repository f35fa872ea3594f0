// Names and schemas in the forms that every model API takes. One that an API refuses fails the whole request.

import type { JsonObject } from "../protocol/types.js";
import { type JsonSchema, objectOf } from "../schema/json-schema.js";
import { shortHash } from "../support/hashes.js";

/** The APIs take 64 characters, and hosts put such as `mcp__SERVER__` in front. */
export const LONGEST_TOOL_NAME = 48;
/** A name that has to change anyway leaves more room. */
const LONGEST_NEW_NAME = 40;
const ARGUMENT_NAME = /^[\w.-]{1,64}$/;
/** Not allowed at the top of a tool's schema. */
const COMBINERS = ["anyOf", "oneOf", "allOf", "not", "enum", "$ref"];

/** `name` in letters, digits, `_` and `-`. Punctuation becomes `_`. If more is lost, the result is `uniqueName`'s. */
export function portableName(name: string): string {
  return /^[ -~]+$/.test(name) && name.length <= LONGEST_TOOL_NAME ? name.replace(/[^\w-]/g, "_") : uniqueName(name);
}

/** What is portable of `name`, and a hash of it. It depends on no other name, so it lasts. */
export function uniqueName(name: string): string {
  const hash = shortHash(name).toString(16).padStart(8, "0");
  const unaccented = name.normalize("NFKD").replace(/\p{M}/gu, "");
  const readable = unaccented.match(/[\w-]+/g)?.join("_") ?? "x";
  return `${readable.slice(0, LONGEST_NEW_NAME - hash.length - 1)}_${hash}`;
}

interface PortableSchema {
  schema: JsonSchema;
  /** The arguments of a call, under the names that the original has. */
  restore(args: JsonObject): JsonObject;
}

/** One object at the top, with portable names. It may allow more than the original, which still checks each call. */
export function portableSchema(original: JsonSchema): PortableSchema {
  const object = (COMBINERS.some((keyword) => keyword in original) && objectOf(original)) || original;
  const { properties = {}, required } = object;
  const odd = Object.keys(properties).filter((name) => !ARGUMENT_NAME.test(name));
  if (object === original && odd.length === 0) return { schema: original, restore: (args) => args };

  const renamed = new Map(odd.map((name) => [name, uniqueName(name)]));
  const originals = new Map(odd.map((name) => [uniqueName(name), name]));
  const shown = Object.entries(properties).map(([name, schema]) => {
    const portable = renamed.get(name);
    // The model still needs the name, for what it means.
    const description = [name, schema.description].filter(Boolean).join(": ");
    return portable ? [portable, { ...schema, description }] : [name, schema];
  });
  return {
    schema: {
      ...Object.fromEntries(Object.entries(object).filter(([keyword]) => !COMBINERS.includes(keyword))),
      properties: Object.fromEntries(shown),
      required: required?.map((name) => renamed.get(name) ?? name),
    },
    restore: (args) =>
      Object.fromEntries(Object.entries(args).map(([name, value]) => [originals.get(name) ?? name, value])),
  };
}
