// The `args` form of a definition: a plain list, for those who use no schema library.

import type { StandardSchemaV1 } from "@standard-schema/spec";
import { isObject } from "../protocol/guards.js";
import type { JsonObject } from "../protocol/types.js";
import { refuseUnknownKeys } from "../support/keys.js";
import type { Checker, Verdict } from "./checker.js";
import type { AnySuggestions } from "./completable.js";
import type { JsonSchema } from "./json-schema.js";
import { MOST_VALUES } from "./size.js";

const TYPES = {
  string: { accepts: (value: unknown) => typeof value === "string", expected: "a string" },
  number: { accepts: Number.isFinite, expected: "a number" },
  integer: { accepts: Number.isSafeInteger, expected: "an integer" },
  boolean: { accepts: (value: unknown) => typeof value === "boolean", expected: "true or false" },
  array: { accepts: Array.isArray, expected: "an array" },
  object: { accepts: isObject, expected: "an object" },
};

export interface ArgumentSpec<Complete = AnySuggestions> {
  name: string;
  /** Default: `"string"`. */
  type?: keyof typeof TYPES;
  /** The only values allowed, or for an array its only items. They complete by themselves. */
  enum?: readonly (string | number | boolean)[];
  title?: string;
  description?: string;
  /** Default: false. */
  required?: boolean;
  default?: unknown;
  complete?: Complete;
}

const KEYS = ["name", "type", "enum", "title", "description", "required", "default", "complete"];
const SYNONYMS = { choices: "enum", options: "enum", suggestions: "complete", optional: "required" };

export function argumentListChecker(args: readonly ArgumentSpec[]): Checker {
  const properties: Record<string, JsonSchema> = Object.create(null);
  for (const arg of args) {
    if (!arg.name || typeof arg.name !== "string") throw new TypeError("every argument needs a name");
    if (arg.name in properties) throw new TypeError(`the argument '${arg.name}' is declared twice`);
    properties[arg.name] = propertyOf(arg);
  }
  const required = args.filter((arg) => arg.required && arg.default === undefined).map(({ name }) => name);

  const check = (input: unknown): Verdict => {
    const value: JsonObject = {};
    let issues: StandardSchemaV1.Issue[] | undefined;
    for (const arg of args) {
      const given = Object.hasOwn(input as JsonObject, arg.name) ? (input as JsonObject)[arg.name] : undefined;
      const chosen = given === undefined ? copyOf(arg.default) : given;
      const expected = chosen === undefined ? arg.required && "a value" : unmet(arg, chosen);
      if (expected) issues = [...(issues ?? []), { message: `expected ${expected}`, path: [arg.name] }];
      else if (chosen !== undefined || arg.name in value) value[arg.name] = chosen;
    }
    return issues ? { issues } : { value };
  };
  return { jsonSchema: { type: "object", properties: { ...properties }, required }, mostValues: MOST_VALUES, check };
}

function propertyOf(arg: ArgumentSpec): JsonSchema {
  try {
    refuseUnknownKeys(arg, KEYS, SYNONYMS);
  } catch (cause) {
    throw new TypeError(`in the argument '${arg.name}', ${(cause as Error).message}`);
  }
  if (arg.type !== undefined && !Object.hasOwn(TYPES, arg.type)) {
    throw new TypeError(`the type of '${arg.name}' must be one of: ${Object.keys(TYPES).join(", ")}`);
  }
  const expected = arg.default !== undefined && unmet(arg, arg.default);
  if (expected) throw new TypeError(`the default of '${arg.name}' must be ${expected}`);
  const described = { title: arg.title, description: arg.description, default: arg.default };
  const memberType = typeof (arg.enum?.[0] ?? "");
  if (arg.type === "array" && arg.enum) {
    return { type: "array", items: { type: memberType, enum: arg.enum }, ...described };
  }
  return { type: arg.type ?? memberType, enum: arg.enum, ...described };
}

/** What the argument expects, if the value is not that. */
function unmet(arg: ArgumentSpec, value: unknown): string | undefined {
  const choices = arg.enum;
  const isChoice = (each: unknown): boolean | undefined => choices?.includes(each as string);
  if (choices && arg.type === "array") {
    return Array.isArray(value) && value.every(isChoice) ? undefined : `a list of: ${choices.join(", ")}`;
  }
  if (choices) return isChoice(value) ? undefined : `one of: ${choices.join(", ")}`;
  const { accepts, expected } = TYPES[arg.type ?? "string"];
  return accepts(value) ? undefined : expected;
}

/** A handler that changes its default must not change the next caller's. */
function copyOf(value: unknown): unknown {
  return typeof value === "object" ? structuredClone(value) : value;
}
