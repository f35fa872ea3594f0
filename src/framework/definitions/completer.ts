import type { StandardSchemaV1 } from "@standard-schema/spec";
import { type Suggestions, withSuggestions } from "../schema/completable.js";
import type { Context } from "./context.js";

/** What a completion callback knows besides the typed text. */
export interface CompletionContext extends Pick<Context, "auth" | "resolve" | "signal"> {
  /** What the user has already given for the other arguments. */
  readonly arguments: Record<string, string | undefined>;
}

/** A list to match by prefix, or a callback that gives the matches. */
export type Completer<Value = string | number | boolean> = Suggestions<Value, CompletionContext>;

/** A schema with suggestions. Its type is unchanged. */
export type Completable<Schema extends StandardSchemaV1> = Schema;

type Suggested<Value> = string | (Value extends readonly (infer Element)[] ? Element : Value);

/**
 * Gives an argument suggestions. It works anywhere among `.describe()`, `.optional()`, `.default()` and checks.
 *
 * @example completable(z.string(), ["go", "rust"])
 * @example completable(z.string(), (typed, context) => findBranches(context.arguments.repo, typed))
 */
export function completable<Schema extends StandardSchemaV1>(
  schema: Schema,
  complete: Completer<Suggested<StandardSchemaV1.InferInput<Schema>>>,
): Completable<Schema> {
  if (typeof complete !== "function" && !Array.isArray(complete)) {
    throw new TypeError("completable() takes a list of values or a callback");
  }
  return withSuggestions(schema, complete);
}
