// Saves the figures in the background. They go to this replica's own store, which is a folder or memory, and Redis gets
// a copy for the other replicas.

import { setImmediate as nextTurn } from "node:timers/promises";
import type { Store } from "../../framework/cluster/cluster.js";
import { MemoryStore } from "../../framework/cluster/memory-store.js";
import { messageOf } from "../../framework/support/errors.js";
import type { Logger } from "../../framework/support/logger.js";
import { sparingLogger } from "../../framework/support/sparing-logger.js";
import { later, type Timer } from "../../framework/support/timers.js";
import { lifeLeftMs, retainedDays } from "./days.js";
import type { FolderParts } from "./folder-parts.js";
import { KeyedParts } from "./keyed-parts.js";
import { OpenParts } from "./open-parts.js";
import { type LedgerPart, type PartStore, talliesIn } from "./part.js";
import { Replenisher } from "./replenisher.js";
import type { StoredTally } from "./tally.js";
import type { Use } from "./uses.js";

const FIRST_SAVE_MS = 100;
const PAUSE_MS = 1000;
/** Saving gets at most one part in this many of the time, so a very busy server saves less often. */
const PAUSE_PER_WORK = 50;
const LONGEST_PAUSE_MS = 10_000;
const DELETE_EXPIRED_MS = 3_600_000;

interface StoredPart {
  day: string;
  tallies: StoredTally[];
}

export class Ledger {
  readonly #open: OpenParts;
  readonly #folder: FolderParts | undefined;
  readonly #replenisher: Replenisher | undefined;
  readonly #logger: Logger;
  /** Each store, own first, with the parts that have grown since it last took them. */
  readonly #unsaved = new Map<PartStore, Set<LedgerPart>>();
  #saving: Promise<void> = Promise.resolve();
  #saveTimer: Timer | undefined;
  #expiryTimer: Timer | undefined;
  #nextSaveAt = 0;

  constructor(folder: FolderParts | undefined, cluster: Store | undefined, logger: Logger) {
    this.#folder = folder;
    this.#open = new OpenParts(folder);
    this.#logger = sparingLogger(logger, 1);
    const own = folder ?? new KeyedParts("memory", new MemoryStore());
    const shared = cluster && new KeyedParts("Redis", cluster);
    for (const store of shared ? [own, shared] : [own]) this.#unsaved.set(store, new Set());
    this.#replenisher = shared && new Replenisher(own, shared);
    if (folder) this.#deleteExpired(folder);
  }

  addUse(use: Use, pseudonym: number | undefined): void {
    this.#open.addUse(use, pseudonym);
    this.#saveSoon();
  }

  /** Every replica's parts, each once, from the oldest day on. Whatever cannot be read goes to `warn`. */
  async *parts(warn: (warning: string) => void): AsyncGenerator<StoredPart> {
    await this.#save();
    const stores = new Set(this.#unsaved.keys());
    const unsaved = [...this.#unsaved.values()].flatMap((parts) => [...parts]);
    for (const day of retainedDays()) {
      const inMemory = new Set(unsaved.filter((part) => part.day === day));
      const seen = new Set([...inMemory].map(({ id }) => id));
      for (const { tallies } of inMemory) yield { day, tallies: [...tallies.values()].map((each) => each.toJSON()) };
      for (const store of stores) {
        try {
          yield* partsIn(store, day, seen, warn);
        } catch (error) {
          warn(`The figures in ${store.name} are left out. ${messageOf(error)}`);
          stores.delete(store);
        }
      }
    }
  }

  async close(): Promise<void> {
    this.#replenisher?.stop();
    clearTimeout(this.#expiryTimer);
    await this.#save();
    clearTimeout(this.#saveTimer);
    const folder = this.#folder;
    if (!folder) return;
    const saved = this.#open.all.filter((part) => !this.#unsaved.get(folder)?.has(part));
    await Promise.allSettled(saved.map(({ day, id }) => folder.free(day, id)));
  }

  #saveSoon(): void {
    this.#saveTimer ??= later(Math.max(FIRST_SAVE_MS, this.#nextSaveAt - performance.now()), () => void this.#save());
  }

  /** Saves take turns. It never rejects: what a store has not taken is offered again. */
  #save(): Promise<void> {
    this.#saving = this.#saving.then(async () => {
      const workMs = await this.#saveGrown();
      this.#nextSaveAt = performance.now() + Math.min(Math.max(PAUSE_MS, PAUSE_PER_WORK * workMs), LONGEST_PAUSE_MS);
      const backlogs = [...this.#unsaved.values()];
      this.#open.forgetPast((part) => backlogs.every((parts) => !parts.has(part)));
      clearTimeout(this.#saveTimer);
      this.#saveTimer = undefined;
      if (this.#open.hasGrown || backlogs.some(({ size }) => size > 0)) this.#saveSoon();
    });
    return this.#saving;
  }

  /** Gives the time that it kept the processor. */
  async #saveGrown(): Promise<number> {
    const grown = await this.#open.takeGrown();
    let workMs = 0;
    for (const [store, unsaved] of this.#unsaved) {
      for (const part of grown) unsaved.add(part);
      try {
        for (const part of unsaved) {
          const begunAt = performance.now();
          const text = part.text();
          workMs += performance.now() - begunAt;
          await store.write(part.day, part.id, text);
          unsaved.delete(part);
          await nextTurn();
        }
      } catch (error) {
        for (const part of unsaved) if (lifeLeftMs(part.day) <= 0) unsaved.delete(part);
        this.#logger.warn({ reason: messageOf(error) }, `Usage figures could not be saved in ${store.name}`);
      }
    }
    return workMs;
  }

  #deleteExpired(folder: FolderParts): void {
    folder
      .deleteExpired()
      .catch((error) => this.#logger.warn({ reason: messageOf(error) }, "Old usage figures could not be deleted"));
    this.#expiryTimer = later(DELETE_EXPIRED_MS, () => this.#deleteExpired(folder));
  }
}

async function* partsIn(
  store: PartStore,
  day: string,
  seen: Set<string>,
  warn: (warning: string) => void,
): AsyncGenerator<StoredPart> {
  for (const id of await store.ids(day)) {
    const text = seen.has(id) ? undefined : await store.read(day, id);
    if (text === undefined) continue;
    try {
      yield { day, tallies: talliesIn(day, id, text) };
      seen.add(id);
    } catch (error) {
      warn(`In ${store.name}: ${messageOf(error)}`);
    }
    await nextTurn();
  }
}
