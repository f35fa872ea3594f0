import type { Store } from "./cluster.js";

/** What a store spends on a key besides its value. */
const KEY_BYTES = 300;

/** Keeps one known caller from filling the store. It counts in the store itself, so it holds across replicas. */
export class Allowance {
  readonly #store: Store;
  readonly #name: string;
  readonly #bytes: number;
  readonly #ttlMs: number;

  /** `ttlMs` is how long the entries that it counts live. */
  constructor(store: Store, name: string, bytes: number, ttlMs: number) {
    this.#store = store;
    this.#name = name;
    this.#bytes = bytes;
    this.#ttlMs = ttlMs;
  }

  /** Counts an entry, and says whether it may be stored. Unknown callers cannot be told apart, so they have no share. */
  async take(callerId: string | undefined, valueBytes: number): Promise<boolean> {
    if ((await this.#count(callerId, KEY_BYTES + valueBytes)) <= this.#bytes) return true;
    await this.giveBack(callerId, valueBytes);
    return false;
  }

  async giveBack(callerId: string | undefined, valueBytes: number): Promise<void> {
    await this.#count(callerId, -(KEY_BYTES + valueBytes));
  }

  async #count(callerId: string | undefined, bytes: number): Promise<number> {
    if (callerId === undefined) return 0;
    return (await this.#store.increment(`stored:${this.#name}:${callerId}`, bytes, this.#ttlMs)).total;
  }
}
