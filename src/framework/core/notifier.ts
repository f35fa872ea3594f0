import QuickLRU from "quick-lru";
import type { Caller } from "../access/caller.js";
import type { Bus, ListKind } from "../cluster/bus.js";
import type { Changes, Concern, ListChange } from "../sources/changes.js";
import type { Timer } from "../support/timers.js";
import { LIST_KINDS, type Subscription, type Subscriptions } from "./subscriptions.js";

interface DatedListChange extends ListChange {
  readonly at: number;
}

const everybody: Concern = () => true;

const BURST_MS = 15;
/** A Worker's timers die with the request that set them, so there a burst is what happens in one tick. */
const IS_WORKER = (globalThis as { navigator?: { userAgent?: string } }).navigator?.userAgent === "Cloudflare-Workers";
const MOST_REMEMBERED = 1000;

/** Tells subscribers what has changed, once for each burst of changes. */
export class Notifier {
  readonly #subscriptions: Subscriptions;
  readonly #bus: Bus;
  readonly #canRead: (uri: string, caller: Caller | undefined) => boolean;
  readonly #changes = new Map<string, DatedListChange>();
  readonly #updatedUris = new Map<string, Concern[]>();
  readonly #history = new QuickLRU<string, DatedListChange>({ maxSize: MOST_REMEMBERED });
  /** When each resource was last updated. It is complete from `#updatesKnownSince` on. */
  readonly #updatedAt = new QuickLRU<string, number>({
    maxSize: MOST_REMEMBERED,
    onEviction: (_uri, at) => {
      this.#updatesKnownSince = Math.max(this.#updatesKnownSince, at + 1);
    },
  });
  #updatesKnownSince = Date.now();
  #hasUnsharedChanges = false;
  #timer: Timer | undefined;

  constructor(subscriptions: Subscriptions, bus: Bus, canRead: (uri: string, caller: Caller | undefined) => boolean) {
    this.#subscriptions = subscriptions;
    this.#bus = bus;
    this.#canRead = canRead;
    // A session that is older than this process may have listed what an earlier release served.
    for (const list of LIST_KINDS) this.#history.set(list, { ...forEverybody(list), at: Date.now() - 1 });
    bus.on("listChanged", (list) => this.#listChanged(forEverybody(list)));
    bus.on("resourceUpdated", (uri) => this.#resourceUpdated(uri));
    bus.on("recovered", () => {
      for (const list of LIST_KINDS) this.#listChanged(forEverybody(list));
      for (const { uris } of subscriptions) for (const uri of uris ?? []) this.#resourceUpdated(uri);
      this.#updatesKnownSince = Date.now();
      if (!this.#hasUnsharedChanges) return;
      this.#hasUnsharedChanges = false;
      void this.#share(bus.tellOthers("recovered", undefined));
    });
  }

  /** For changes to what this process serves. Each replica has its own. */
  announce({ lists, resources }: Changes): void {
    for (const change of lists) this.#listChanged(change);
    for (const { uri, concerns } of resources) this.#resourceUpdated(uri, concerns);
  }

  /** Tells the other replicas too. */
  async shareListChanged(list: ListKind): Promise<void> {
    this.#listChanged(forEverybody(list));
    await this.#share(this.#bus.tellOthers("listChanged", list));
  }

  async shareResourceUpdated(uri: string): Promise<void> {
    this.#resourceUpdated(uri);
    await this.#share(this.#bus.tellOthers("resourceUpdated", uri));
  }

  /** Tells a new subscription what changed while it had no stream open. */
  catchUp(subscription: Subscription, since: number): void {
    const missed = [...this.#history].filter(([key, { at }]) => at >= since && !this.#changes.has(key));
    tellOfChanges(
      subscription,
      missed.map(([, change]) => change),
    );
  }

  /** The same, for a resource that it followed on an earlier stream. */
  catchUpOn(uri: string, subscription: Subscription, since: number): void {
    const mayHaveChanged = since < this.#updatesKnownSince || (this.#updatedAt.peek(uri) ?? 0) >= since;
    if (mayHaveChanged && !this.#updatedUris.has(uri)) this.#tellOfUpdate(subscription, uri);
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const changes = [...this.#changes.values()];
    for (const subscription of this.#subscriptions) {
      tellOfChanges(subscription, changes);
      if (subscription.uris && this.#updatedUris.size > 0) this.#tellOfUpdates(subscription, subscription.uris);
    }
    this.#changes.clear();
    this.#updatedUris.clear();
  }

  /** The others may never have lost the cluster, so they must be told that this replica did. */
  #share(telling: Promise<void>): Promise<void> {
    return telling.catch(() => {
      this.#hasUnsharedChanges = true;
    });
  }

  #listChanged(listChange: ListChange): void {
    const key = listChange.list + listChange.key;
    const change = { ...listChange, at: Date.now() };
    this.#history.set(key, change);
    if (this.#awaitBurst()) this.#changes.set(key, change);
  }

  #resourceUpdated(uri: string, concerns: Concern = everybody): void {
    this.#updatedAt.set(uri, Date.now());
    const known = this.#updatedUris.get(uri) ?? [];
    if (this.#awaitBurst() && !known.includes(concerns)) this.#updatedUris.set(uri, [...known, concerns]);
  }

  #tellOfUpdates(subscription: Subscription, followed: Set<string>): void {
    for (const uri of followed.size < this.#updatedUris.size ? followed : this.#updatedUris.keys()) {
      const isNews = followed.has(uri) && this.#updatedUris.get(uri)?.some((concerns) => concerns(subscription.caller));
      if (isNews) this.#tellOfUpdate(subscription, uri);
    }
  }

  #tellOfUpdate(subscription: Subscription, uri: string): void {
    if (this.#canRead(uri, subscription.caller)) subscription.notify("notifications/resources/updated", { uri });
  }

  /** Says whether anybody is there to tell. */
  #awaitBurst(): boolean {
    if (this.#subscriptions.size === 0) return false;
    if (!IS_WORKER) this.#timer ??= setTimeout(() => this.flush(), BURST_MS);
    else if (this.#changes.size + this.#updatedUris.size === 0) queueMicrotask(() => this.flush());
    return true;
  }
}

function forEverybody(list: ListKind): ListChange {
  return { list, key: "", concerns: everybody };
}

function tellOfChanges(subscription: Subscription, changes: readonly DatedListChange[]): void {
  for (const list of subscription.lists) {
    const isVisible = changes.some(
      (change) =>
        change.list === list &&
        (subscription.isOfHost || !change.isForHostsOnly) &&
        change.concerns(subscription.caller),
    );
    if (isVisible) subscription.notify(`notifications/${list}/list_changed`);
  }
}
