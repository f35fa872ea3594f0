import type { Caller } from "../access/caller.js";
import type { Bus } from "../cluster/bus.js";
import type { Notifier } from "../core/notifier.js";
import { LIST_KINDS, Subscription, type Subscriptions } from "../core/subscriptions.js";
import type { MessageStream } from "../core/transport.js";
import { hostOfClient } from "../hosts/hosts.js";
import { later, type Timer } from "../support/timers.js";
import type { Session } from "./session.js";
import { SESSION_STATE_TTL_MS, type SessionState } from "./session-state.js";

const RECONCILED_AT_ONCE = 32;

/** The streams on which handshake clients hear notifications. */
export class SessionStreams {
  readonly #subscriptions: Subscriptions;
  readonly #notifier: Notifier;
  readonly #state: SessionState;
  readonly #bus: Bus;
  /** By scope, oldest first. A notification may go out on only one of a session's streams: the newest. */
  readonly #streams = new Map<string, Subscription[]>();
  /** Runs while there are streams, so that what they follow never expires under them. */
  #renewal: Timer | undefined;

  constructor(subscriptions: Subscriptions, notifier: Notifier, state: SessionState, bus: Bus) {
    this.#subscriptions = subscriptions;
    this.#notifier = notifier;
    this.#state = state;
    this.#bus = bus;
    bus.on("subscribed", ({ scope, uri, subscribed }) => this.#followHere(scope, uri, subscribed));
    bus.on("recovered", () => void this.#reconcileAll());
  }

  /** Throws if there is no room for another. Call it while an HTTP status can still be set. */
  checkRoom(caller: Caller | undefined): void {
    this.#subscriptions.checkRoom(caller);
  }

  open(session: Session, scope: string, stream: MessageStream, caller: Caller | undefined): void {
    const subscription = new Subscription(stream, caller, LIST_KINDS);
    subscription.isOfHost = hostOfClient(session.info.name) !== undefined;
    const others = this.#streams.get(scope) ?? [];
    for (const other of others) other.isMuted = true;
    this.#streams.set(scope, [...others, subscription]);
    subscription.onEnd = () => this.#forget(scope, subscription);
    this.#subscriptions.add(subscription);
    const since = session.claims.begunAt ?? Date.now();
    this.#notifier.catchUp(subscription, since);
    void this.#reconcile(scope, subscription, since);
    if (!this.#renewal) this.#renewLater();
  }

  /** Tells the session's streams, on every replica, of a change that the store already has. */
  async follow(scope: string, uri: string, subscribed: boolean): Promise<void> {
    this.#followHere(scope, uri, subscribed);
    await this.#bus.tellOthers("subscribed", { scope, uri, subscribed });
  }

  #followHere(scope: string, uri: string, subscribed: boolean): void {
    for (const subscription of this.#streams.get(scope) ?? []) {
      setFollowed(subscription, uri, subscribed);
      this.#subscriptions.weigh(subscription);
    }
  }

  /**
   * Brings a stream and the store into line, and renews the store's copy. While the cluster is down the stream goes on
   * with what it has, and this runs again when it is back.
   */
  async #reconcile(scope: string, subscription: Subscription, since: number): Promise<void> {
    const held = new Set(subscription.uris);
    try {
      const stored = await this.#state.followed(scope);
      for (const uri of stored) {
        if (held.delete(uri) || subscription.uris?.has(uri)) continue;
        setFollowed(subscription, uri, true);
        this.#notifier.catchUpOn(uri, subscription, since);
      }
      // An empty set may be a Redis that has restarted, and gets it all back. Otherwise one write renews it.
      const written = stored.length === 0 ? [...(subscription.uris ?? [])] : stored.slice(0, 1);
      if (stored.length > 0) for (const uri of held) setFollowed(subscription, uri, false);
      this.#subscriptions.weigh(subscription);
      await Promise.all(written.map((uri) => this.#state.renew(scope, uri)));
    } catch {
      // The cluster has logged it.
    }
  }

  /** A few at a time, so that thousands of streams do not swamp a Redis that has just come back. */
  async #reconcileAll(): Promise<void> {
    const waiting = [...this.#streams].values();
    const work = async (): Promise<void> => {
      for (const [scope, streams] of waiting) for (const each of streams) await this.#reconcile(scope, each, 0);
    };
    await Promise.all(Array.from({ length: RECONCILED_AT_ONCE }, work));
  }

  #renewLater(): void {
    this.#renewal = later(SESSION_STATE_TTL_MS / 2, () => {
      this.#renewal = undefined;
      if (this.#streams.size === 0) return;
      this.#renewLater();
      void this.#reconcileAll();
    });
  }

  #forget(scope: string, gone: Subscription): void {
    const rest = this.#streams.get(scope)?.filter((subscription) => subscription !== gone) ?? [];
    const newest = rest.at(-1);
    if (newest) {
      newest.isMuted = false;
      this.#streams.set(scope, rest);
    } else {
      this.#streams.delete(scope);
    }
  }
}

function setFollowed(subscription: Subscription, uri: string, subscribed: boolean): void {
  subscription.uris ??= new Set();
  if (subscribed) subscription.uris.add(uri);
  else subscription.uris.delete(uri);
}
