import { type Logger, withoutToken } from "../support/logger.js";
import { isPromise } from "../support/maybe-promise.js";
import { finishesWithin } from "../support/timers.js";
import type { Token } from "./token.js";

type Disposer = () => unknown;

const LONGEST_DISPOSAL_MS = 5000;

/** The instances that end together: those of the server, or those of one request. */
export class Lifespan {
  readonly instances = new Map<Token<unknown>, Promise<unknown>>();
  readonly #disposers: [name: string, dispose: Disposer][] = [];
  readonly #server: { readonly logger: Logger };
  readonly #accessToken: string | undefined;
  #ended = false;

  /** `accessToken` is the caller's, to keep out of the log. */
  constructor(server: { readonly logger: Logger }, accessToken?: string) {
    this.#accessToken = accessToken;
    this.#server = server;
  }

  /** Takes charge of disposing an instance. One whose factory outlasted the lifespan is disposed at once. */
  own(name: string, dispose: Disposer): void {
    this.#disposers.push([name, dispose]);
    if (this.#ended) void this.end();
  }

  /** Disposes newest first, so that a service ends before those that it uses. */
  async end(): Promise<void> {
    this.#ended = true;
    for (const [service, dispose] of this.#disposers.splice(0).reverse()) {
      try {
        const disposing = dispose();
        if (isPromise(disposing) && !(await finishesWithin(LONGEST_DISPOSAL_MS, disposing))) {
          throw new Error(`It took more than ${LONGEST_DISPOSAL_MS} ms`);
        }
      } catch (error) {
        this.#server.logger.error(
          { err: withoutToken(error, this.#accessToken), service },
          "A service failed to dispose",
        );
      }
    }
  }
}
