import type { Caller } from "../access/caller.js";
import type { Rule } from "../access/rule.js";
import { encodeNotification, type Result } from "../protocol/encode.js";
import { MCPError } from "../protocol/errors.js";
import { EMPTY, isObject, isRequestId, logLevelParam } from "../protocol/guards.js";
import { type InputRequest, type JsonObject, LOG_LEVELS, type LogLevel, type RequestId } from "../protocol/types.js";
import type { Lifespan } from "../services/lifespan.js";
import type { Entry } from "../sources/entry.js";
import { andThen, isPromise, type MaybePromise } from "../support/maybe-promise.js";
import type { Client } from "./client.js";
import type { Fit } from "./fit.js";
import type { Hold } from "./limits/memory-budget.js";
import type { Span } from "./telemetry/opentelemetry.js";
import type { Transport } from "./transport.js";

/** How long a handler that has been told to stop keeps its services. */
export const STOP_GRACE_MS = 5000;

/** How a call ended. An error here is fit for the client to read. */
export type Outcome = Result | MCPError;

/** A request that stands for one of another method, as a call of the tool `get_prompt` does for `prompts/get`. */
export interface Forward {
  readonly method: string;
  /** Set if it asks for a later part of a long result, and so is no new use. */
  readonly isContinuation?: boolean;
  paramsOf(sent: JsonObject): JsonObject;
  /** Turns the other method's outcome into what the client asked for. */
  answerOf(outcome: Outcome): Outcome;
}

export type OnOutcome = (call: Call, outcome: Outcome) => void;

/** Takes the client's place for a call that goes on after its request has been answered. */
export interface CallTask {
  /** Gives the answers in the order of the questions. */
  ask(questions: ReadonlyMap<string, InputRequest>): Promise<unknown[]>;
  progress(progress: number, total?: number, message?: string): void;
  end(outcome: Outcome): void;
}

/** One request, from arrival to answer. Whatever is not needed by every call is made on first use. */
export class Call {
  readonly caller: Caller | undefined;
  /** The request's `_meta`. */
  readonly meta: JsonObject;
  forward: Forward | undefined;
  /** How its answer is fitted to the client, and who gets that answer. The pipeline sets both first. */
  fit!: Fit;
  respond!: OnOutcome;
  /** Set once the call runs as a task, and so no longer depends on its request or connection. */
  task: CallTask | undefined;
  /** The item that the request names, once it has been resolved. */
  entry: Entry | undefined;
  /** The rules that the caller has had to pass so far. Nobody who fails one may have the answer. */
  rulesPassed: Rule[] | undefined;
  /** Set if the answer depends on all that the caller can see, as a list does. */
  dependsOnView = false;
  /** What the model must be told of a prompt's arguments, if they did not reach it as they were given. */
  noteOnArguments: string | undefined;
  /** The request's services. */
  lifespan: Lifespan | undefined;
  /** Its share of `limits.heldBytes`, if it is large. */
  hold: Hold | undefined;
  /** Its index among the calls under way, while it is one. */
  slot = -1;
  /** When `limits.callMs` runs out. */
  deadline = Number.POSITIVE_INFINITY;
  /** For logs and traces. */
  begunAt = 0;
  span: Span | undefined;
  isAnswered = false;
  /** Set if the client has sent a final round again, and gets the stored result. */
  isRepeat = false;
  /** Set when the client no longer wants the answer. */
  isCancelled = false;
  /** Why the handler has been told to stop. */
  stopReason: MCPError | undefined;
  /** Set while the call is under way. It answers without waiting for the handler. */
  onStop: ((reason: MCPError) => void) | undefined;
  #hasEnded = false;
  #abort: AbortController | undefined;
  #progress = Number.NEGATIVE_INFINITY;
  #logLevel: MaybePromise<LogLevel | undefined>;

  constructor(
    readonly id: RequestId,
    public method: string,
    public params: JsonObject,
    /** The message as it was sent. */
    readonly text: string,
    readonly client: Client,
    readonly transport: Transport,
  ) {
    this.caller = transport.caller;
    this.meta = isObject(params._meta) ? params._meta : EMPTY;
  }

  get hasEnded(): boolean {
    return this.#hasEnded;
  }

  get signal(): AbortSignal {
    if (!this.#abort) {
      this.#abort = new AbortController();
      if (this.stopReason) this.#abort.abort();
      // A handshake client may drop its connection without meaning to cancel.
      else if (this.client.isModern) this.transport.onDisconnect?.(() => this.task ?? this.cancel());
    }
    return this.#abort.signal;
  }

  forwardTo(forward: Forward): void {
    this.forward = forward;
    this.method = forward.method;
    this.params = forward.paramsOf(this.params);
  }

  /** Answers the request now. The call goes on, and its questions, progress and outcome go to the task. */
  continueAs(task: CallTask, answer: Result): void {
    const { respond } = this;
    this.task = task;
    this.respond = (_call, outcome) => task.end(outcome);
    respond(this, answer);
  }

  /** The parameters as the client sent them, whatever has been done to them since. */
  sentParams(): JsonObject {
    return JSON.parse(this.text).params ?? {};
  }

  notePassed(rule: Rule | undefined): void {
    if (!rule) return;
    this.rulesPassed ??= [];
    if (!this.rulesPassed.some(({ key }) => key === rule.key)) this.rulesPassed.push(rule);
  }

  cancel(): void {
    if (this.isAnswered) return;
    this.isCancelled = true;
    this.stop(CANCELLED);
  }

  /** Tells the handler to stop, and answers at once. */
  stop(reason: MCPError): void {
    this.abort(reason);
    this.onStop?.(reason);
  }

  /** Tells the handler to stop, and leaves it time to give an answer of its own. */
  abort(reason: MCPError): void {
    this.stopReason ??= reason;
    this.#abort?.abort();
  }

  progress(progress: number, total?: number, message?: string): void {
    const { progressToken } = this.meta;
    if (!(progress > this.#progress)) return;
    this.#progress = progress;
    this.task?.progress(progress, total, message);
    if (!isRequestId(progressToken)) return;
    this.#send(encodeNotification("notifications/progress", { progressToken, progress, total, message }));
  }

  log(level: LogLevel, data: unknown, logger?: string): void {
    const severity = LOG_LEVELS.indexOf(logLevelParam(level));
    const message = encodeNotification("notifications/message", { level, logger, data: data ?? null });
    this.#logLevel ??= this.client.logLevel(this.transport.scope);
    void andThen(this.#logLevel, (least) => {
      if (least && severity >= LOG_LEVELS.indexOf(least)) this.#send(message);
    });
  }

  /** Lets pending log lines out, then disposes the request's services. */
  end(): MaybePromise<void> {
    return isPromise(this.#logLevel) ? this.#logLevel.then(() => this.#dispose()) : this.#dispose();
  }

  #dispose(): MaybePromise<void> {
    this.#hasEnded = true;
    return this.lifespan?.end();
  }

  #send(message: string): void {
    if (!this.#hasEnded && !this.isAnswered && !this.task) this.transport.stream()?.write(message);
  }
}

/** No client ever reads it: a cancelled call gets no answer. */
const CANCELLED = new MCPError("The call was cancelled.");
