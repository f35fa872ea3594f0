import type { Cluster } from "../../cluster/cluster.js";
import { RateLimiter } from "../../cluster/rate-limiter.js";
import { ErrorCode, MCPError } from "../../protocol/errors.js";
import type { RequestId } from "../../protocol/types.js";
import { finishesWithin, later } from "../../support/timers.js";
import type { Call } from "../call.js";
import type { Limits } from "../settings.js";
import { heapBytesOf } from "./heap-bytes.js";
import { Hold, type MemoryBudget, SMALL_BYTES } from "./memory-budget.js";
import { Quota } from "./quota.js";

const SWEEP_MS = 1000;
/** A full server looks for calls whose client has left, but not for each call that it refuses. */
const SWEEP_WHEN_FULL_MS = 20;
const ABORT_GRACE_MS = 500;
/** Not 0: when a field of small integers first holds a time, V8 throws away the compiled code of every call. */
const NEVER = Number.NEGATIVE_INFINITY;

/** Admits calls within the limits, and keeps track of those that do not end at once. */
export class CallsUnderWay {
  /** Not a Set: the tables that one leaves behind as it churns keep ended calls alive until a full collection. */
  readonly #calls: Call[] = [];
  readonly #quota: Quota;
  readonly #memory: MemoryBudget;
  readonly #rateLimiter: RateLimiter | undefined;
  readonly #callMs: number;
  /** A time and not a timer, since in a Worker a timer dies with the request that set it. */
  #sweepDueBy = NEVER;
  #sweptAt = NEVER;
  #onIdle: (() => void) | undefined;
  #isClosed = false;

  constructor(limits: Limits, memory: MemoryBudget, cluster: Cluster | undefined) {
    this.#quota = new Quota(limits.calls, "calls under way (limits.calls)");
    this.#memory = memory;
    this.#rateLimiter = limits.rate && new RateLimiter(limits.rate, cluster);
    this.#callMs = limits.callMs;
  }

  get size(): number {
    return this.#calls.length;
  }

  /** Throws if a limit refuses the call. */
  admit(call: Call): void {
    const callerId = call.caller?.id;
    if (this.#isClosed) throw new MCPError(ErrorCode.Unavailable, "The server has shut down.");
    // A caller whose tasks fill their share must still be able to follow and cancel them.
    if (!this.#quota.hasRoom(callerId) && !call.method.startsWith("tasks/")) {
      if (Date.now() > this.#sweptAt + SWEEP_WHEN_FULL_MS) this.#sweep();
      if (!this.#quota.hasRoom(callerId)) throw this.#quota.refusal(callerId);
    }
    const retryAfterMs = this.#rateLimiter?.take(callerId ?? `address:${call.transport.address}`);
    if (retryAfterMs) throw new MCPError(ErrorCode.RateLimited, "Too many calls (limits.rate).", { retryAfterMs });
    // A message is held twice: as its text, and parsed.
    if (call.text.length > SMALL_BYTES) this.#hold(call, heapBytesOf([call.text, call.id, call.params]));
  }

  track(call: Call): void {
    const now = Date.now();
    call.slot = this.#calls.push(call) - 1;
    this.#quota.count(call.caller?.id, 1);
    call.deadline = now + this.#callMs;
    if (now > this.#sweepDueBy) this.#sweepLater();
  }

  release(call: Call): void {
    call.hold?.release();
    if (call.slot < 0) return;
    const last = this.#calls.pop() as Call;
    if (last !== call) this.#calls[call.slot] = last;
    last.slot = call.slot;
    call.slot = -1;
    this.#quota.count(call.caller?.id, -1);
    if (this.#calls.length === 0) this.#onIdle?.();
  }

  /** While a call waits for its client, its clock stands still, and it gives way if its memory is needed. */
  async awaitClient<T>(call: Call, answers: Promise<T>): Promise<T> {
    const leftMs = call.deadline - Date.now();
    call.deadline = Number.POSITIVE_INFINITY;
    call.hold?.awaitAnswer(() => call.stop(this.#memory.refusal(undefined)));
    const answered = await answers;
    call.hold?.resume();
    call.deadline = Date.now() + leftMs;
    const bytes = heapBytesOf(answered);
    if (bytes > SMALL_BYTES && !call.isAnswered) this.#hold(call, bytes);
    return answered;
  }

  /** Says whether the call is under way here. Cancelling is rare, so a search costs less than an index would. */
  cancel(scope: string, id: RequestId): boolean {
    for (const call of this.#calls) {
      if (call.id !== id || call.transport.scope !== scope || call.task) continue;
      call.cancel();
      return true;
    }
    return false;
  }

  /** Waits for the calls under way, stops those that outlast the limit, and takes no more. */
  async drain(limitMs: number): Promise<void> {
    const idle = new Promise<void>((resolve) => {
      this.#onIdle = resolve;
    });
    const hasFinished = this.#calls.length === 0 || (await finishesWithin(limitMs, idle));
    this.#isClosed = true;
    if (hasFinished) return;
    const reason = new MCPError(ErrorCode.Unavailable, "The server shut down during this call (limits.shutdownMs).");
    for (const call of [...this.#calls]) call.abort(reason);
    await finishesWithin(ABORT_GRACE_MS, idle);
    for (const call of [...this.#calls]) call.stop(reason);
  }

  #hold(call: Call, bytes: number): void {
    call.hold ??= new Hold(this.#memory, call.caller?.id);
    call.hold.take(bytes);
  }

  /** One timer serves all calls: a timer and a listener for each would slow every async handler. */
  #sweepLater(): void {
    const intervalMs = Math.min(SWEEP_MS, this.#callMs / 4);
    this.#sweepDueBy = Date.now() + intervalMs + SWEEP_MS;
    later(intervalMs, () => {
      this.#sweepDueBy = NEVER;
      this.#sweep();
      if (this.#calls.length > 0) this.#sweepLater();
    });
  }

  #sweep(): void {
    this.#sweptAt = Date.now();
    for (const call of [...this.#calls]) {
      // A task has a clock of its own, and outlives its connection.
      if (call.task) continue;
      if (call.client.isModern && call.transport.isDisconnected) call.cancel();
      else if (this.#sweptAt >= call.deadline) {
        call.stop(new MCPError(ErrorCode.Timeout, `The call took more than ${this.#callMs} ms (limits.callMs).`));
      }
    }
  }
}
