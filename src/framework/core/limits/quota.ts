import { ErrorCode, MCPError } from "../../protocol/errors.js";

/**
 * Counts what is in use under one limit. A known caller may hold as much as is still free: so half when alone, less
 * among others, and never the last of it. Unknown callers cannot be told apart, and have only the limit itself.
 */
export class Quota {
  total = 0;
  readonly #byCaller = new Map<string, number>();
  readonly #limit: number;
  readonly #what: string;

  /** `what` follows a number, as in "calls under way (limits.calls)". */
  constructor(limit: number, what: string) {
    this.#limit = limit;
    this.#what = what;
  }

  heldBy(callerId: string | undefined): number {
    return callerId === undefined ? 0 : (this.#byCaller.get(callerId) ?? 0);
  }

  hasRoom(callerId: string | undefined, amount = 1): boolean {
    return this.heldBy(callerId) + amount <= this.#limit - this.total;
  }

  /** A negative amount gives back. */
  count(callerId: string | undefined, amount: number): void {
    this.total += amount;
    if (callerId === undefined) return;
    const held = this.heldBy(callerId) + amount;
    if (held > 0) this.#byCaller.set(callerId, held);
    else this.#byCaller.delete(callerId);
  }

  refusal(callerId: string | undefined): MCPError {
    const isOwnShare = this.heldBy(callerId) > 0 && this.total < this.#limit;
    const holder = isOwnShare ? "You have your share of the server's" : "The server is at its limit of";
    return new MCPError(ErrorCode.Unavailable, `${holder} ${this.#limit} ${this.#what}.`);
  }
}
