import { ErrorCode, MCPError } from "../../../framework/protocol/errors.js";

const MOST_AT_ONCE = 4;
const MOST_FOR_A_VISITOR = 16;

/** Runs a few jobs at a time. A visitor's own run one after another, so that nobody waits behind a heap of another's. */
export class Turns {
  readonly #visitors = new Map<string, { count: number; last: Promise<unknown> }>();
  readonly #waiting: (() => void)[] = [];
  #running = 0;

  async take<Result>(visitor: string, job: () => Promise<Result>): Promise<Result> {
    const own = this.#visitors.get(visitor) ?? { count: 0, last: Promise.resolve() };
    if (own.count >= MOST_FOR_A_VISITOR) {
      throw new MCPError(ErrorCode.RateLimited, "You have asked for many histories at once. Try again in a moment.");
    }
    const result = own.last.then(() => this.#run(job));
    own.last = result.catch(() => {});
    own.count++;
    this.#visitors.set(visitor, own);
    try {
      return await result;
    } finally {
      if (--own.count === 0) this.#visitors.delete(visitor);
    }
  }

  async #run<Result>(job: () => Promise<Result>): Promise<Result> {
    if (this.#running < MOST_AT_ONCE) this.#running++;
    else await new Promise<void>((start) => this.#waiting.push(start));
    try {
      return await job();
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#running--;
    }
  }
}
