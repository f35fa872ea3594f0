import { later, type Timer } from "../../framework/support/timers.js";
import { retainedDays } from "./days.js";
import type { KeyedParts } from "./keyed-parts.js";
import { type PartStore, talliesIn } from "./part.js";

const CHECK_MS = 2000;

/** Gives Redis what it lacks of a replica's own store: after it has lost its data, or was down when the replica closed. */
export class Replenisher {
  readonly #own: PartStore;
  readonly #shared: KeyedParts;
  #timer: Timer;
  #isDue = false;
  #isStopped = false;

  constructor(own: PartStore, shared: KeyedParts) {
    this.#own = own;
    this.#shared = shared;
    this.#timer = later(0, () => void this.#check());
  }

  stop(): void {
    this.#isStopped = true;
    clearTimeout(this.#timer);
  }

  async #check(): Promise<void> {
    try {
      if (await this.#shared.renewMarker()) this.#isDue = true;
      if (this.#isDue) await this.#copyAll();
      this.#isDue = false;
    } catch {
      // The outage is logged where it is met, and the next check tries again.
    }
    if (!this.#isStopped) this.#timer = later(CHECK_MS, () => void this.#check());
  }

  async #copyAll(): Promise<void> {
    for (const day of retainedDays().reverse()) {
      for (const id of await this.#own.ids(day)) {
        const own = await this.#own.read(day, id);
        const shared = await this.#shared.read(day, id);
        if (own && own !== shared && countIn(day, id, own) > countIn(day, id, shared)) {
          await this.#shared.write(day, id, own);
        }
      }
    }
  }
}

function countIn(day: string, id: string, text: string | undefined): number {
  try {
    return text ? talliesIn(day, id, text).reduce((sum, { count }) => sum + count, 0) : 0;
  } catch {
    return 0;
  }
}
