import type { Caller } from "../access/caller.js";
import type { ListKind } from "../cluster/bus.js";
import { encodeNotification, payloadText, type ResultEncoder } from "../protocol/encode.js";
import type { JsonObject, RequestId } from "../protocol/types.js";
import { MetaKey } from "../protocol/versions.js";
import { later, type Timer } from "../support/timers.js";
import { heapBytesOf } from "./limits/heap-bytes.js";
import { Hold, type MemoryBudget, SMALL_BYTES } from "./limits/memory-budget.js";
import { Quota } from "./limits/quota.js";
import type { MessageStream } from "./transport.js";

export const LIST_KINDS: readonly ListKind[] = ["prompts", "tools", "resources"];

/** A client that waits for notifications. There can be tens of thousands, so it holds little. */
export class Subscription {
  /** The resources that it follows. */
  uris: Set<string> | undefined;
  /** Set while another stream of the same session gets the notifications. */
  isMuted = false;
  /** Set if the client is a known host. */
  isOfHost = false;
  /** Runs when it ends. */
  onEnd: (() => void) | undefined;
  expiry: Timer | undefined;
  hold: Hold | undefined;

  constructor(
    readonly stream: MessageStream,
    readonly caller: Caller | undefined,
    readonly lists: readonly ListKind[],
    /** The id of a modern client's `subscriptions/listen` request, and the connection that can cancel it. */
    readonly id?: RequestId,
    readonly scope?: string,
  ) {}

  notify(method: string, params?: JsonObject): void {
    if (this.isMuted) return;
    const { id } = this;
    const tagged = id === undefined ? params : { ...params, _meta: { [MetaKey.subscriptionId]: id } };
    this.stream.write(encodeNotification(method, tagged));
  }
}

export class Subscriptions implements Iterable<Subscription> {
  /** Each is told when the resources that a subscription follows have changed. */
  readonly onFollow: ((subscription: Subscription) => void)[] = [];
  readonly #all = new Set<Subscription>();
  readonly #watched = new WeakSet<AbortSignal>();
  readonly #quota: Quota;
  readonly #memory: MemoryBudget;
  readonly #encoder: ResultEncoder;
  #isClosed = false;

  constructor(limit: number, memory: MemoryBudget, encoder: ResultEncoder) {
    this.#quota = new Quota(limit, "open streams (limits.streams)");
    this.#memory = memory;
    this.#encoder = encoder;
  }

  get size(): number {
    return this.#all.size;
  }

  [Symbol.iterator](): Iterator<Subscription> {
    return this.#all.values();
  }

  /** Throws if there is no room. Call it before opening a stream, while an HTTP status can still be set. */
  checkRoom(caller: Caller | undefined, bytes = 0): void {
    if (!this.#quota.hasRoom(caller?.id)) throw this.#quota.refusal(caller?.id);
    if (bytes > SMALL_BYTES && !this.#memory.makeRoom(caller?.id, bytes)) throw this.#memory.refusal(caller?.id);
  }

  /** During shutdown the stream ends at once. Clients open another after an end, but give up after a refusal. */
  add(subscription: Subscription): void {
    const { caller, stream } = subscription;
    this.#all.add(subscription);
    this.#quota.count(caller?.id, 1);
    if (caller?.expiresAt) subscription.expiry = later(caller.expiresAt - Date.now(), () => this.end(subscription));
    if (caller?.revoked) this.#endOn(caller.revoked);
    stream.onClose(() => this.#remove(subscription));
    if (this.#isClosed || caller?.revoked?.aborted) this.end(subscription);
  }

  /** Counts what a subscription follows against the memory budget. It is ended if there is no room. */
  weigh(subscription: Subscription): void {
    const { uris = [], id, caller } = subscription;
    for (const listener of this.onFollow) listener(subscription);
    const bytes = heapBytesOf([id, ...uris]);
    subscription.hold?.release();
    if (bytes <= SMALL_BYTES || !this.#all.has(subscription)) return;
    subscription.hold ??= new Hold(this.#memory, caller?.id);
    if (this.#memory.makeRoom(caller?.id, bytes)) subscription.hold.resize(bytes);
    else this.end(subscription);
  }

  /** Says whether there was one to cancel. */
  cancel(scope: string, id: RequestId): boolean {
    for (const subscription of this.#all) {
      if (subscription.id !== id || subscription.scope !== scope) continue;
      this.#remove(subscription);
      subscription.stream.end();
      return true;
    }
    return false;
  }

  /** A result for the `subscriptions/listen` request tells a modern client that the end is not a fault. */
  end(subscription: Subscription): void {
    const { id, stream } = subscription;
    this.#remove(subscription);
    if (id !== undefined) {
      stream.write(payloadText(this.#encoder.encode(id, { _meta: { [MetaKey.subscriptionId]: id } }, true)));
      if (stream.isShared) stream.write(encodeNotification("notifications/cancelled", { requestId: id }));
    }
    stream.end();
  }

  close(): void {
    this.#isClosed = true;
    for (const subscription of this.#all) this.end(subscription);
  }

  /** One listener serves all the streams of a key, which can be thousands. */
  #endOn(revoked: AbortSignal): void {
    if (this.#watched.has(revoked)) return;
    this.#watched.add(revoked);
    revoked.addEventListener("abort", () => {
      for (const subscription of this.#all) if (subscription.caller?.revoked === revoked) this.end(subscription);
    });
  }

  #remove(subscription: Subscription): void {
    if (!this.#all.delete(subscription)) return;
    this.#quota.count(subscription.caller?.id, -1);
    clearTimeout(subscription.expiry);
    subscription.hold?.release();
    subscription.onEnd?.();
  }
}
