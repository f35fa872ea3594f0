// What Zod knows and its JSON Schema does not say. Zod is not imported: the program brings its own.

import type { StandardSchemaV1 } from "@standard-schema/spec";
import { isObject } from "../protocol/guards.js";
import { type AnySuggestions, registerSuggestions } from "./completable.js";
import type { JsonSchema } from "./json-schema.js";
import { NOT_JSON, SUGGESTIONS, TAKES_TEXT } from "./keywords.js";

/** Where the official SDK's `completable()` puts its callback. The SDK exports this key. */
const SDK_COMPLETABLE = Symbol.for("mcp.completable");

export interface ZodSchema extends StandardSchemaV1 {
  readonly def: ZodDefinition;
  readonly [SDK_COMPLETABLE]?: { complete: AnySuggestions };
  clone(def: object): ZodSchema;
  safeParseAsync(value: unknown, options: object): Promise<{ data?: unknown; error?: StandardSchemaV1.FailureResult }>;
}

interface ZodDefinition {
  readonly type: string;
  readonly coerce?: boolean;
  readonly in?: ZodSchema;
  readonly shape?: Record<string, ZodSchema>;
  readonly [member: string]: unknown;
}

const NOT_JSON_TYPES = ["date", "bigint", "set", "map", "symbol", "nan"];

export function isZod4(value: unknown): value is ZodSchema {
  return isObject(value) && "~standard" in value && "def" in value;
}

/** Adds Cuecard's keywords to the JSON Schema of one node. */
export function annotate(schema: ZodSchema, jsonSchema: JsonSchema, side: "input" | "output"): void {
  const { def, [SDK_COMPLETABLE]: completable } = schema;
  if (NOT_JSON_TYPES.includes(def.type) && (side === "output" || !def.coerce)) jsonSchema[NOT_JSON] = def.type;
  if (side === "output") return;
  if (completable) jsonSchema[SUGGESTIONS] = registerSuggestions(completable.complete, schema);
  // A pipe that starts with a function is a `z.preprocess()`, which does its own decoding.
  if (def.in?.def.type === "transform") jsonSchema[TAKES_TEXT] = "always";
  if (def.type === "catch") jsonSchema[TAKES_TEXT] ??= "fallback";
}

/** Throws for a part that comes from Zod 3, zod/mini or another library, on which Zod fails with no word of the cause. */
export function refuseForeignParts(part: unknown, path: string[] = [], seen = new Set<unknown>()): void {
  if (seen.has(part)) return;
  seen.add(part);
  if (isZod4(part) && "jsonSchema" in part["~standard"]) {
    const { shape = {}, ...members } = part.def;
    for (const [name, field] of Object.entries(shape)) refuseForeignParts(field, [...path, name], seen);
    for (const member of Object.values(members).flat()) refuseForeignParts(member, path, seen);
  } else if (part instanceof Object && "~standard" in part) {
    const { vendor } = (part as StandardSchemaV1)["~standard"];
    const library = isZod4(part) ? "zod/mini" : vendor.replace("zod", "Zod 3");
    throw new TypeError(
      `'${path.join(".")}' is a ${library} schema inside a Zod 4 one. Take all of it from "zod", version 4`,
    );
  }
}
