// Carries one call through its rounds: the server may answer with questions, any number of times.
import { batch, signal } from "@preact/signals";
import { MetaKey } from "../../../src/framework/protocol/versions.js";
import { type Call, type Exchange, send } from "../mcp/client.js";
import type { CallResult, InputRequest, Notification, RpcError } from "../mcp/types.js";
import type { Highlight } from "../result/highlight.js";
import { issuesByField } from "./issues.js";

const MOST_ROUNDS = 50;
const MOST_NOTIFICATIONS = 200;
const CALL_META = { progressToken: "page", [MetaKey.logLevel]: "debug" };

interface Attempt {
  call: Call;
  revision: string;
  /** The form's values as they were sent, which it may no longer hold when the answer is drawn. */
  highlights: Highlight[];
}

export interface Run extends Attempt {
  exchanges: Exchange<CallResult>[];
  milliseconds: number;
  result?: CallResult;
  error?: RpcError;
  /** Those still to be answered, in this round. */
  questions: [key: string, request: InputRequest][];
  /** Why the server refused the last answers, by field. */
  refusals?: ReadonlyMap<string, string>;
  /** Why it was given up: the user stopped it, or changed what its open question was about. */
  interruption?: "stopped" | "outdated";
}

export interface Answer {
  request: InputRequest;
  response: { action?: "accept" | "decline" | "cancel"; [key: string]: unknown };
}

export class Runner {
  readonly run = signal<Run | undefined>(undefined);
  /** Whether the server is at work. */
  readonly busy = signal(false);
  readonly notifications = signal<Notification[]>([]);
  readonly answers = signal<ReadonlyMap<string, Answer>>(new Map());
  /** When the server last answered, by `performance.now()`. */
  answeredAt = Number.NEGATIVE_INFINITY;
  #current: { run: Run; controller: AbortController; resume?: () => void } | undefined;
  #answeredCall = "";

  /** Whether it waits for the server, or for the user. */
  get isUnderWay(): boolean {
    return this.busy.value || Boolean(this.run.value?.questions.length);
  }

  /**
   * Answers are given again only for the very same call, as after a save: a yes to one set of arguments
   * says nothing of another.
   */
  async start(attempt: Attempt, answers: "reuse" | "ask"): Promise<void> {
    this.#current?.controller.abort();
    const run: Run = { ...attempt, exchanges: [], milliseconds: 0, questions: [] };
    const controller = new AbortController();
    this.#current = { run, controller };
    const identity = JSON.stringify(attempt.call);
    batch(() => {
      if (answers === "ask" || identity !== this.#answeredCall) this.answers.value = new Map();
      this.notifications.value = [];
      this.#closeQuestions(() => true);
    });
    this.#answeredCall = identity;
    try {
      await this.#rounds(run, controller.signal);
    } catch (error) {
      if (!controller.signal.aborted) this.#show({ ...run, error: { code: 0, message: failureText(error) } });
    }
  }

  answer(key: string, answer: Answer): void {
    if (!this.run.value?.questions.some(([open]) => open === key)) return;
    batch(() => {
      this.answers.value = new Map(this.answers.value).set(key, answer);
      this.#closeQuestions((open) => open === key);
      this.busy.value = !this.isUnderWay;
    });
    this.#current?.resume?.();
  }

  stop(interruption: Run["interruption"]): void {
    if (!this.#current || !this.isUnderWay) return;
    this.#current.controller.abort();
    this.#show({ ...this.#current.run, interruption });
  }

  async #rounds(run: Run, signal: AbortSignal): Promise<void> {
    const onNotification = (notification: Notification): void => {
      this.notifications.value = [...this.notifications.value, notification].slice(-MOST_NOTIFICATIONS);
    };
    const given = new Set<string>();
    let retry = {};
    let requests: Run["questions"] = [];
    let requestState: string | undefined;
    while (run.exchanges.length < MOST_ROUNDS) {
      this.busy.value = true;
      const started = performance.now();
      const params = { ...run.call.params, ...retry, _meta: CALL_META };
      const exchange = await send<CallResult>({ ...run.call, params }, { signal, onNotification });
      signal.throwIfAborted();
      this.answeredAt = performance.now();
      run.milliseconds += this.answeredAt - started;
      run.exchanges = [...run.exchanges, exchange];

      const { result, error } = exchange.reply;
      run.refusals = issuesByField(exchange.reply);
      const refused = questionsWithFields(requests, [...run.refusals.keys()]);
      if (refused.length > 0) this.#keepAnswers((key) => !refused.includes(key));
      else if (result?.resultType === "input_required") {
        requests = Object.entries(result.inputRequests ?? {});
        requestState = result.requestState;
        // A question that comes back was not answered to the server's liking.
        this.#keepAnswers((key) => !given.has(key) || !requests.some(([asked]) => asked === key));
      } else {
        this.#keepAnswers((key) => given.has(key));
        return this.#show({ ...run, result, error });
      }
      await this.#ask(run, requests);
      for (const [key] of requests) given.add(key);
      const inputResponses = Object.fromEntries(requests.map(([key]) => [key, this.answers.value.get(key)?.response]));
      retry = { inputResponses, requestState };
    }
    throw new Error(`The server still wants input after ${MOST_ROUNDS} rounds.`);
  }

  async #ask(run: Run, requests: Run["questions"]): Promise<void> {
    for (;;) {
      const questions = requests.filter(
        ([key, request]) => JSON.stringify(this.answers.value.get(key)?.request) !== JSON.stringify(request),
      );
      if (questions.length === 0) return;
      this.#show({ ...run, questions });
      await new Promise<void>((resume) => Object.assign(this.#current ?? {}, { resume }));
    }
  }

  #closeQuestions(isClosed: (key: string) => boolean): void {
    const run = this.run.value;
    if (run?.questions.length) this.run.value = { ...run, questions: run.questions.filter(([key]) => !isClosed(key)) };
  }

  #keepAnswers(wanted: (key: string) => boolean): void {
    this.answers.value = new Map([...this.answers.value].filter(([key]) => wanted(key)));
  }

  #show(run: Run): void {
    batch(() => {
      this.run.value = run;
      this.busy.value = false;
    });
  }
}

/** The keys of the questions whose forms have one of these fields. */
function questionsWithFields(questions: Run["questions"], names: string[]): string[] {
  const hasField = (request: InputRequest): boolean => {
    const fields = request.method === "elicitation/create" && request.params.requestedSchema?.properties;
    return names.some((name) => Object.hasOwn(fields || {}, name));
  };
  return questions.filter(([, request]) => hasField(request)).map(([key]) => key);
}

/** A TypeError is a lost connection, which each browser words in its own way. */
function failureText(error: unknown): string {
  return error instanceof TypeError ? "The server cannot be reached." : (error as Error).message;
}
