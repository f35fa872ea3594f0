/** Runs a few jobs at once, and one at a time for each caller, so that nobody waits behind all of another's. */
export class Turns {
  #free: number;
  readonly #waiting: (() => void)[] = [];
  readonly #lastByCaller = new Map<string, Promise<unknown>>();

  constructor(atOnce: number) {
    this.#free = atOnce;
  }

  run<Result>(callerId: string, job: () => Promise<Result>): Promise<Result> {
    const earlier = this.#lastByCaller.get(callerId) ?? Promise.resolve();
    const result = earlier.then(() => this.#runWhenFree(job));
    const forget = (): void => {
      if (this.#lastByCaller.get(callerId) === ended) this.#lastByCaller.delete(callerId);
    };
    const ended = result.then(forget, forget);
    this.#lastByCaller.set(callerId, ended);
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
