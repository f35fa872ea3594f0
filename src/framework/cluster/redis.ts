import { refuseUnknownKeys } from "../support/keys.js";
import type { Cluster, ClusterEvents } from "./cluster.js";
import { RedisLink } from "./redis-link.js";

export interface RedisOptions {
  /** `redis://user:password@host:6379/0`, `rediss://` for TLS, or `unix:///path`. Redis 6 or later. */
  url: string;
  /** Begins every key and the channel. Deployments that share a database need one each. Default: `"cuecard:"`. */
  prefix?: string;
}

/**
 * Lets replicas act as one, through Redis. It needs the package `@redis/client`, and the server's option `secret`.
 *
 * @example
 * const cluster = redis({ url: "redis://localhost:6379" });
 * new MCPServer({ name: "team", version: "1.0.0", cluster, secret: process.env.CUECARD_SECRET });
 */
export function redis(options: RedisOptions): Cluster {
  refuseUnknownKeys(options, ["url", "prefix"]);
  const { url, prefix = "cuecard:" } = options;
  if (typeof prefix !== "string" || prefix === "") throw new TypeError("redis: prefix must be a string, and not empty");
  return new RedisCluster(new RedisLink(url, prefix));
}

/** Redis takes only whole, positive lifetimes. */
function wholeMs(ttlMs: number): number {
  return Math.min(Math.ceil(ttlMs), Number.MAX_SAFE_INTEGER);
}

function expiring(ttlMs: number): { type: "PX"; value: number } {
  return { type: "PX", value: wholeMs(ttlMs) };
}

/** The client puts the prefix on each key. A write and its expiry are one transaction, so no key can outlive it. */
class RedisCluster implements Cluster {
  readonly #link: RedisLink;

  constructor(link: RedisLink) {
    this.#link = link;
  }

  open(events: ClusterEvents): void {
    this.#link.open(events);
  }

  async publish(message: string): Promise<void> {
    await this.#link.run((client) => client.publish(this.#link.channel, message));
  }

  async get(key: string): Promise<string | undefined> {
    return (await this.#link.run((client) => client.get(key))) ?? undefined;
  }

  async set(key: string, value: string, ttlMs: number): Promise<void> {
    const options = Number.isFinite(ttlMs) ? { expiration: expiring(ttlMs) } : undefined;
    await this.#link.run((client) => client.set(key, value, options));
  }

  async claim(key: string, ttlMs: number): Promise<boolean> {
    const options = { condition: "NX", expiration: expiring(ttlMs) } as const;
    return (await this.#link.run((client) => client.set(key, "", options))) !== null;
  }

  async delete(key: string): Promise<void> {
    await this.#link.run((client) => client.del(key));
  }

  members(key: string): Promise<string[]> {
    return this.#link.run((client) => client.sMembers(key));
  }

  async addMember(key: string, member: string, ttlMs: number): Promise<void> {
    await this.#link.run((client) => {
      const added = client.multi().sAdd(key, member);
      return (Number.isFinite(ttlMs) ? added.pExpire(key, wholeMs(ttlMs)) : added).exec();
    });
  }

  async removeMember(key: string, member: string): Promise<void> {
    await this.#link.run((client) => client.sRem(key, member));
  }

  async increment(key: string, amount: number, ttlMs: number): Promise<{ total: number; ttlMs: number }> {
    const options = { condition: "NX", expiration: expiring(ttlMs) } as const;
    const [, total, left] = await this.#link.run((client) =>
      client.multi().set(key, 0, options).incrBy(key, amount).pTTL(key).execTyped(),
    );
    return { total, ttlMs: left };
  }

  close(): Promise<void> {
    return this.#link.close();
  }
}
