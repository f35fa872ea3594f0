import QuickLRU from "quick-lru";
import type { Cluster } from "./cluster.js";

export interface Rate {
  calls: number;
  perMs: number;
}

interface Window {
  endsAt: number;
  used: number;
  /** Calls that the cluster has not heard of yet. */
  unreported: number;
  reporting: boolean;
}

const MOST_CALLERS = 50_000;

/**
 * Counts each caller's calls in fixed windows. No call waits for the cluster: a replica decides by what it knows, and
 * reports afterwards. So a burst can pass the limit by what the other replicas admit within one round trip.
 */
export class RateLimiter {
  readonly #windows = new QuickLRU<string, Window>({ maxSize: MOST_CALLERS });
  readonly #rate: Rate;
  readonly #cluster: Cluster | undefined;

  constructor(rate: Rate, cluster: Cluster | undefined) {
    this.#rate = rate;
    this.#cluster = cluster;
  }

  /** Counts a call and gives 0, or refuses it and gives the milliseconds to wait. */
  take(caller: string): number {
    const now = Date.now();
    let window = this.#windows.get(caller);
    if (!window || window.endsAt <= now) {
      window = { endsAt: now + this.#rate.perMs, used: 0, unreported: 0, reporting: false };
      this.#windows.set(caller, window);
    }
    if (window.used >= this.#rate.calls) return window.endsAt - now;
    window.used++;
    window.unreported++;
    if (this.#cluster && !window.reporting) void this.#report(this.#cluster, caller, window);
    return 0;
  }

  async #report(cluster: Cluster, caller: string, window: Window): Promise<void> {
    window.reporting = true;
    try {
      while (window.unreported > 0) {
        const amount = window.unreported;
        window.unreported = 0;
        const { total, ttlMs } = await cluster.increment(`rate:${caller}`, amount, this.#rate.perMs);
        window.used = total + window.unreported;
        window.endsAt = Date.now() + ttlMs;
      }
    } catch {
      // While the cluster is down, each replica keeps to the limit by itself.
    }
    window.reporting = false;
  }
}
