// Keeps a connection to the other server and its lists up to date, and tries again while it is down.

import type { ListKind } from "../cluster/bus.js";
import { ErrorCode } from "../protocol/errors.js";
import type { LooseObject } from "../protocol/types.js";
import { later, type Timer } from "../support/timers.js";
import { type SetUp, UpstreamConnection } from "./connection.js";
import { isRateLimit } from "./sdk.js";
import type { Listings } from "./selection.js";
import { Watch } from "./watch.js";

export interface LinkEvents {
  /** The resources that somebody here follows. */
  followed(): ReadonlySet<string>;
  /** A list that is missing could not be read. `changed` are those that the other server has said have changed. */
  listed(listings: Partial<Listings>, changed: readonly ListKind[], serverName: string | undefined): void;
  resourceUpdated(uri: string): void;
  failed(error: unknown, isDown: boolean): void;
}

/** Changes come in bursts. */
const CHANGE_DELAY_MS = 20;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 10_000;
/** Not every server tells of its changes. A whole period without trouble also ends the backing off. */
const POLL_MS = 60_000;

export class Link {
  readonly #setUp: SetUp;
  readonly #events: LinkEvents;
  readonly #closing = new AbortController();
  readonly #changed = new Set<ListKind>();
  #open: { connection: UpstreamConnection; watch: Watch } | undefined;
  #refreshing: Promise<void> = Promise.resolve();
  #isQueued = false;
  #timer: Timer | undefined;
  #dueAt = Number.POSITIVE_INFINITY;
  #retryMs = FIRST_RETRY_MS;
  #lastTroubleAt = 0;

  constructor(setUp: SetUp, events: LinkEvents) {
    this.#setUp = setUp;
    this.#events = events;
  }

  /** Nothing, while the other server is down. */
  get connection(): UpstreamConnection | undefined {
    return this.#open?.connection;
  }

  /** Connects if need be, and lists. One runs at a time, and at most one more waits. */
  refresh(): Promise<void> {
    if (this.#isQueued) return this.#refreshing;
    this.#isQueued = true;
    this.#refreshing = this.#refreshing.then(() => {
      this.#isQueued = false;
      return this.#closing.signal.aborted ? undefined : this.#refreshOrReconnect();
    });
    return this.#refreshing;
  }

  follow(uri: string): void {
    if (this.#open && !this.#open.watch.follows(uri)) this.#refreshIn(CHANGE_DELAY_MS);
  }

  /** Each trouble that comes soon after the last doubles the wait. */
  noteTrouble(): void {
    if (Date.now() - this.#lastTroubleAt > POLL_MS) this.#retryMs = FIRST_RETRY_MS;
    this.#lastTroubleAt = Date.now();
    if (this.#dueAt - Date.now() <= this.#retryMs) return;
    this.#refreshIn(this.#retryMs);
    this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    clearTimeout(this.#timer);
    await this.#disconnect();
    await this.#refreshing;
  }

  #refreshIn(delayMs: number): void {
    if (this.#closing.signal.aborted || Date.now() + delayMs >= this.#dueAt) return;
    clearTimeout(this.#timer);
    this.#dueAt = Date.now() + delayMs;
    this.#timer = later(delayMs, () => {
      this.#dueAt = Number.POSITIVE_INFINITY;
      void this.refresh();
    });
  }

  async #refreshOrReconnect(): Promise<void> {
    const wasOpen = this.#open !== undefined;
    try {
      this.#open ??= await this.#connect();
      await this.#list(this.#open.connection, this.#open.watch);
      this.#refreshIn(POLL_MS);
    } catch (error) {
      await this.#disconnect();
      if (this.#closing.signal.aborted) return;
      // A server that has only been restarted takes a new connection at once.
      if (wasOpen) return this.#refreshOrReconnect();
      this.#events.failed(error, true);
      this.noteTrouble();
    }
  }

  async #connect(): Promise<{ connection: UpstreamConnection; watch: Watch }> {
    const trouble = (): void => {
      if (this.connection === connection) this.noteTrouble();
    };
    const connection = new UpstreamConnection(this.#setUp, {
      trouble,
      resourceUpdated: this.#events.resourceUpdated,
      listChanged: (list) => {
        this.#changed.add(list);
        this.#refreshIn(CHANGE_DELAY_MS);
      },
    });
    await connection.open(this.#closing.signal);
    return { connection, watch: new Watch(connection.client, trouble) };
  }

  async #list({ client }: UpstreamConnection, watch: Watch): Promise<void> {
    const { signal } = this.#closing;
    signal.throwIfAborted();
    // First, so that no change falls between the lists and the watch.
    await this.#unlessRefused(watch.follow(this.#events.followed()));
    const changed = [...this.#changed];
    this.#changed.clear();

    const options = { cacheMode: "bypass" } as const;
    const read = (list: Promise<LooseObject>, field: string): Promise<LooseObject[] | undefined> =>
      this.#unlessRefused(list).then((result) => result?.[field]);
    const [prompt, tool, resource, template] = await Promise.all([
      read(client.listPrompts(undefined, options), "prompts"),
      read(client.listTools(undefined, options), "tools"),
      read(client.listResources(undefined, options), "resources"),
      read(client.listResourceTemplates(undefined, options), "resourceTemplates"),
    ]);
    signal.throwIfAborted();
    this.#events.listed({ prompt, tool, resource, template }, changed, client.getServerVersion()?.name);
  }

  /** A server that answers with an error is not down, and the rest of it is still served. */
  async #unlessRefused<T>(request: Promise<T>): Promise<T | undefined> {
    const { sdk } = this.#setUp;
    try {
      return await request;
    } catch (error) {
      if (!(error instanceof sdk.ProtocolError) && !isRateLimit(sdk, error)) throw error;
      if ((error as LooseObject).code === ErrorCode.MethodNotFound) return undefined;
      this.#events.failed(error, false);
      this.noteTrouble();
      return undefined;
    }
  }

  async #disconnect(): Promise<void> {
    const open = this.#open;
    this.#open = undefined;
    await open?.connection.close();
  }
}
