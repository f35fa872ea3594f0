// A schema of Zod, Valibot, ArkType or another library that follows Standard Schema.

import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import type { JsonObject } from "../protocol/types.js";
import type { MaybePromise } from "../support/maybe-promise.js";
import { type JsonSchema, lookUp, subschemasOf } from "./json-schema.js";
import { NOT_JSON, TAKES_TEXT } from "./keywords.js";
import { annotate, isZod4, refuseForeignParts, type ZodSchema } from "./zod.js";
import { callsProgram, parseAsync, withGuardedFunctions } from "./zod-parser.js";

type SchemaSide = "input" | "output";

interface CompiledSchema {
  jsonSchema: JsonSchema;
  check(value: unknown, isLarge?: boolean): MaybePromise<StandardSchemaV1.Result<unknown>>;
}

/** What to write in place of a type that JSON does not have. */
const INSTEAD_OF: Record<string, Partial<Record<SchemaSide, string>>> = {
  date: { input: "z.coerce.date() or z.iso.date()" },
  bigint: { input: "z.coerce.bigint()", output: "a string or a number" },
  set: { input: "an array", output: "an array" },
  map: { input: "a record", output: "a record" },
  symbol: { input: "a string", output: "a string" },
  nan: { input: "null", output: "null" },
};

/** What JSON Schema cannot say, such as a refinement, is left out of it. The schema itself still checks it. */
const LIBRARY_OPTIONS: Record<string, JsonObject> = {
  valibot: {
    errorMode: "ignore",
    overrideSchema: ({ valibotSchema, jsonSchema }: { valibotSchema: { type: string }; jsonSchema: object }) =>
      marked(jsonSchema, valibotSchema.type),
  },
  arktype: {
    fallback: ({
      base,
      code,
      proto,
      domain,
    }: {
      base: object;
      code: string;
      proto?: { name: string };
      domain?: string;
    }) => marked(base, code === "proto" ? proto?.name.toLowerCase() : (domain ?? code)),
  },
};

function marked(jsonSchema: object, type = ""): object {
  return Object.hasOwn(INSTEAD_OF, type) ? { ...jsonSchema, [NOT_JSON]: type } : jsonSchema;
}

export function compileStandardSchema(schema: StandardSchemaV1, side: SchemaSide): CompiledSchema {
  const standard = schema["~standard"];
  const compiled: CompiledSchema =
    standard.vendor === "zod" && isZod4(schema)
      ? compileZod(schema, side)
      : {
          jsonSchema: jsonSchemaOf(schema, side, LIBRARY_OPTIONS[standard.vendor]),
          check: (value) => standard.validate(value),
        };
  const reason = whyNotJson(compiled.jsonSchema, side);
  if (reason) throw new TypeError(reason);
  return compiled;
}

function compileZod(schema: ZodSchema, side: SchemaSide): CompiledSchema {
  let mayBeAsync = false;
  const override = ({ zodSchema, jsonSchema }: { zodSchema: ZodSchema; jsonSchema: JsonSchema }): void => {
    mayBeAsync ||= callsProgram(zodSchema);
    annotate(zodSchema, jsonSchema, side);
  };
  const check: CompiledSchema["check"] = (value, isLarge) => {
    if (mayBeAsync) return parseAsync(withGuardedFunctions(schema), value, isLarge);
    return isLarge ? parseAsync(schema, value, true) : schema["~standard"].validate(value);
  };
  try {
    return { jsonSchema: jsonSchemaOf(schema, side, { unrepresentable: "any", override }), check };
  } catch (error) {
    refuseForeignParts(schema);
    throw error;
  }
}

function jsonSchemaOf(schema: StandardSchemaV1, side: SchemaSide, libraryOptions: JsonObject | undefined): JsonSchema {
  const { jsonSchema }: Partial<StandardJSONSchemaV1.Props> = schema["~standard"];
  if (jsonSchema) return jsonSchema[side]({ target: "draft-2020-12", libraryOptions });
  throw new TypeError(
    "the schema gives no JSON Schema. Use Zod 4.2 or later (not zod/mini), ArkType, or Valibot wrapped in toStandardJsonSchema()",
  );
}

/** Finds a part that no JSON value can fit. A result's dates are sent as text, so they pass. */
function whyNotJson(root: JsonSchema, side: SchemaSide): string | undefined {
  const followed = new Set<string>();

  const search = (schema: JsonSchema, path: string[]): string | undefined => {
    if (schema[TAKES_TEXT] === "always") return undefined;
    const type = schema[NOT_JSON] as string;
    const instead = INSTEAD_OF[type]?.[side];
    if (instead) return `'${path.join(".")}' is a ${type}, which JSON does not have. Use ${instead}`;

    const { anyOf, oneOf, $ref, $defs, ...own } = schema;
    const branches = (anyOf ?? oneOf ?? []).filter((branch) => branch.type !== "null");
    const ofBranches = branches.map((branch) => search(branch, path));
    // A client can send a union's other branches, while a handler may return any of them.
    const reasons = side === "output" || ofBranches.every(Boolean) ? ofBranches : [];
    for (const [name, child] of subschemasOf(own)) reasons.push(search(child, name ? [...path, name] : path));
    if ($ref && !followed.has($ref)) {
      followed.add($ref);
      reasons.push(search((lookUp($ref, root) ?? {}) as JsonSchema, path));
    }
    return reasons.find(Boolean);
  };
  return search(root, []);
}
