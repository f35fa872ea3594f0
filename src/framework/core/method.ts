import type { Context } from "../definitions/context.js";
import type { Result } from "../protocol/encode.js";
import type { JsonObject } from "../protocol/types.js";
import type { MaybePromise } from "../support/maybe-promise.js";
import type { Call, Forward } from "./call.js";

/** Who wants an item: a person through their host, the host's model through a tool, or another handler. */
export type Invoker = "user" | "model" | "handler";

/** A method of the protocol, in the steps that the pipeline takes: resolve, middleware, run, finish. */
export interface Method<Target = unknown> {
  /** Sees the request once, as it was sent. It may refuse it, or hand it to another method. */
  receive?(params: JsonObject, call: Call): Forward | undefined;
  /**
   * Finds what the call names, among what the caller may see, or throws. It runs before middleware, and again after
   * it, which may have changed the parameters.
   */
  resolve(params: JsonObject, call: Call, invoker: Invoker): Target;
  /** Turns a host's way of sending the parameters into the protocol's. Middleware and `run` see only that. */
  adapt?(target: Target, params: JsonObject, call: Call): JsonObject;
  run(target: Target, params: JsonObject, ctx: Context, call: Call): MaybePromise<Result>;
  /**
   * Holds a result from middleware to what `run` promises. `isMadeForView` says that it began as the result of `run`
   * for this caller's view.
   */
  check?(result: JsonObject, call: Call, isMadeForView: boolean): Result;
  /** Fits the result to the client. It runs once, last, and not for a result that goes to another handler. */
  finish?(result: Result, target: Target, call: Call): Result;
  /** Its handlers may ask the client for input. */
  readonly asks?: boolean;
  /** Set if only one era has it. */
  readonly era?: "modern" | "handshake";
}

export type Methods = Record<string, Method>;

/** The `resolve` of a method that names no item. */
export function namesNothing(): undefined {
  return undefined;
}

export function invokerOf({ forward }: Call): Invoker {
  return forward ? "model" : "user";
}
