// Zod starts async refinements together, but stops listening to the others when one throws or a union is settled.
// A rejection among those is unhandled, which ends the process. So a schema that calls the program's functions is
// parsed as a copy in which they cannot throw: what they throw becomes an issue, and is thrown after the parse.

import type { StandardSchemaV1 } from "@standard-schema/spec";
import { memoized } from "../support/memoized.js";
import { isZod4, type ZodSchema } from "./zod.js";

interface Payload {
  value: unknown;
  issues: object[];
}

/** `$ZodCheck`, which Zod Core defines for library authors. */
interface Check {
  _zod: { def: { check: string }; check(payload: Payload): unknown };
}

interface Issue extends StandardSchemaV1.Issue {
  params?: unknown;
  /** The issues of a union's branches, and of a record's key. */
  errors?: Issue[][];
  issues?: Issue[];
}

class Thrown {
  constructor(readonly error: unknown) {}
}

/** Whether checking this node may call a function of the program's. */
export function callsProgram({ def }: ZodSchema): boolean {
  return def.type === "pipe" || def.type === "custom" || !!(def.checks as Check[] | undefined)?.some(isRefinement);
}

/** `~standard.validate` tries synchronously first, which would run an async refinement twice. */
export async function parseAsync(
  schema: ZodSchema,
  value: unknown,
  abortEarly = false,
): Promise<StandardSchemaV1.Result<unknown>> {
  // `abortEarly` is internal to Zod, whose public form of it gives no issues. Without it a flood of bad values costs
  // an issue for each field of each, but the verdict is the same.
  const { data, error } = await schema.safeParseAsync(value, { abortEarly });
  if (error) rethrow(error.issues);
  return error ?? { value: data };
}

function rethrow(issues: readonly Issue[]): void {
  for (const issue of issues) {
    if (issue.params instanceof Thrown) throw issue.params.error;
    rethrow(issue.errors?.flat() ?? issue.issues ?? []);
  }
}

export const withGuardedFunctions: (schema: ZodSchema) => ZodSchema = memoized((schema) =>
  schema.clone(guardedDefinition(schema)),
);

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
  if (def.transform) changes.transform = guard(def.transform as (value: unknown, payload: Payload) => unknown);

  // A `z.custom()` is its own first check.
  const checks = [...(def.type === "custom" ? [schema] : []), ...((def.checks as Check[]) ?? [])] as Check[];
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

function isRefinement(check: Check): boolean {
  return check._zod.def.check === "custom";
}

function guard<Args extends [...unknown[], Payload]>(run: (...args: Args) => unknown): (...args: Args) => unknown {
  return (...args) => {
    const payload = args.at(-1) as Payload;
    const note = (error: unknown): void => {
      payload.issues.push({ code: "custom", message: "It threw", input: payload.value, params: new Thrown(error) });
    };
    try {
      const result = run(...args);
      return result instanceof Promise ? result.catch(note) : result;
    } catch (error) {
      return note(error);
    }
  };
}
