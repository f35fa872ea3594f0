// How a definition's `schema` or `args` becomes the type of its handler's first parameter.

import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { JsonObject, LooseObject } from "../protocol/types.js";
import type { ArgumentSpec } from "../schema/argument-list.js";
import type { Completer } from "./completer.js";

/** A Zod object, any Standard Schema that gives JSON Schema, or plain JSON Schema. */
export type Schema = StandardSchemaV1 | PlainSchema;

/**
 * Plain JSON Schema, typed so that a bare shape, `{ n: z.number() }`, does not pass for it. The first form is an object
 * that holds no library's schema. The second takes a `Record<string, unknown>`, of which that cannot be known.
 */
type PlainSchema = Record<string, NotSchema> | { $schema?: unknown; properties?: unknown };
type NotSchema = string | number | boolean | null | undefined | (object & { "~standard"?: never });

/** One entry of `args`. */
export type InputDefinition = ArgumentSpec<Completer>;

export type InputList = readonly InputDefinition[];

export interface Inputs<S extends Schema = Schema, Args extends InputList = InputList> {
  schema?: S;
  args?: Args;
}

interface ValueTypes {
  string: string;
  number: number;
  integer: number;
  boolean: boolean;
  array: unknown[];
  object: JsonObject;
}

type ValueOf<Arg> = Arg extends { enum: readonly (infer Member)[] }
  ? Arg extends { type: "array" }
    ? Member[]
    : Member
  : Arg extends { type: infer Name extends keyof ValueTypes }
    ? ValueTypes[Name]
    : string;

type AlwaysGiven = { required: true } | { default: NonNullable<unknown> };

type FromList<Arg extends InputDefinition> = string extends Arg["name"]
  ? LooseObject
  : Flatten<
      { [Each in Extract<Arg, AlwaysGiven> as Each["name"]]: ValueOf<Each> } & {
        [Each in Exclude<Arg, AlwaysGiven> as Each["name"]]?: ValueOf<Each>;
      }
    >;

type Flatten<T> = { [Key in keyof T]: T[Key] } & {};

export type InputOf<S, Args extends InputList = InputList> = [S] extends [StandardSchemaV1]
  ? StandardSchemaV1.InferOutput<S>
  : FromList<Args[number]>;
