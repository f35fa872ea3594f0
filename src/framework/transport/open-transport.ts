import type { MaybePromise } from "../support/maybe-promise.js";

/** A port or stdio, which the server has opened and must close. It calls each of these once, in this order. */
export interface OpenTransport {
  stopAccepting(): MaybePromise<void>;
  /** Waits until no more requests are to be expected, but not past the deadline. */
  settle(deadline: number): Promise<void>;
  /** Runs once the calls under way have finished. */
  close(deadline: number): Promise<void>;
}
