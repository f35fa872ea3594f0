// Hosts send every prompt argument as a string. This turns one into the type that its schema declares.

import { isObject } from "../protocol/guards.js";
import { parseJson } from "../protocol/json.js";
import { booleanOf } from "../support/text.js";
import { alternatives, itemsOf, type JsonSchema } from "./json-schema.js";
import { TAKES_TEXT } from "./keywords.js";

export const UNDECODABLE = Symbol("undecodable");

export interface Decoder {
  /** The value that the text stands for, or `UNDECODABLE`. */
  decode(text: string): unknown;
  /** Completes "must be …". */
  readonly expected: string;
}

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

const MAX_NESTING = 128;
const MOST_CHOICES_NAMED = 30;

const asText: Decoder = { decode: (text) => text, expected: "a string" };

const asBoolean: Decoder = { decode: (text) => booleanOf(text.trim()) ?? UNDECODABLE, expected: "true or false" };

const asNull: Decoder = { decode: (text) => (text.trim() === "null" ? null : UNDECODABLE), expected: "null" };

const asObject: Decoder = { decode: (text) => readJson(text, isObject), expected: "a JSON object" };

function asNumber(accepts: (value: number) => boolean, expected: string): Decoder {
  const decode = (text: string): unknown => (DECIMAL.test(text.trim()) && accepts(+text) ? +text : UNDECODABLE);
  return { decode, expected };
}

function asChoice(members: readonly unknown[]): Decoder {
  const exact = new Map(members.map((member) => [String(member), member]));
  const folded = new Map<string, unknown>();
  for (const [text, member] of exact) folded.set(fold(text), folded.has(fold(text)) ? UNDECODABLE : member);
  const named = [...exact.keys()].slice(0, MOST_CHOICES_NAMED).join(", ");
  return {
    decode: (text) => (exact.has(text) ? exact.get(text) : (folded.get(fold(text)) ?? UNDECODABLE)),
    expected: `one of: ${named}${exact.size > MOST_CHOICES_NAMED ? ", …" : ""}`,
  };
}

function asArray(schema: JsonSchema, root: JsonSchema): Decoder {
  const item = plainDecoder(itemsOf(schema), root);
  const leading = schema.prefixItems?.map((prefix) => plainDecoder(prefix, root)) ?? [];
  const decode = (text: string): unknown => {
    const list = text.trim();
    if (list.startsWith("[")) return readJson(list, Array.isArray);
    const parts = list.split(",").map((part) => part.trim());
    const values = parts.filter(Boolean).map((part, index) => (leading[index] ?? item).decode(part));
    return values.includes(UNDECODABLE) ? UNDECODABLE : values;
  };
  const each = item === asText || !item.expected ? "" : `, each value ${item.expected}`;
  return { decode, expected: `a JSON array or a comma-separated list${each}` };
}

export function decoderFor(schema: JsonSchema, root: JsonSchema): Decoder {
  return decoderOf(alternatives(schema, root), root);
}

/** For the values of a comma-separated list, which cannot hold lists or objects. */
export function plainDecoder(schema: JsonSchema, root: JsonSchema): Decoder {
  const plain = alternatives(schema, root).filter(({ type }) => type !== "array" && type !== "object");
  return decoderOf(plain, root);
}

/** Leaves the text as it is for a schema that decodes it itself, or that has a fallback for what is not valid. */
function decoderOf(branches: JsonSchema[], root: JsonSchema): Decoder {
  const decoder = unionDecoder(branches, root);
  const takesText = branches.find((branch) => branch[TAKES_TEXT])?.[TAKES_TEXT];
  if (!takesText) return decoder;
  const decode = (text: string): unknown => {
    const value = takesText === "always" ? text : decoder.decode(text);
    return value === UNDECODABLE ? text : value;
  };
  return { decode, expected: decoder.expected };
}

function unionDecoder(branches: JsonSchema[], root: JsonSchema): Decoder {
  const open = branches.filter((branch) => !branch.enum);
  if (open.some(({ type }) => type === "string" || type === undefined)) return asText;

  const has = (type: string): boolean => open.some((branch) => branch.type === type);
  const members = branches.flatMap((branch) => branch.enum ?? []);
  const array = open.find(({ type }) => type === "array");
  // From the narrowest reading to the widest: nearly any text is a list of one.
  const decoders = [
    members.length > 0 && asChoice(members),
    has("integer") && asNumber(Number.isSafeInteger, "an integer"),
    has("number") && asNumber(Number.isFinite, "a number"),
    has("boolean") && asBoolean,
    has("null") && asNull,
    has("object") && asObject,
    array && asArray(array, root),
  ].filter((decoder) => typeof decoder === "object");

  if (decoders.length === 1) return decoders[0] as Decoder;

  const decode = (text: string): unknown => {
    for (const decoder of decoders) {
      const value = decoder.decode(text);
      if (value !== UNDECODABLE) return value;
    }
    return UNDECODABLE;
  };
  return { decode, expected: decoders.map(({ expected }) => expected).join(" or ") };
}

function fold(text: string): string {
  return text.trim().toLowerCase();
}

function readJson(text: string, accepts: (value: unknown) => boolean): unknown {
  try {
    const value = parseJson(text, MAX_NESTING);
    return accepts(value) ? value : UNDECODABLE;
  } catch {
    return UNDECODABLE;
  }
}
