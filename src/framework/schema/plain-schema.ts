// JSON Schema that a program gives as a plain object.

import type { SchemaDraft, Validator } from "@cfworker/json-schema";
import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { JsonObject } from "../protocol/types.js";
import { andThen, type MaybePromise } from "../support/maybe-promise.js";
import { type JsonSchema, lookUp, stepsOf, subschemasOf } from "./json-schema.js";

const DRAFTS = new Map([
  ["json-schema.org/draft/2020-12/schema", "2020-12"],
  ["json-schema.org/draft/2019-09/schema", "2019-09"],
  ["json-schema.org/draft-07/schema", "7"],
] as const);

/** Throws now for what would fail every call. The library is loaded at the first check. */
export function plainSchemaCheck(
  schema: JsonSchema,
): (value: unknown) => MaybePromise<StandardSchemaV1.Result<unknown>> {
  const draft = draftOf(schema);
  refuseUnusable(schema);

  let validator: Validator | undefined;
  const load = async (): Promise<Validator> => {
    const { Validator } = await import("@cfworker/json-schema");
    // The library writes into the schema that it is given.
    const copy = structuredClone(schema);
    // JSON Schema has no format "url", and the library's own takes only public web addresses.
    for (const node of nodesOf(copy)) if (node.format === "url") node.format = "iri";
    validator ??= new Validator(copy as JsonObject, draft);
    return validator;
  };

  return (value) =>
    andThen(validator ?? load(), (loaded) => {
      const { valid, errors } = loaded.validate(value);
      if (valid) return { value };
      const missing = schema.required?.filter((name) => !Object.hasOwn(Object(value), name)) ?? [];
      if (missing.length > 0) return { issues: missing.map((name) => ({ message: "Required", path: [name] })) };
      // Errors run from the outside in, and a `false` schema's says nothing of the cause.
      const fault = errors.findLast(({ keyword }) => keyword !== "false");
      return { issues: [{ message: fault?.error ?? "Not allowed", path: stepsOf(fault?.instanceLocation ?? "#") }] };
    });
}

function draftOf({ $schema: dialect }: JsonSchema): SchemaDraft {
  const draft = dialect ? [...DRAFTS].find(([address]) => String(dialect).includes(address))?.[1] : "2020-12";
  if (draft) return draft;
  throw new TypeError(`the JSON Schema dialect ${dialect} is not supported. Use 2020-12, 2019-09 or draft-07`);
}

function nodesOf(schema: JsonSchema): JsonSchema[] {
  const nodes = new Set([schema]);
  for (const node of nodes) {
    if (Object.values(node).some((value) => value instanceof Object && "~standard" in value) || "~standard" in node) {
      throw new TypeError("the schema must describe an object: put its fields in z.object({ … })");
    }
    for (const [, child] of subschemasOf(node)) nodes.add(child);
  }
  return [...nodes];
}

function refuseUnusable(schema: JsonSchema): void {
  const nodes = nodesOf(schema);
  // An `$id` changes what references mean, which is left to the library.
  const hasIds = nodes.some(({ $id }) => $id !== undefined);
  const anchors = nodes.map(({ $anchor, $dynamicAnchor }) => `#${$anchor ?? $dynamicAnchor}`);
  for (const { pattern, patternProperties, $ref } of nodes) {
    for (const source of [pattern ?? "", ...Object.keys(patternProperties ?? {})]) new RegExp(String(source), "u");
    if ($ref && !hasIds && !anchors.includes($ref) && lookUp($ref, schema) === undefined) {
      throw new TypeError(`the $ref '${$ref}' leads to nothing in the schema, and none is fetched`);
    }
  }
}
