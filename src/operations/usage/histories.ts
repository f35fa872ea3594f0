// Keeps the histories of deliveries. They are personal data, and are deleted after 90 days.

import type { ServerInternals } from "../../framework/server/internals.js";
import { DamagedFile } from "../../framework/storage/stored.js";
import type { Logger } from "../../framework/support/logger.js";
import { sparingLogger } from "../../framework/support/sparing-logger.js";
import { later, type Timer } from "../../framework/support/timers.js";
import { DAY_MS, DAYS_TO_TRUST_CLOCK, daysAgo } from "./days.js";
import { type DeliveryHistory, parseHistory, since } from "./delivery-history.js";
import { type HistoryStore, historyStores } from "./history-stores.js";
import { RETENTION_DAYS } from "./types.js";

const FIRST_SWEEP_MS = 600_000;
const READS_AT_ONCE = 64;

interface ReadingOptions {
  /** Default: all. */
  ids?: string[];
  /** Default: it is logged, and counts as none. */
  onDamaged?: (error: DamagedFile) => void;
}

export class DeliveryHistories {
  /** Where they outlive this process, besides Redis. */
  folder: string | undefined;
  readonly #server: ServerInternals;
  /** The latest change of each history, behind which the next waits. */
  readonly #changes = new Map<string, Promise<void>>();
  #logger: Logger | undefined;
  #sweep: Timer;

  constructor(server: ServerInternals) {
    this.#server = server;
    this.#sweep = this.#sweepLater(FIRST_SWEEP_MS, 0);
    server.singletons.own("deliveries", async () => {
      clearTimeout(this.#sweep);
      await Promise.all(this.#changes.values());
    });
  }

  /** Each without what has expired, whether or not that has been deleted yet. */
  async *read({ ids, onDamaged }: ReadingOptions = {}): AsyncGenerator<DeliveryHistory> {
    await Promise.all(this.#changes.values());
    const unread = [...(ids ?? (await this.#ids()))];
    while (unread.length > 0) {
      const batch = unread.splice(0, READS_AT_ONCE).map((id) => this.#readNewest(id, onDamaged));
      for (const history of (await Promise.all(batch)).map(withoutExpired)) {
        if (history) yield history;
      }
    }
  }

  /** A damaged history is replaced. It never rejects, since no host is to go without its files for want of a record. */
  change(id: string, update: (before: DeliveryHistory | undefined) => DeliveryHistory | undefined): Promise<void> {
    const write = async (): Promise<void> => {
      const history = update(await this.#readNewest(id));
      const text = JSON.stringify(history);
      await Promise.all(this.#stores().map((store) => (history ? store.write(id, text) : store.delete(id))));
    };
    const change: Promise<void> = (this.#changes.get(id) ?? Promise.resolve())
      .then(write)
      .catch(this.#warn)
      .finally(() => this.#changes.get(id) === change && this.#changes.delete(id));
    this.#changes.set(id, change);
    return change;
  }

  #sweepLater(delayMs: number, sweepsDone: number): Timer {
    return later(delayMs, () => {
      this.#sweep = this.#sweepLater(DAY_MS, sweepsDone + 1);
      this.#deleteExpired(sweepsDone >= DAYS_TO_TRUST_CLOCK).catch(this.#warn);
    });
  }

  /** If most of them have expired at once, the clock may be wrong. */
  async #deleteExpired(isClockTrusted: boolean): Promise<void> {
    const ids = await this.#ids();
    let kept = 0;
    for await (const _ of this.read({ ids })) kept++;
    if (!isClockTrusted && kept <= ids.length / 2) return;
    for (const id of ids) await this.change(id, withoutExpired);
  }

  /** The folder and Redis may each have a copy. */
  async #readNewest(
    id: string,
    onDamaged: ReadingOptions["onDamaged"] = this.#warn,
  ): Promise<DeliveryHistory | undefined> {
    let newest: DeliveryHistory | undefined;
    for (const text of await Promise.all(this.#stores().map((store) => store.read(id)))) {
      if (text === undefined) continue;
      try {
        const history = parseHistory(text, id);
        if (!newest || history.lastSeen > newest.lastSeen) newest = history;
      } catch (error) {
        if (!(error instanceof DamagedFile)) throw error;
        onDamaged(error);
      }
    }
    return newest;
  }

  async #ids(): Promise<string[]> {
    const lists = await Promise.all(this.#stores().map((store) => store.ids()));
    return [...new Set(lists.flat())];
  }

  #stores(): HistoryStore[] {
    return historyStores(this.#server, this.folder);
  }

  readonly #warn = (err: unknown): void => {
    this.#logger ??= sparingLogger(this.#server.logger);
    this.#logger.warn({ err }, "The record of deliveries could not be kept");
  };
}

function withoutExpired(history: DeliveryHistory | undefined): DeliveryHistory | undefined {
  return history && since(history, daysAgo(RETENTION_DAYS));
}
