import type { Call } from "../core/call.js";
import type { InputRequest, LooseObject } from "../protocol/types.js";

interface OpenQuestion {
  readonly request: InputRequest;
  answer(answer: unknown): void;
  refuse(reason: Error): void;
}

/**
 * One request to the other server. A handshake server asks its questions while that request is open. They are handed on as
 * a modern server's are, in an `input_required` result, and the request stays open here until the answers come.
 */
export class Exchange {
  /** It is the `requestState`, which may come back to another replica. */
  readonly id = crypto.randomUUID();
  /** Equal for the calls of one caller. It is unique if the caller cannot be told from others. */
  readonly owner: string;
  /** The round that is waiting for it, or was the last to. */
  call: Call;
  readonly #stop = new AbortController();
  readonly #questions = new Map<string, OpenQuestion>();
  #questionCount = 0;
  #outcome!: Promise<LooseObject>;
  #onQuestion: (() => void) | undefined;

  constructor(call: Call) {
    this.call = call;
    this.owner = call.caller?.id ?? call.transport.scope ?? this.id;
  }

  /** Aborts when nobody wants the result any more. */
  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  /** Gives the result, or the first questions. */
  begin(outcome: Promise<LooseObject>): Promise<LooseObject> {
    this.#outcome = outcome;
    return this.#next();
  }

  /** Gives the result, or more questions. */
  resume(call: Call, answers: LooseObject): Promise<LooseObject> {
    this.call = call;
    for (const [key, answer] of Object.entries(answers)) {
      this.#questions.get(key)?.answer(answer);
      this.#questions.delete(key);
    }
    return this.#next();
  }

  ask(request: InputRequest): Promise<unknown> {
    return new Promise((answer, refuse) => {
      this.#questions.set(`question ${++this.#questionCount}`, { request, answer, refuse });
      this.#onQuestion?.();
    });
  }

  cancel(): void {
    for (const { refuse } of this.#questions.values()) refuse(new Error("The call has ended without an answer."));
    this.#stop.abort();
  }

  #next(): Promise<LooseObject> {
    const { signal } = this.call;
    if (signal.aborted) this.cancel();
    signal.addEventListener("abort", () => this.cancel());

    return new Promise((resolve, reject) => {
      this.#outcome.then(resolve, reject);
      this.#onQuestion = () => {
        const inputRequests = Object.fromEntries([...this.#questions].map(([key, { request }]) => [key, request]));
        resolve({ resultType: "input_required", inputRequests, requestState: this.id });
      };
      if (this.#questions.size > 0) this.#onQuestion();
    });
  }
}
