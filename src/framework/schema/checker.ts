// One interface over the ways to describe a value: a Standard Schema, plain JSON Schema, or a list of arguments.

import type { StandardSchemaV1 } from "@standard-schema/spec";
import { andThen, type MaybePromise } from "../support/maybe-promise.js";
import { valueAtFault } from "./faults.js";
import type { JsonSchema } from "./json-schema.js";
import { plainSchemaCheck } from "./plain-schema.js";
import { MOST_VALUES } from "./size.js";
import { compileStandardSchema } from "./standard-schema.js";

export type Verdict = StandardSchemaV1.Result<unknown>;

export interface Checker {
  readonly jsonSchema: JsonSchema;
  /** The most values that it can be trusted to check in good time. */
  readonly mostValues: number;
  /** With `isLarge`, it may stop at the first fault. */
  check(value: unknown, isLarge?: boolean): MaybePromise<Verdict>;
}

/** The JSON Schema library compares every item with every other. */
const MOST_VALUES_IF_UNIQUE = 5000;

export function isStandardSchema(schema: object): schema is StandardSchemaV1 {
  return "~standard" in schema;
}

/** Throws for a schema that cannot work. An output's checker judges a value as the client will get it: as JSON. */
export function schemaChecker(schema: object, side: "input" | "output" = "input"): Checker {
  if (isStandardSchema(schema)) {
    const { jsonSchema, check } = compileStandardSchema(schema, side);
    return {
      jsonSchema,
      mostValues: MOST_VALUES,
      check: side === "input" ? check : (value) => checkAsJson(value, check),
    };
  }
  const check = plainSchemaCheck(schema as JsonSchema);
  return {
    jsonSchema: schema as JsonSchema,
    mostValues: JSON.stringify(schema).includes('"uniqueItems":true') ? MOST_VALUES_IF_UNIQUE : MOST_VALUES,
    check: side === "input" ? check : (value) => check(throughJson(value)),
  };
}

/**
 * A library's schema may take what JSON does not have, such as a `Date`, or a class that it transforms. So a value that
 * fails as JSON is tried as it is, unless the fault is in a part that JSON loses: `NaN`, `undefined` or a hidden field.
 */
function checkAsJson(value: unknown, check: Checker["check"]): MaybePromise<Verdict> {
  const json = throughJson(value);
  const isKept = (issue: StandardSchemaV1.Issue): boolean => (valueAtFault(issue, json) ?? null) !== null;
  return andThen(check(json), (verdict) => (verdict.issues?.every(isKept) ? check(value) : verdict));
}

function throughJson(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value));
}
