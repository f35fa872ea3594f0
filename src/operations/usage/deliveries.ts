// The record of deliveries: which commit each person's hosts have taken, and whose use they do not report.

import { hash } from "node:crypto";
import QuickLRU from "quick-lru";
import type { Call, Outcome } from "../../framework/core/call.js";
import { HOSTS } from "../../framework/hosts/hosts.js";
import { MCPError } from "../../framework/protocol/errors.js";
import { SYNC_LIST } from "../../framework/protocol/sync.js";
import type { JsonObject } from "../../framework/protocol/types.js";
import type { ServerInternals } from "../../framework/server/internals.js";
import { STABLE } from "../../framework/sources/published.js";
import type { View } from "../../framework/sources/view.js";
import { ensured } from "../../framework/support/maps.js";
import { Counts } from "./counts.js";
import { daysAgo } from "./days.js";
import {
  afterOffer,
  afterVisit,
  type DeliveryHistory,
  emptyHistory,
  type HostVisit,
  since,
} from "./delivery-history.js";
import { DeliveryHistories } from "./histories.js";
import type { PersonRow } from "./types.js";
import { findUnreportedFiles, LastUnreported, type Receiver, type UnreportedFiles } from "./unreported.js";

interface DeliveryEvent extends Pick<HostVisit, "digest" | "isFetch"> {
  /** Absent on a server that has no sign-in. */
  readonly user: string | undefined;
  readonly receiver: Receiver;
  /** Absent for a removed key, which gets nothing. */
  readonly view: View | undefined;
}

/** A host that keeps asking, and keeps getting the same answer, is written down this often. */
const REPEAT_MS = 60_000;

const ofServers = new WeakMap<ServerInternals, Deliveries>();

/** A row for each of one person's hosts, from any replica. */
export function latestDeliveries(server: ServerInternals, user: string): Promise<PersonRow[]> {
  return Deliveries.of(server).rows({ user });
}

export class Deliveries {
  /** Since the start, by host. */
  readonly counts = new Counts();
  readonly histories: DeliveryHistories;
  readonly #server: ServerInternals;
  /** By a history's id: a hash of the latest visit. */
  readonly #recent = new QuickLRU<string, string>({ maxSize: 10_000, maxAge: REPEAT_MS });

  private constructor(server: ServerInternals) {
    this.#server = server;
    this.histories = new DeliveryHistories(server);
    server.whenServing(({ observers }) => observers.push({ end: (call, outcome) => this.#recordSync(call, outcome) }));
  }

  static of(server: ServerInternals): Deliveries {
    return ensured(ofServers, server, () => new Deliveries(server));
  }

  /** It never rejects. */
  async record({ user, receiver, view, digest, isFetch }: DeliveryEvent): Promise<void> {
    const { host } = receiver;
    if (isFetch) this.counts.add(host, 1);
    const unreported = view && findUnreportedFiles(view, receiver);
    if (user === undefined) return unreported && this.#recordForNobody(unreported);

    const release = view?.releases[0];
    const channel = release ? (release.channel ?? STABLE) : null;
    const stable = this.#stableUnder(channel);
    const offer = { commit: release?.commit ?? null, channel, stable, digest, unreported };
    const id = historyId(user, host);
    if (this.#isRepeat(id, shortDigest(JSON.stringify(offer))) && !isFetch) return;
    await this.histories.change(id, (before = emptyHistory(user, host)) =>
      afterVisit(before, { ...offer, isFetch }, new Date().toISOString()),
    );
  }

  /** With `days`, each row also says what the host had in that time. */
  async rows({ user, days }: { user?: string; days?: number } = {}): Promise<PersonRow[]> {
    const ids = user === undefined ? undefined : HOSTS.map(({ id }) => historyId(user, id));
    const rows: PersonRow[] = [];
    for await (const history of this.histories.read({ ids })) {
      if (history.had.length > 0) rows.push(this.#row(history, days));
    }
    return rows.sort((a, b) => a.user.localeCompare(b.user) || a.host.localeCompare(b.host));
  }

  /** Rejects if any history cannot be read, since that host may be one that does not report. */
  async lastUnreported(): Promise<LastUnreported> {
    const onDamaged = (error: Error): never => {
      throw error;
    };
    const last = new LastUnreported();
    for await (const { unreported } of this.histories.read({ onDamaged })) {
      for (const spell of unreported) last.add(spell);
    }
    return last;
  }

  /** A sync names the hosts that it writes for when it lists its share. An export, or an older sync, names none. */
  #recordSync({ method, caller, params: { hosts, isForHome } }: Call, outcome: Outcome): void {
    if (method !== SYNC_LIST || outcome instanceof MCPError) return;
    const { tag, incomplete, withheld } = outcome as JsonObject;
    const view = this.#server.registry.viewFor(caller);
    const way = isForHome === true ? "home" : "project";
    // The hook cannot renew an issuer's token.
    const takesHook = way === "home" && (!caller || caller.isPersonalKey || caller.id.startsWith("key:"));
    const isWhole = Array.isArray(hosts) && typeof tag === "string" && !incomplete && !withheld;
    const named = Array.isArray(hosts) ? HOSTS.map(({ id }) => id).filter((id) => hosts.includes(id)) : ["other"];
    for (const host of named) {
      const receiver: Receiver = { host, way, takesHook };
      if (isWhole) void this.record({ user: caller?.userId, receiver, view, digest: tag, isFetch: true });
      else void this.#recordForNobody(findUnreportedFiles(view, receiver));
    }
  }

  /** Nothing tells when such files are replaced, so they count until their history expires. */
  async #recordForNobody(files: UnreportedFiles): Promise<void> {
    const id = shortDigest(JSON.stringify(files));
    if (files.kinds.length === 0 || this.#isRepeat(id, id)) return;
    await this.histories.change(id, () => afterOffer(emptyHistory("", ""), files, true, new Date().toISOString()));
  }

  #isRepeat(id: string, offer: string): boolean {
    if (this.#recent.get(id) === offer) return true;
    this.#recent.set(id, offer);
    return false;
  }

  /** A channel's commit is its branch's, and stays the same when stable moves under it. */
  #stableUnder(channel: string | null): string | undefined {
    if (channel === null || channel === STABLE) return undefined;
    return this.#server.registry.releases.find((release) => release.channel === STABLE)?.commit;
  }

  #row(history: DeliveryHistory, days: number | undefined): PersonRow {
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
}

function historyId(user: string, host: string): string {
  return shortDigest(`${host} ${user}`);
}

function shortDigest(text: string): string {
  return hash("sha256", text).slice(0, 32);
}
