import { Allowance } from "../cluster/allowance.js";
import type { Store } from "../cluster/cluster.js";
import { checkFollowed } from "../core/listen-method.js";
import { ErrorCode, MCPError } from "../protocol/errors.js";
import type { LogLevel } from "../protocol/types.js";

export const SESSION_STATE_TTL_MS = 24 * 60 * 60_000;

const USUAL_LOG_LEVEL = "info";

/** What a session has set: its log level and the resources that it follows. Anybody can make up a session's id. */
export class SessionState {
  readonly #store: Store;
  readonly #allowance: Allowance;

  constructor(store: Store, storedBytes: number) {
    this.#store = store;
    this.#allowance = new Allowance(store, "sessions", storedBytes, SESSION_STATE_TTL_MS);
  }

  /** A handler that logs must not fail because the cluster is down. */
  async logLevel(scope: string | undefined): Promise<LogLevel> {
    const stored = scope && (await this.#store.get(`level:${scope}`).catch(() => undefined));
    return (stored as LogLevel | undefined) || USUAL_LOG_LEVEL;
  }

  async setLogLevel(scope: string, level: LogLevel, callerId: string | undefined): Promise<void> {
    const key = `level:${scope}`;
    if ((await this.#store.get(key)) === undefined) await this.#take(callerId, 0);
    await this.#store.set(key, level, SESSION_STATE_TTL_MS);
  }

  followed(scope: string): Promise<string[]> {
    return this.#store.members(`followed:${scope}`);
  }

  async follow(scope: string, uri: string, callerId: string | undefined): Promise<void> {
    const followed = await this.followed(scope);
    if (!followed.includes(uri)) {
      checkFollowed([...followed, uri]);
      await this.#take(callerId, uri.length);
    }
    await this.renew(scope, uri);
  }

  /** Writes a URI that the session already follows, which renews all of them. */
  renew(scope: string, uri: string): Promise<void> {
    return this.#store.addMember(`followed:${scope}`, uri, SESSION_STATE_TTL_MS);
  }

  async unfollow(scope: string, uri: string, callerId: string | undefined): Promise<void> {
    if (!(await this.followed(scope)).includes(uri)) return;
    await this.#store.removeMember(`followed:${scope}`, uri);
    await this.#allowance.giveBack(callerId, uri.length);
  }

  async #take(callerId: string | undefined, bytes: number): Promise<void> {
    if (await this.#allowance.take(callerId, bytes)) return;
    throw new MCPError(ErrorCode.Unavailable, "You have your share of stored subscriptions (limits.storedBytes).");
  }
}
