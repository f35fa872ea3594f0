// Which commit each person's hosts have taken, by the marketplace or by sync. It is personal data, and is kept 90 days.

import { createHash } from "node:crypto";
import QuickLRU from "quick-lru";
import type { Call, Outcome } from "../../framework/core/call.js";
import { HOSTS } from "../../framework/hosts/hosts.js";
import { MCPError } from "../../framework/protocol/errors.js";
import { SYNC_LIST } from "../../framework/protocol/sync.js";
import type { JsonObject } from "../../framework/protocol/types.js";
import type { ServerInternals } from "../../framework/server/internals.js";
import { STABLE } from "../../framework/sources/published.js";
import { DamagedFile } from "../../framework/storage/stored.js";
import type { Logger } from "../../framework/support/logger.js";
import { ensured } from "../../framework/support/maps.js";
import { sparingLogger } from "../../framework/support/sparing-logger.js";
import { later, type Timer } from "../../framework/support/timers.js";
import { DAY_MS } from "./days.js";
import { afterVisit, type History, parseHistory, since, type Visit } from "./delivery-history.js";
import { type DeliveryRecords, recordPlaces } from "./delivery-records.js";
import { DAYS_TO_TRUST_CLOCK } from "./folder-parts.js";
import { type PersonRow, RETENTION_DAYS } from "./types.js";

export interface Delivery extends Pick<Visit, "host" | "digest" | "isFetch"> {
  /** Absent on a server that has no sign-in, where deliveries are only counted. */
  readonly user: string | undefined;
  /** Absent for a removed key, which gets nothing. */
  readonly release: { readonly commit: string | undefined; readonly channel: string | undefined } | undefined;
}

/** A host that keeps asking, and keeps getting the same answer, is written down this often. */
const REPEAT_MS = 60_000;
const FIRST_SWEEP_MS = 600_000;
const READS_AT_ONCE = 64;

const ledgers = new WeakMap<ServerInternals, Deliveries>();

/** A row for each of one person's hosts, from any replica. */
export function latestDeliveries(server: ServerInternals, user: string): Promise<PersonRow[]> {
  return Deliveries.of(server).rows({ user });
}

export class Deliveries {
  /** Since the start, by host. */
  readonly counts = new Map<string, number>();
  /** Where the record outlives this process, besides Redis. */
  folder: string | undefined;
  readonly #server: ServerInternals;
  readonly #recent = new QuickLRU<string, string>({ maxSize: 10_000, maxAge: REPEAT_MS });
  /** The latest change of each history, behind which the next waits. */
  readonly #changes = new Map<string, Promise<void>>();
  #logger: Logger | undefined;
  #sweep: Timer;

  private constructor(server: ServerInternals) {
    this.#server = server;
    this.#sweep = this.#sweepLater(FIRST_SWEEP_MS, 0);
    server.whenServing(({ observers }) => observers.push({ end: (call, outcome) => this.#noteSync(call, outcome) }));
    server.singletons.own("deliveries", async () => {
      clearTimeout(this.#sweep);
      await Promise.all(this.#changes.values());
    });
  }

  static of(server: ServerInternals): Deliveries {
    return ensured(ledgers, server, () => new Deliveries(server));
  }

  /** It never rejects, since no host is to go without its files for want of a record. */
  async record({ user, host, release, digest, isFetch }: Delivery): Promise<void> {
    if (isFetch) this.counts.set(host, (this.counts.get(host) ?? 0) + 1);
    if (user === undefined) return;
    const channel = release ? (release.channel ?? STABLE) : null;
    const stable = this.#stableUnder(channel);
    const visit: Visit = { user, host, commit: release?.commit ?? null, channel, stable, digest, isFetch };
    const offer = `${visit.commit} ${channel} ${stable} ${digest}`;
    const key = `${host} ${user}`;
    if (!isFetch && this.#recent.get(key) === offer) return;
    this.#recent.set(key, offer);
    await this.#change(idFor(user, host), (before) => afterVisit(before, visit, new Date().toISOString()));
  }

  /** With `days`, each row also says what the host had in that time. */
  async rows({ user, days }: { user?: string; days?: number } = {}): Promise<PersonRow[]> {
    await Promise.all(this.#changes.values());
    const ids = user === undefined ? await this.#ids() : HOSTS.map(({ id }) => idFor(user, id));
    const rows: PersonRow[] = [];
    while (ids.length > 0) {
      for (const history of await Promise.all(ids.splice(0, READS_AT_ONCE).map((id) => this.#read(id)))) {
        const kept = history && since(history, daysAgo(RETENTION_DAYS));
        if (kept) rows.push(this.#row(kept, days));
      }
    }
    return rows.sort((a, b) => a.user.localeCompare(b.user) || a.host.localeCompare(b.host));
  }

  /** A sync that writes names its hosts when it lists its share. */
  #noteSync({ method, caller, params: { hosts } }: Call, outcome: Outcome): void {
    if (method !== SYNC_LIST || !Array.isArray(hosts) || outcome instanceof MCPError) return;
    const { tag, incomplete, withheld } = outcome as JsonObject;
    if (typeof tag !== "string" || incomplete || withheld) return;
    const [release] = this.#server.registry.viewFor(caller).releases;
    for (const { id } of HOSTS) {
      if (hosts.includes(id)) void this.record({ user: caller?.userId, host: id, release, digest: tag, isFetch: true });
    }
  }

  #sweepLater(delayMs: number, sweepsDone: number): Timer {
    return later(delayMs, () => {
      this.#sweep = this.#sweepLater(DAY_MS, sweepsDone + 1);
      this.#deleteExpired(sweepsDone >= DAYS_TO_TRUST_CLOCK).catch((err) => this.#warn(err));
    });
  }

  /** If most of the record has expired at once, the clock may be wrong. */
  async #deleteExpired(isClockTrusted: boolean): Promise<void> {
    const ids = await this.#ids();
    if (!isClockTrusted && (await this.rows()).length <= ids.length / 2) return;
    for (const id of ids) await this.#change(id, (before) => before && since(before, daysAgo(RETENTION_DAYS)));
  }

  /** A channel's commit is its branch's, and stays the same when stable moves under it. */
  #stableUnder(channel: string | null): string | undefined {
    if (channel === null || channel === STABLE) return undefined;
    return this.#server.registry.releases.find((release) => release.channel === STABLE)?.commit;
  }

  #row(history: History, days: number | undefined): PersonRow {
    const { user, host, lastSeen, isBehind, had } = history;
    const { commit = null, channel = null } = had.at(-1) ?? {};
    const isServed = this.#server.registry.releases.some(
      (release) => (release.channel ?? STABLE) === channel && (release.commit ?? null) === commit,
    );
    const isLatest = channel === null || (isServed && history.stable === this.#stableUnder(channel));
    const row = { user, host, commit, channel, isCurrent: !isBehind && isLatest, lastSeen };
    if (days === undefined) return row;
    // A host that has not been seen in that time still had what it last took.
    return { ...row, had: [...(since(history, daysAgo(days))?.had ?? had.slice(-1))] };
  }

  #change(id: string, update: (before: History | undefined) => History | undefined): Promise<void> {
    const write = async (): Promise<void> => {
      const history = update(await this.#read(id));
      const text = JSON.stringify(history);
      await Promise.all(this.#places().map((place) => (history ? place.write(id, text) : place.delete(id))));
    };
    const change: Promise<void> = (this.#changes.get(id) ?? Promise.resolve())
      .then(write)
      .catch((err) => this.#warn(err))
      .finally(() => this.#changes.get(id) === change && this.#changes.delete(id));
    this.#changes.set(id, change);
    return change;
  }

  /** The newest copy. A damaged one counts as none, and the next delivery replaces it. */
  async #read(id: string): Promise<History | undefined> {
    let newest: History | undefined;
    for (const text of await Promise.all(this.#places().map((place) => place.read(id)))) {
      try {
        const history = text === undefined ? undefined : parseHistory(text, id);
        if (history && history.lastSeen > (newest?.lastSeen ?? "")) newest = history;
      } catch (err) {
        if (!(err instanceof DamagedFile)) throw err;
        this.#warn(err);
      }
    }
    return newest;
  }

  async #ids(): Promise<string[]> {
    return [...new Set((await Promise.all(this.#places().map((place) => place.ids()))).flat())];
  }

  #places(): DeliveryRecords[] {
    return recordPlaces(this.#server, "deliveries", this.folder);
  }

  #warn(err: unknown): undefined {
    this.#logger ??= sparingLogger(this.#server.logger);
    this.#logger.warn({ err }, "The record of deliveries could not be kept");
  }
}

function idFor(user: string, host: string): string {
  return createHash("sha256").update(`${host} ${user}`).digest("hex").slice(0, 32);
}

function daysAgo(days: number): string {
  return new Date(Date.now() - days * DAY_MS).toISOString();
}
