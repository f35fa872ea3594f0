// Keeps a connection to Redis. The client would reconnect by itself, but it waits for ever on a Redis that accepts and
// then says nothing, so each attempt gets new clients and a deadline.

import { createClient, ErrorReply, type RedisClientType } from "@redis/client";
import { ErrorCode, MCPError } from "../protocol/errors.js";
import { finishesWithin, later, type Timer } from "../support/timers.js";
import type { ClusterEvents } from "./cluster.js";
import { OutageLog } from "./outage-log.js";
import { type RedisAddress, readRedisUrl } from "./redis-url.js";

/** Redis cuts off a subscriber whose replies pile up, so large values travel on a connection of their own. */
interface Clients {
  commands: RedisClientType;
  subscriber: RedisClientType;
}

const COMMAND_LIMIT_MS = 1250;
const CONNECT_LIMIT_MS = 5000;
const PATIENCE_STEP_MS = 250;
const HEARTBEAT_MS = 5000;
const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 1000;

export class RedisLink {
  readonly channel: string;
  readonly #address: RedisAddress;
  readonly #prefix: string;
  #events!: ClusterEvents;
  #log!: OutageLog;
  /** Those that are connected or connecting. */
  #clients: Clients | undefined;
  #isReady = false;
  /** Commands wait for the first attempt, so that a server need not. Later they fail at once. */
  #firstAttempt: Promise<void> | undefined;
  #failures = 0;
  #timer: Timer | undefined;

  constructor(url: string, prefix: string) {
    this.#address = readRedisUrl(url);
    this.#prefix = prefix;
    // Channels span all of a Redis's databases.
    this.channel = `${prefix}bus:${this.#address.database}`;
  }

  open(events: ClusterEvents): void {
    if (this.#events) throw new Error("Each server needs a redis() of its own");
    this.#events = events;
    this.#log = new OutageLog(events.logger, this.#address);
    this.#firstAttempt = this.#connect().then(() => {
      this.#firstAttempt = undefined;
    });
  }

  async run<T>(command: (client: RedisClientType) => Promise<T>): Promise<T> {
    if (this.#firstAttempt) await finishesWithin(COMMAND_LIMIT_MS, this.#firstAttempt);
    const clients = this.#clients;
    if (!clients || !this.#isReady) throw unavailable("cannot be reached");
    try {
      return await answeredWithin(COMMAND_LIMIT_MS, command(clients.commands));
    } catch (error) {
      // After a failover the old primary is read-only, and its name leads to the new one.
      if (error instanceof ErrorReply && !/^(READONLY|EXECABORT)/.test(error.message)) {
        this.#log.refused(error);
        throw unavailable("refused a command");
      }
      this.#fail(clients, error);
      throw unavailable("cannot be reached");
    }
  }

  async close(): Promise<void> {
    // Replies come in order, so this lets the last commands out.
    if (this.#isReady) await this.run((client) => client.ping()).catch(() => {});
    this.#disconnect();
  }

  async #connect(): Promise<void> {
    const clients = { commands: this.#createClient(), subscriber: this.#createClient() };
    this.#clients = clients;
    for (const client of Object.values(clients)) client.on("error", (error) => this.#fail(clients, error));
    const { commands, subscriber } = clients;
    const prepared = Promise.all([
      // A write that changes nothing, to learn that this Redis takes writes.
      commands.connect().then(() => commands.del("probe")),
      subscriber.connect().then(() => subscriber.subscribe(this.channel, (text) => this.#events.onMessage(text))),
    ]);
    if (!(await this.#awaitOrFail(clients, CONNECT_LIMIT_MS, prepared))) return;

    this.#isReady = true;
    this.#watch(clients);
    void this.#warnOfEviction(commands);
    if (this.#failures === 0) return;
    this.#failures = 0;
    this.#log.recovered();
    this.#events.onRecovered();
  }

  /** Managed services allow INFO, though not CONFIG. */
  async #warnOfEviction(client: RedisClientType): Promise<void> {
    const info = await client.info("memory").catch(() => "");
    const policy = /^maxmemory_policy:(\S+)/m.exec(info)?.[1] ?? "noeviction";
    if (policy !== "noeviction") this.#log.evicts(policy);
  }

  #createClient(): RedisClientType {
    const client = createClient({
      url: this.#address.url,
      keyPrefix: this.#prefix,
      socket: { reconnectStrategy: false, connectTimeout: CONNECT_LIMIT_MS, ...this.#address.tls },
      maintNotifications: "disabled",
    });
    // The server's ports decide how long the process lives.
    client.unref();
    return client;
  }

  /** Without it, a subscriber whose connection has died in silence would never know. */
  #watch(clients: Clients): void {
    this.#timer = later(HEARTBEAT_MS, async () => {
      const pings = Promise.all([clients.commands.ping(), clients.subscriber.ping()]);
      if (await this.#awaitOrFail(clients, COMMAND_LIMIT_MS, pings)) this.#watch(clients);
    });
  }

  /** Says whether these clients are still the ones in use. */
  async #awaitOrFail(clients: Clients, limitMs: number, work: Promise<unknown>): Promise<boolean> {
    await answeredWithin(limitMs, work).catch((error) => this.#fail(clients, error));
    return this.#clients === clients;
  }

  #fail(clients: Clients, error: unknown): void {
    if (this.#clients !== clients) return;
    this.#disconnect();
    this.#log.down(error);
    const backoffMs = Math.min(FIRST_RETRY_MS * 2 ** this.#failures++, LONGEST_RETRY_MS);
    this.#timer = later(backoffMs * (0.5 + Math.random() / 2), () => void this.#connect());
  }

  #disconnect(): void {
    const clients = this.#clients;
    this.#clients = undefined;
    this.#isReady = false;
    clearTimeout(this.#timer);
    clients?.commands.destroy();
    clients?.subscriber.destroy();
  }
}

/** Waits in steps, so that a pause of this process counts as one step, and is not taken for an outage. */
async function answeredWithin<T>(limitMs: number, answer: Promise<T>): Promise<T> {
  for (let waitedMs = 0; waitedMs < limitMs; waitedMs += PATIENCE_STEP_MS) {
    if (await finishesWithin(PATIENCE_STEP_MS, answer)) return answer;
  }
  throw new Error(`no answer in ${limitMs} ms`);
}

function unavailable(what: string): MCPError {
  return new MCPError(ErrorCode.Unavailable, `This request needs Redis, which ${what}. Try again shortly.`);
}
