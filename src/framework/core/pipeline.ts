// Every request of every method takes these steps: resolve, middleware, run, finish. See docs/architecture.md.

import type { Result } from "../protocol/encode.js";
import { ErrorCode, MCPError } from "../protocol/errors.js";
import type { JsonObject } from "../protocol/types.js";
import type { Container } from "../services/container.js";
import type { Logger } from "../support/logger.js";
import { andThen, isPromise, type MaybePromise } from "../support/maybe-promise.js";
import { shorten } from "../support/text.js";
import { later } from "../support/timers.js";
import type { Asking } from "./asking/asking.js";
import { asksForInput } from "./asking/resumption.js";
import type { Round } from "./asking/round.js";
import { type Call, type OnOutcome, type Outcome, STOP_GRACE_MS } from "./call.js";
import { CallContext } from "./call-context.js";
import type { Fitter } from "./fit.js";
import type { CallsUnderWay } from "./limits/calls-under-way.js";
import { mask } from "./mask.js";
import { invokerOf } from "./method.js";
import type { MethodTable } from "./method-table.js";
import { type Route, runWithMiddleware } from "./middleware.js";
import { type Judge, Provenance } from "./provenance.js";

/** Is told of every call, also of one that is refused. It must not wait for anything. */
export interface Observer {
  /** Runs the call inside something, such as a span, once it has been resolved. Only one observer may have this. */
  around?(call: Call, run: () => void): MaybePromise<void>;
  /** Runs once, before the answer is sent. */
  end(call: Call, outcome: Outcome): void;
}

interface PipelineParts extends Judge {
  readonly methods: MethodTable;
  readonly services: Container;
  readonly calls: CallsUnderWay;
  readonly asking: Asking;
  readonly fitFor: Fitter;
  readonly observers: readonly Observer[];
  readonly logger: Logger;
}

export class Pipeline {
  readonly #parts: PipelineParts;

  constructor(parts: PipelineParts) {
    this.#parts = parts;
  }

  /** Calls `respond` exactly once, and never throws. A synchronous handler is answered before this returns. */
  handle(call: Call, respond: OnOutcome): void {
    call.respond = respond;
    call.fit = this.#parts.fitFor(call.client);
    const { calls, observers } = this.#parts;
    let run: () => void;
    try {
      calls.admit(call);
      const route = this.#route(call);
      const target = route.method.resolve(call.params, call, invokerOf(call));
      run = () => this.#run(call, route, target);
    } catch (error) {
      run = () => this.#fail(call, error);
    }
    if (observers.length > 0) this.#observe(call, run);
    else run();
    if (call.isAnswered) return;

    calls.track(call);
    // V8 takes a function that is written straight into a property for long-lived. It would keep the whole call alive.
    const onStop = (reason: MCPError): void => {
      this.#answer(call, reason);
      if (call.lifespan) later(STOP_GRACE_MS, () => call.end());
    };
    call.onStop = onStop;
    if (call.isCancelled) call.cancel();
  }

  #route(call: Call): Route {
    const route = this.#parts.methods.route(call.method);
    const era = route?.method.era;
    if (!route || (era && (era === "modern") !== call.client.isModern)) {
      throw new MCPError(ErrorCode.MethodNotFound, `Method not found: ${shorten(call.method)}`);
    }
    const forward = route.method.receive?.(call.params, call);
    if (!forward) return route;
    call.forwardTo(forward);
    return this.#route(call);
  }

  #run(call: Call, route: Route, target: unknown): void {
    const { method } = route;
    const finish = (result: Result): void => {
      let finished = result;
      try {
        if (method.finish && !asksForInput(result)) finished = method.finish(result, target, call);
      } catch (error) {
        this.#fail(call, error);
        return;
      }
      this.#end(call, finished);
    };

    const fail = (error: unknown): void => this.#fail(call, error);
    const runRound = (round: Round, isFirst: boolean): MaybePromise<Result> =>
      isFirst ? this.#runRound(call, route, target, call.params, round) : this.#runAgain(call, route, round);

    try {
      if (method.asks) {
        this.#parts.asking.run(call, runRound, finish, fail);
        return;
      }
      const result = this.#runRound(call, route, target, call.params, undefined);
      if (isPromise(result)) result.then(finish, fail);
      else finish(result);
    } catch (error) {
      fail(error);
    }
  }

  #runRound(call: Call, route: Route, target: unknown, sent: JsonObject, round?: Round): MaybePromise<Result> {
    const params = route.method.adapt?.(target, sent, call) ?? sent;
    const ctx = new CallContext(this.#parts, call, round);
    if (route.middleware.length === 0) return route.method.run(target, params, ctx, call);
    const provenance = new Provenance(call, this.#parts);
    return runWithMiddleware(route, params, ctx, { call, round, provenance });
  }

  /** A later round starts from the top, on parameters that no earlier one has touched. */
  #runAgain(call: Call, route: Route, round: Round): MaybePromise<Result> {
    const sent = call.sentParams();
    const params = call.forward?.paramsOf(sent) ?? sent;
    return this.#runRound(call, route, route.method.resolve(params, call, invokerOf(call)), params, round);
  }

  #observe(call: Call, run: () => void): void {
    call.begunAt = performance.now();
    const around = this.#parts.observers.find((observer) => observer.around)?.around;
    const fail = (error: unknown): void => this.#fail(call, error);
    try {
      (around ? around(call, run) : run())?.catch(fail);
    } catch (error) {
      fail(error);
    }
  }

  #fail(call: Call, error: unknown): void {
    this.#end(call, mask(error, call, this.#parts.logger));
  }

  #end(call: Call, outcome: Outcome): void {
    void andThen(call.end(), () => this.#answer(call, outcome));
  }

  #answer(call: Call, outcome: Outcome): void {
    if (call.isAnswered) return;
    call.isAnswered = true;
    const { calls, observers, logger } = this.#parts;
    calls.release(call);
    for (const observer of observers) {
      try {
        observer.end(call, outcome);
      } catch (err) {
        logger.error({ err }, "A call could not be recorded");
      }
    }
    call.respond(call, call.forward && !asksForInput(outcome) ? call.forward.answerOf(outcome) : outcome);
  }
}
