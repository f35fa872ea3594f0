import type { Context } from "../definitions/context.js";
import type { Middleware, MiddlewareCall } from "../definitions/middleware.js";
import type { Result } from "../protocol/encode.js";
import { EncodedList, type ListDraft } from "../protocol/encoded-list.js";
import { isObject } from "../protocol/guards.js";
import { jsonFormOf } from "../protocol/json.js";
import type { JsonObject, LooseObject } from "../protocol/types.js";
import type { MaybePromise } from "../support/maybe-promise.js";
import type { Round } from "./asking/round.js";
import type { Call } from "./call.js";
import { invokerOf, type Method } from "./method.js";
import { isMadeForView, type Provenance, withoutMark } from "./provenance.js";

export interface Route {
  readonly method: Method;
  /** Outermost first. */
  readonly middleware: readonly Middleware[];
}

/** Runs a method inside its middleware. No layer can pass on what was made for a caller who may see more. */
export async function runWithMiddleware(
  { method, middleware }: Route,
  params: JsonObject,
  ctx: Context,
  { call, round, provenance }: { call: Call; round: Round | undefined; provenance: Provenance },
): Promise<Result> {
  const shared: MiddlewareCall = { method: call.method, params: { ...params }, ctx };
  let draft: ListDraft | undefined;

  const runMethod = async (): Promise<LooseObject> => {
    const run = (): MaybePromise<Result> =>
      method.run(method.resolve(shared.params, call, invokerOf(call)), shared.params, ctx, call);
    try {
      const result = await (round ? round.attempt(run) : run());
      if (!(result instanceof EncodedList)) return result;
      draft = result.draft();
      return draft.result;
    } catch (error) {
      provenance.markError(error);
      throw error;
    }
  };

  const runLayer = async (index: number, layer: Middleware): Promise<LooseObject> => {
    let inner: Promise<LooseObject> | undefined;
    const next = (): Promise<LooseObject> => {
      inner = runInner(index + 1);
      // Middleware that answers early may never look at it.
      inner.catch(() => {});
      return inner;
    };
    let result: unknown;
    try {
      result = jsonFormOf(await layer(shared, next));
    } catch (error) {
      throw provenance.adoptError(error) ? error : new Error("Middleware threw an error that another caller had met");
    }
    if (!isObject(result))
      throw new TypeError(`Middleware gave no result for ${call.method}. Return what next() gives`);
    return provenance.adopt(result) ? result : (inner ?? next());
  };

  const runInner = (index: number): Promise<LooseObject> =>
    new Promise((resolve, reject) => {
      round?.onInterrupt(reject);
      const layer = middleware[index];
      (layer ? runLayer(index, layer) : runMethod()).then(mark).then(resolve, reject);
    });

  // A copy of a list would parse its items, so that is marked in place.
  const mark = (result: LooseObject): LooseObject => {
    const stamp = provenance.stamp();
    if (!stamp) return result;
    return result === draft?.result ? Object.assign(result, stamp) : { ...result, ...stamp };
  };

  const result = await runLayer(0, middleware[0] as Middleware);
  const untouched = draft?.repack(result);
  if (untouched) return new EncodedList(untouched.field, untouched.tail, withoutMark(untouched.extras));
  const unmarked = withoutMark(result);
  return method.check?.(unmarked, call, isMadeForView(result)) ?? unmarked;
}
