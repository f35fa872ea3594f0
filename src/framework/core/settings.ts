import type { Cluster } from "../cluster/cluster.js";
import type { Rate } from "../cluster/rate-limiter.js";
import type { ClientCapabilityChecker } from "../definitions/context.js";
import type { Implementation } from "../protocol/types.js";
import type { Logger } from "../support/logger.js";
import type { Tracer } from "./telemetry/opentelemetry.js";

export interface Limits {
  /** The size of one message. Default: 8 MiB. */
  messageBytes: number;
  /** The depth of one message. Default: 128. */
  nesting: number;
  /** Streams that are open for notifications. Default: 20,000. */
  streams: number;
  /** Calls under way. Default: 10,000. */
  calls: number;
  /** Bytes that are held for clients: in bodies, calls under way and unread answers. Default: 128 MiB. */
  heldBytes: number;
  /** What one known caller may keep in the store, for sessions and for rounds each. Default: 3 MiB. */
  storedBytes: number;
  /** How long a call may take, besides waiting for answers. Default: 15 minutes. */
  callMs: number;
  /** How long a task may take, with its waits for answers. Default: 1 hour. */
  taskMs: number;
  /** Calls for each caller in a window of time. Default: no limit. */
  rate?: Rate;
  /** How long a question waits for its answer. Default: 10 minutes. */
  askMs: number;
  /** How long `close()` waits for calls under way. Default: 10 seconds. */
  shutdownMs: number;
}

export const DEFAULT_LIMITS: Limits = {
  messageBytes: 8 * 2 ** 20,
  nesting: 128,
  streams: 20_000,
  calls: 10_000,
  heldBytes: 128 * 2 ** 20,
  storedBytes: 3 * 2 ** 20,
  callMs: 15 * 60_000,
  taskMs: 60 * 60_000,
  askMs: 10 * 60_000,
  shutdownMs: 10_000,
};

/** The options that the core and its features read. */
export interface CoreOptions extends Implementation {
  /** Tells the host's model how to use this server. */
  instructions?: string;
  limits?: Partial<Limits>;
  /** Items in a page of a list. Default: all, since several hosts read only the first page. */
  pageSize?: number;
  /** How long a client may keep a list without asking again. Default: 0. */
  listTtlMs?: number;
  /** Set to false to give every client the plain protocol. By default, a known host gets what works in it. */
  hosts?: boolean;
  /**
   * Offers the prompts as tools: one tool each, or two tools to find and to get. Default: a known host without prompts
   * can search those from files.
   */
  promptsAsTools?: "each" | "search" | false;
  /** Joins a prompt's messages into one user text. Default: for known hosts that keep only one. */
  flatten?: boolean | ((client: ClientCapabilityChecker) => boolean);
  /** Asks for missing or invalid prompt arguments in a form, where the client can show one. Default: in Claude Code. */
  askMissing?: boolean;
  /** Seals `requestState`. In a list, the first seals and all open. Default: random for each process. */
  secret?: string | readonly string[];
  /** Lets replicas act as one. Needs `secret`. */
  cluster?: Cluster;
  /** Default: warnings and errors go to stderr. */
  logger?: Logger;
  /** Logs one line for each call, at level `info`, without its arguments or result. */
  logCalls?: boolean;
  /** Gets a span for each call, which continues the `traceparent` in `_meta`. */
  tracer?: Tracer;
}

export interface Settings extends CoreOptions {
  limits: Limits;
  logger: Logger;
}
