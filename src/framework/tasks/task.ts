import type { Rule } from "../access/rule.js";
import type { Call, CallTask, Outcome } from "../core/call.js";
import { heapBytesOf } from "../core/limits/heap-bytes.js";
import { Hold, type MemoryBudget } from "../core/limits/memory-budget.js";
import { mask } from "../core/mask.js";
import type { Limits } from "../core/settings.js";
import { payloadText, type ResultEncoder } from "../protocol/encode.js";
import { ErrorCode, MCPError } from "../protocol/errors.js";
import type { InputRequest, JsonObject } from "../protocol/types.js";
import type { Logger } from "../support/logger.js";
import { later, type Timer } from "../support/timers.js";
import { failure, type TaskRecord, type TaskState } from "./state.js";

export interface TaskParts {
  readonly memory: MemoryBudget;
  readonly encoder: ResultEncoder;
  readonly limits: Limits;
  readonly logger: Logger;
}

interface TaskEvents {
  onChange(task: Task): void;
  /** Its time is up, or its memory is needed. */
  onGone(task: Task): void;
}

const POLL_INTERVAL_MS = 1000;
/** About what a task takes besides its answers and result. */
const TASK_BYTES = 2048;

/** A task of this process: a call while that runs, and then its outcome. */
export class Task implements CallTask, TaskRecord {
  state: TaskState;
  readonly callerId: string | undefined;
  readonly #parts: TaskParts;
  readonly #events: TaskEvents;
  readonly #hold: Hold;
  #call: Call | undefined;
  #rulesAtEnd: readonly Rule[] | undefined;
  /** The time limit while it runs, and then its expiry. */
  #timer: Timer;
  /** Takes the answer to each open question, by its key. */
  readonly #waiters = new Map<string, (answer: unknown) => void>();
  #stopWaiting: (() => void) | undefined;

  /** Throws if the memory budget has no room. */
  constructor(call: Call, parts: TaskParts, events: TaskEvents) {
    const { taskMs } = parts.limits;
    const now = new Date().toISOString();
    this.callerId = call.caller?.id;
    this.#call = call;
    this.#parts = parts;
    this.#events = events;
    // A share of its own, since a caller who holds bytes can push out nobody else's, and a task holds them for hours.
    this.#hold = new Hold(parts.memory, this.callerId && `tasks of ${this.callerId}`);
    this.#hold.take(TASK_BYTES);
    this.#timer = this.#stopAfter(taskMs, `The task took more than ${taskMs} ms (limits.taskMs).`);
    this.state = {
      taskId: crypto.randomUUID(),
      status: "working",
      createdAt: now,
      lastUpdatedAt: now,
      // A task that takes all its time can still be read for as long again.
      ttlMs: Math.ceil(2 * taskMs),
      pollIntervalMs: POLL_INTERVAL_MS,
    };
  }

  get rules(): readonly Rule[] | undefined {
    return this.#call?.rulesPassed ?? this.#rulesAtEnd;
  }

  get msToLive(): number {
    return Date.parse(this.state.createdAt) + this.state.ttlMs - Date.now();
  }

  progress(progress: number, total?: number, message?: string): void {
    const count = total === undefined ? `${progress}` : `${progress} of ${total}`;
    this.#change({ statusMessage: message ? `${message} (${count})` : count });
  }

  async ask(questions: ReadonlyMap<string, InputRequest>): Promise<unknown[]> {
    const answers = [...questions.keys()].map((key) => new Promise((resolve) => this.#waiters.set(key, resolve)));
    this.#change({ status: "input_required", inputRequests: Object.fromEntries(questions) });
    const timer = this.#stopAfter(this.#parts.limits.askMs, "The client gave no answer in time (limits.askMs).");
    const ignoreHangUp = this.#call?.transport.onHangUp?.(() => this.cancel());
    try {
      return await new Promise((resolve, reject) => {
        this.#stopWaiting = () => reject(new MCPError("The task has ended."));
        if (!this.#call) this.#stopWaiting();
        void Promise.all(answers).then(resolve);
      });
    } finally {
      clearTimeout(timer);
      ignoreHangUp?.();
      this.#stopWaiting = undefined;
      this.#waiters.clear();
      // From here on the answers count as the call's.
      if (this.#call) this.#hold.resize(TASK_BYTES);
    }
  }

  /** Takes the answers to open questions, and ignores the others. */
  answer(answers: JsonObject): void {
    const open = new Map(Object.entries(this.state.inputRequests ?? {}));
    const given = Object.entries(answers).filter(([key]) => open.has(key));
    if (given.length === 0) return;
    try {
      this.#hold.take(heapBytesOf(given));
    } catch (refusal) {
      this.stop(refusal as MCPError);
      return;
    }
    for (const [key, answer] of given) {
      open.delete(key);
      this.#waiters.get(key)?.(answer);
    }
    if (open.size > 0) this.#change({ inputRequests: Object.fromEntries(open) });
    else this.#change({ status: "working", inputRequests: undefined });
  }

  cancel(): void {
    this.#call?.cancel();
  }

  stop(reason: MCPError): void {
    this.#call?.stop(reason);
  }

  end(outcome: Outcome): void {
    const call = this.#call as Call;
    this.#change({ statusMessage: undefined, inputRequests: undefined, ...this.#keep(outcome, call) });
    this.#rulesAtEnd = call.rulesPassed;
    this.#call = undefined;
    this.#stopWaiting?.();
    this.#awaitExpiry();
  }

  discard(): void {
    clearTimeout(this.#timer);
    this.#hold.release();
    this.#events.onGone(this);
  }

  /** The outcome as a task's state. A result that is no JSON, or has no room, fails the task as it would a call. */
  #keep(outcome: Outcome, call: Call): Partial<TaskState> {
    if (call.isCancelled) return { status: "cancelled" };
    try {
      const ending = outcome instanceof MCPError ? failure(outcome) : this.#completion(outcome as JsonObject);
      this.#hold.take(heapBytesOf(ending));
      return ending;
    } catch (error) {
      this.#hold.resize(TASK_BYTES);
      return failure(mask(error, call, this.#parts.logger));
    }
  }

  /** The very result that the request would have had, in a copy that the handler cannot change. */
  #completion(result: JsonObject): Partial<TaskState> {
    const response = payloadText(this.#parts.encoder.encode(0, result, true));
    return { status: "completed", result: JSON.parse(response).result };
  }

  /** Like any answer that has not been read, it gives way when memory is short. */
  #awaitExpiry(): void {
    clearTimeout(this.#timer);
    this.#timer = later(this.msToLive, () => this.discard());
    this.#hold.awaitAnswer(() => this.discard());
  }

  #change(change: Partial<TaskState>): void {
    if (!this.#call) return;
    this.state = { ...this.state, ...change, lastUpdatedAt: new Date().toISOString() };
    this.#events.onChange(this);
  }

  #stopAfter(limitMs: number, message: string): Timer {
    return later(limitMs, () => this.stop(new MCPError(ErrorCode.Timeout, message)));
  }
}
