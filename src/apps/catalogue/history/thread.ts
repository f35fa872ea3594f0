import { Worker } from "node:worker_threads";
import { ErrorCode, MCPError } from "../../../framework/protocol/errors.js";
import { later, type Timer } from "../../../framework/support/timers.js";
import type { Versions } from "./versions.js";
import type { Answer, Question } from "./worker.js";

const MOST_WAITING = 32;
/** It holds old commits in memory, which makes the next question quick. */
const IDLE_MS = 3 * 60_000;

/** Starts the worker when there is a question, and ends it when there have been none for a while. */
export class HistoryThread {
  readonly #script: string;
  #worker: Worker | undefined;
  readonly #waiting: ((answer: Answer) => void)[] = [];
  #idle: Timer | undefined;

  constructor(script: string) {
    this.#script = script;
  }

  async ask(question: Question): Promise<Versions> {
    if (this.#waiting.length >= MOST_WAITING) {
      throw new MCPError(ErrorCode.Unavailable, "Too many histories are being read. Try again in a moment.");
    }
    clearTimeout(this.#idle);
    this.#worker ??= this.#start();
    this.#worker.postMessage(question);
    const answer = await new Promise<Answer>((resolve) => this.#waiting.push(resolve));
    if ("failure" in answer) throw new Error(`Could not read a history: ${answer.failure}`);
    return answer;
  }

  #start(): Worker {
    const worker = new Worker(this.#script);
    const forget = (): void => {
      this.#worker = undefined;
      void worker.terminate();
    };
    worker.on("message", (answer: Answer) => {
      this.#waiting.shift()?.(answer);
      if (this.#waiting.length === 0) this.#idle = later(IDLE_MS, forget);
    });
    worker.on("error", ({ message }) => {
      forget();
      for (const resolve of this.#waiting.splice(0)) resolve({ failure: message });
    });
    worker.unref();
    return worker;
  }
}
