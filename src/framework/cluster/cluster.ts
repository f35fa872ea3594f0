import type { Logger } from "../support/logger.js";

/** What replicas keep in common. Every key expires, unless its `ttlMs` is infinite. */
export interface Store {
  get(key: string): Promise<string | undefined>;
  set(key: string, value: string, ttlMs: number): Promise<void>;
  /** Sets the key unless it is set. Says whether this call did. A claim is never pushed out to make room. */
  claim(key: string, ttlMs: number): Promise<boolean>;
  delete(key: string): Promise<void>;
  members(key: string): Promise<string[]>;
  /** Adds to a set, and renews the set's life. */
  addMember(key: string, member: string, ttlMs: number): Promise<void>;
  removeMember(key: string, member: string): Promise<void>;
  /** Adds to a counter, whose life begins with its first use. Gives the total and the time left. */
  increment(key: string, amount: number, ttlMs: number): Promise<{ total: number; ttlMs: number }>;
}

export interface ClusterEvents {
  logger: Logger;
  /** Gets what any replica publishes, this one included. */
  onMessage(message: string): void;
  /** The connection is back, and messages may have been missed. */
  onRecovered(): void;
}

/**
 * How replicas reach each other; see `cuecard/redis`. While the backend is down, every method rejects quickly with an
 * `MCPError` of code `Unavailable`.
 */
export interface Cluster extends Store {
  /** Begins to connect, and keeps trying until `close()`. */
  open(events: ClusterEvents): void;
  publish(message: string): Promise<void>;
  close(): Promise<void>;
}
