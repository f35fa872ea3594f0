import { ensured } from "../../framework/support/maps.js";

/** Runs a few jobs at once, and one at a time for each caller, so that nobody waits behind all of another's. */
export class Turns {
  #free: number;
  readonly #waiting: (() => void)[] = [];
  readonly #queues = new Map<string, { length: number; last: Promise<unknown> }>();

  constructor(atOnce: number) {
    this.#free = atOnce;
  }

  /** The caller's jobs that wait or run. */
  countFor(callerId: string): number {
    return this.#queues.get(callerId)?.length ?? 0;
  }

  run<Result>(callerId: string, job: () => Promise<Result>): Promise<Result> {
    const queue = ensured(this.#queues, callerId, () => ({ length: 0, last: Promise.resolve() }));
    const result = queue.last.then(() => this.#runWhenFree(job));
    const leave = (): void => {
      if (--queue.length === 0) this.#queues.delete(callerId);
    };
    queue.length++;
    queue.last = result.then(leave, leave);
    return result;
  }

  async #runWhenFree<Result>(job: () => Promise<Result>): Promise<Result> {
    if (this.#free > 0) this.#free--;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      return await job();
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#free++;
    }
  }
}
