// Parts in Redis or in memory: a key for each, and a set of their ids for each day.

import { randomUUID } from "node:crypto";
import type { Store } from "../../framework/cluster/cluster.js";
import { DAY_MS, lifeLeftMs } from "./days.js";
import type { PartStore } from "./part.js";

export class KeyedParts implements PartStore {
  readonly #store: Store;
  readonly #marker = `usage:seen:${randomUUID()}`;

  constructor(
    readonly name: string,
    store: Store,
  ) {
    this.#store = store;
  }

  ids(day: string): Promise<string[]> {
    return this.#store.members(`usage:${day}`);
  }

  read(day: string, id: string): Promise<string | undefined> {
    return this.#store.get(`usage:${day}:${id}`);
  }

  async write(day: string, id: string, text: string): Promise<void> {
    const ttlMs = lifeLeftMs(day);
    if (ttlMs <= 0) return;
    await this.#store.set(`usage:${day}:${id}`, text, ttlMs);
    await this.#store.addMember(`usage:${day}`, id, ttlMs);
  }

  /** Leaves a marker, and says whether it was missing: at first, once a day, and after the store has lost its data. */
  renewMarker(): Promise<boolean> {
    return this.#store.claim(this.#marker, DAY_MS);
  }
}
