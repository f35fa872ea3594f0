import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { JsonObject } from "../protocol/types.js";
import type { MaybePromise } from "../support/maybe-promise.js";
import { SUGGESTIONS } from "./keywords.js";

export type Suggestions<Value, Context> =
  readonly Value[] | ((value: string, context: Context) => MaybePromise<readonly Value[]>);

/** Suggestions as the schema layer carries them: it never calls one, so it need not know the context. */
export type AnySuggestions = Suggestions<unknown, never>;

const suggestionsById = new Map<number, AnySuggestions>();
let collected: FinalizationRegistry<number> | undefined;
let lastId = 0;

export function suggestionsWithId(id: unknown): AnySuggestions | undefined {
  return suggestionsById.get(id as number);
}

/** Gives an id for a JSON Schema to carry. The suggestions are kept for as long as `owner` lives. */
export function registerSuggestions(suggestions: AnySuggestions, owner: object, id = ++lastId): number {
  suggestionsById.set(id, suggestions);
  collected ??= new FinalizationRegistry((gone) => suggestionsById.delete(gone));
  collected.register(owner, id);
  return id;
}

interface Annotatable extends StandardSchemaV1 {
  meta(metadata: JsonObject): Annotatable;
  configure(metadata: JsonObject): Annotatable;
  pipe?: unknown[];
}

/** A copy of the schema that carries the suggestions. */
export function withSuggestions<Schema extends StandardSchemaV1>(schema: Schema, suggestions: AnySuggestions): Schema {
  const id = ++lastId;
  const annotated = annotate(schema as StandardSchemaV1 as Annotatable, { [SUGGESTIONS]: id });
  // A Zod or Valibot schema holds on to those it was made from, so its suggestions can go when it does.
  registerSuggestions(suggestions, schema["~standard"].vendor === "arktype" ? suggestionsById : annotated, id);
  return annotated as StandardSchemaV1 as Schema;
}

function annotate(schema: Annotatable, metadata: JsonObject): Annotatable {
  switch (schema["~standard"].vendor) {
    case "zod":
      return schema.meta(metadata);
    case "arktype":
      return schema.configure(metadata);
    case "valibot": {
      // Before any transform, since conversion to JSON Schema stops at the first one.
      const [first = schema, ...rest] = schema.pipe ?? [];
      return { ...schema, pipe: [first, { kind: "metadata", type: "metadata", metadata }, ...rest] };
    }
    default:
      throw new TypeError("completable() takes a Zod, Valibot or ArkType schema");
  }
}
