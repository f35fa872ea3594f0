// Zod starts async refinements together, but stops listening to the others when one throws or a union is settled.
// A rejection among those is unhandled, which ends the process. So a schema that calls the program's functions is
// parsed as a copy in which they cannot throw: what they throw becomes an issue, and is thrown after the parse.
// Zod's public API reaches neither a `superRefine`'s function nor the parse's context, hence `_zod`, in this file alone.

import type { StandardSchemaV1 } from "@standard-schema/spec";
import { andThen, type MaybePromise } from "../support/maybe-promise.js";
import { memoized } from "../support/memoized.js";
import { isZod4, type ZodSchema } from "./zod.js";

interface ZodPayload {
  value: unknown;
  issues: { [member: string]: unknown; thrown?: unknown }[];
}

/** `$ZodCheck`, which Zod Core defines for library authors. */
interface ZodCheck {
  _zod: { def: { check: string }; check(payload: ZodPayload): unknown };
}

/** A schema's own step in a parse. Zod hands each step a copy of the parse's options. */
interface ZodStep {
  _zod: { run(payload: ZodPayload, options: { thrown: unknown[] }): MaybePromise<ZodPayload> };
}

/** Whether checking this node may call a function of the program's. */
export function callsProgram({ def }: ZodSchema): boolean {
  return def.type === "pipe" || def.type === "custom" || !!(def.checks as ZodCheck[] | undefined)?.some(isRefinement);
}

/** `~standard.validate` tries synchronously first, which would run an async refinement twice. */
export async function parseAsync(
  schema: ZodSchema,
  value: unknown,
  abortEarly = false,
): Promise<StandardSchemaV1.Result<unknown>> {
  const thrown: unknown[] = [];
  // `abortEarly` is internal to Zod, whose public form of it gives no issues. Without it a flood of bad values costs
  // an issue for each field of each, but the verdict is the same.
  const { data, error } = await schema.safeParseAsync(value, { abortEarly, thrown });
  if (thrown.length > 0) throw thrown[0];
  return error ?? { value: data };
}

export const withGuardedFunctions: (schema: ZodSchema) => ZodSchema = memoized((schema) => {
  const copy = schema.clone(guardedDefinition(schema));
  if (callsProgram(schema) || schema.def.transform) collectThrown(copy as ZodSchema & ZodStep);
  return copy;
});

/** Notes what was thrown where it happens, since a `.catch()` or a union further out would drop the issue. */
function collectThrown({ _zod }: ZodStep): void {
  const { run } = _zod;
  _zod.run = (payload, options) =>
    andThen(run(payload, options), (result) => {
      for (const issue of result.issues) if ("thrown" in issue) options.thrown.push(issue.thrown);
      return result;
    });
}

function guardedDefinition(schema: ZodSchema): object {
  const { def } = schema;
  const changes: Record<string, unknown> = {};
  // By descriptor, since a default may be a getter. A lazy schema's other members are Zod's notes on the original.
  const members = Object.getOwnPropertyDescriptors(def.type === "lazy" ? { type: def.type } : def);
  for (const [name, { value }] of Object.entries(members)) {
    if (isZod4(value)) changes[name] = withGuardedFunctions(value);
    else if (Array.isArray(value) && value.every(isZod4)) changes[name] = value.map(withGuardedFunctions);
  }
  if (def.shape) changes.shape = guardedShape(def.shape);
  if (def.getter) changes.getter = () => withGuardedFunctions((def.getter as () => ZodSchema)());
  if (def.transform) changes.transform = guard(def.transform as (value: unknown, payload: ZodPayload) => unknown);

  // A `z.custom()` is its own first check.
  const checks = [...(def.type === "custom" ? [schema] : []), ...((def.checks as ZodCheck[]) ?? [])] as ZodCheck[];
  if (def.type === "custom") changes.fn = () => true;
  changes.checks = checks.map((check) =>
    isRefinement(check) ? { _zod: { def: check._zod.def, onattach: [], check: guard(check._zod.check) } } : check,
  );
  return Object.defineProperties({}, { ...members, ...Object.getOwnPropertyDescriptors(changes) });
}

/** Each field is copied when it is first read, since an object may hold itself. */
function guardedShape(shape: Record<string, ZodSchema>): object {
  const fields = Object.entries(shape).map(([name, field]) => [
    name,
    { enumerable: true, get: () => withGuardedFunctions(field) },
  ]);
  return Object.defineProperties({}, Object.fromEntries(fields));
}

function isRefinement(check: ZodCheck): boolean {
  return check._zod.def.check === "custom";
}

function guard<Args extends [...unknown[], ZodPayload]>(run: (...args: Args) => unknown): (...args: Args) => unknown {
  return (...args) => {
    const payload = args.at(-1) as ZodPayload;
    const note = (error: unknown): void => {
      payload.issues.push({ code: "custom", message: "It threw", input: payload.value, thrown: error });
    };
    try {
      const result = run(...args);
      return result instanceof Promise ? result.catch(note) : result;
    } catch (error) {
      return note(error);
    }
  };
}
