import type { Rule } from "../../access/rule.js";
import { Allowance } from "../../cluster/allowance.js";
import type { Store } from "../../cluster/cluster.js";
import type { Result } from "../../protocol/encode.js";
import { ErrorCode, MCPError } from "../../protocol/errors.js";
import { sha256 } from "../../support/hashes.js";
import type { MaybePromise } from "../../support/maybe-promise.js";
import { sleep } from "../../support/timers.js";
import type { Seal } from "./seal.js";

export interface FlowStorage {
  readonly store: Store;
  readonly seal: Seal;
  readonly askMs: number;
  readonly storedBytes: number;
}

interface FlowParts {
  effects: [string, string][];
  result: Result;
}

interface Stored<Value> {
  value: Value;
  /** The rules that its caller had passed. */
  rules: readonly Rule[] | undefined;
}

const LOCK_PATIENCE_MS = 30_000;
const LOCK_POLL_MS = 25;
/** Renewed while the round runs, so that a replica which dies holds up its flow no longer than this. */
const LOCK_LEASE_MS = 15_000;

/** What the store knows of one call's rounds, for when a client sends an old state again. */
export class FlowRecord {
  readonly #storage: FlowStorage;
  readonly #callerId: string | undefined;
  /** A record must outlive every state of the flow that lacks it. */
  readonly #ttlMs: number;

  constructor(
    storage: FlowStorage,
    readonly flow: string,
    callerId: string | undefined,
  ) {
    this.#storage = storage;
    this.#callerId = callerId;
    this.#ttlMs = 2 * storage.askMs;
  }

  async read<Part extends keyof FlowParts>(part: Part): Promise<Stored<FlowParts[Part]> | undefined> {
    const key = `${part}:${this.flow}`;
    const stored = await this.#storage.store.get(key);
    return stored === undefined ? undefined : this.#storage.seal.open(stored, key);
  }

  /** If it cannot be stored, the answer still goes out. The claims of `runOnce` then refuse a round that is resent. */
  async write<Part extends keyof FlowParts>(
    part: Part,
    value: FlowParts[Part],
    rules: Rule[] | undefined,
  ): Promise<void> {
    const key = `${part}:${this.flow}`;
    const sealed = await this.#storage.seal.close({ value, rules }, key);
    try {
      if (await this.#take("results", sealed.length)) await this.#storage.store.set(key, sealed, this.#ttlMs);
    } catch {
      // The cluster has logged it.
    }
  }

  /** The claim is stored before the effect runs, so that no fault afterwards can make it run twice. */
  async runOnce<T>(name: string, act: () => MaybePromise<T>): Promise<T> {
    const { store } = this.#storage;
    const key = `once:${this.flow}:${await sha256(name)}`;
    if (!(await this.#take("claims", 0))) {
      throw new MCPError(ErrorCode.Unavailable, "You have your share of stored effects (limits.storedBytes).");
    }
    if (!(await store.claim(key, this.#ttlMs))) {
      const message = "This round was sent before, and its effect may have happened, so it is not run again.";
      throw new MCPError(ErrorCode.InvalidRequest, message);
    }
    try {
      return await act();
    } catch (error) {
      // An effect that failed may be tried again.
      await store.delete(key).catch(() => {});
      throw error;
    }
  }

  /** Rounds of one flow run one at a time, on whichever replicas they land. Gives the function that unlocks. */
  async lock(signal: AbortSignal): Promise<() => Promise<void>> {
    const { store } = this.#storage;
    const key = `lock:${this.flow}`;
    const deadline = Date.now() + LOCK_PATIENCE_MS;
    while (!(await store.claim(key, LOCK_LEASE_MS))) {
      if (Date.now() > deadline) throw new MCPError(ErrorCode.Unavailable, "This round is still being run. Try again.");
      signal.throwIfAborted();
      await sleep(LOCK_POLL_MS);
    }
    const renewal = setInterval(() => store.set(key, "", LOCK_LEASE_MS).catch(() => {}), LOCK_LEASE_MS / 3);
    renewal.unref?.();
    // A handler that never returns must not keep its lock for good.
    signal.addEventListener("abort", () => clearInterval(renewal));
    return () => {
      clearInterval(renewal);
      return store.delete(key).catch(() => {});
    };
  }

  #take(what: string, bytes: number): Promise<boolean> {
    const { store, storedBytes } = this.#storage;
    return new Allowance(store, what, storedBytes, this.#ttlMs).take(this.#callerId, bytes);
  }
}
