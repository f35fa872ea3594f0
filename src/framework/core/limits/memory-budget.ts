import type { MCPError } from "../../protocol/errors.js";
import { later, type Timer } from "../../support/timers.js";
import { Quota } from "./quota.js";

/** A message up to this size is not counted, so that small calls are served however full the budget is. */
export const SMALL_BYTES = 4096;

/** When room is short, a client that has sent or taken nothing for this long gives way to one that is active. */
const STALLED_MS = 500;
/** With room to spare, a transfer may stand still for this long. */
const LONGEST_STALL_MS = 30_000;

/** `limits.heldBytes`: one budget for bodies that are arriving, calls under way, and answers that are leaving. */
export class MemoryBudget {
  readonly #quota: Quota;
  /** Those that wait for their client, longest first. */
  readonly #waiting = new Map<Hold, { since: number; drop: () => void }>();

  constructor(limit: number) {
    this.#quota = new Quota(limit, "bytes held for clients (limits.heldBytes)");
  }

  /** Drops stalled clients until there is room, and says whether there is. */
  makeRoom(callerId: string | undefined, bytes: number): boolean {
    // Asking for double leaves room for smaller messages. One message by itself always fits.
    const fits = (): boolean => this.#quota.total === 0 || this.#quota.hasRoom(callerId, 2 * bytes);
    const stalledBefore = Date.now() - STALLED_MS;
    for (const [hold, { since, drop }] of this.#waiting) {
      if (fits() || since > stalledBefore) break;
      // A caller who already holds bytes can push out only their own.
      if (hold.callerId !== callerId && this.#quota.heldBy(callerId) > 0) continue;
      hold.release();
      drop();
    }
    return fits();
  }

  refusal(callerId: string | undefined): MCPError {
    return this.#quota.refusal(callerId);
  }

  /** For `Hold` alone. */
  count(hold: Hold, bytes: number): void {
    this.#quota.count(hold.callerId, bytes);
  }

  /** For `Hold` alone. Without `drop`, the hold no longer waits. */
  setWaiting(hold: Hold, drop: (() => void) | undefined): void {
    this.#waiting.delete(hold);
    if (drop) this.#waiting.set(hold, { since: Date.now(), drop });
  }
}

/** The bytes that one body, call or answer keeps in memory. */
export class Hold {
  readonly #budget: MemoryBudget;
  #bytes = 0;
  #timer: Timer | undefined;

  constructor(
    budget: MemoryBudget,
    readonly callerId: string | undefined,
  ) {
    this.#budget = budget;
  }

  /** Throws if there is no room. */
  take(bytes: number): void {
    this.resume();
    // What it has is set aside, so that one large message is never refused for its own first part.
    const wanted = this.#bytes + bytes;
    this.resize(0);
    if (!this.#budget.makeRoom(this.callerId, wanted)) throw this.#budget.refusal(this.callerId);
    this.resize(wanted);
  }

  /** For bytes that are already in memory, whether there is room or not. */
  resize(bytes: number): void {
    this.#budget.count(this, bytes - this.#bytes);
    this.#bytes = bytes;
  }

  /** It now waits for a person. `drop` runs if the room is needed. */
  awaitAnswer(drop: () => void): void {
    this.resume();
    this.#budget.setWaiting(this, drop);
  }

  /** It now waits for the network. `drop` runs if the room is needed, or if nothing moves for long. */
  awaitTransfer(drop: () => void): void {
    this.awaitAnswer(drop);
    this.#timer = later(LONGEST_STALL_MS, drop);
  }

  resume(): void {
    clearTimeout(this.#timer);
    this.#budget.setWaiting(this, undefined);
  }

  release(): void {
    this.resume();
    this.resize(0);
  }
}
