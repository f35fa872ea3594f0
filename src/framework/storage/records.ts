// Small records that replicas share and that outlive them, in a folder or in Redis.

import { mkdirSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import type { Store } from "../cluster/cluster.js";
import { ErrorCode, MCPError } from "../protocol/errors.js";
import { sleep } from "../support/timers.js";
import { withLock } from "./lock.js";
import { parseStored, readStored, writeStored } from "./stored.js";

const FORMAT_VERSION = 1;
const OWNER_ONLY = 0o600;
const FOREVER = Number.POSITIVE_INFINITY;
/** A replica that dies with a lock holds up the others for this long. */
const LOCK_MS = 60_000;

/** An id must be fit for a file's name. */
export interface Records<Value extends object> {
  read(id: string): Promise<Value | undefined>;
  /** Only under the record's lock. */
  write(id: string, value: Value): Promise<void>;
  listIds(): Promise<string[]>;
  /** Runs `work` while no other call, on any replica, has the lock. */
  withLock<Result>(id: string, work: () => Promise<Result>): Promise<Result>;
}

export class FolderRecords<Value extends object> implements Records<Value> {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  }

  async read(id: string): Promise<Value | undefined> {
    return readStored(this.#path(id), FORMAT_VERSION) as Value | undefined;
  }

  async write(id: string, value: Value): Promise<void> {
    writeStored(this.#path(id), { version: FORMAT_VERSION, ...value }, OWNER_ONLY);
  }

  async listIds(): Promise<string[]> {
    const names = await readdir(this.#folder);
    return names.filter((name) => name.endsWith(".json")).map((name) => name.slice(0, -".json".length));
  }

  withLock<Result>(id: string, work: () => Promise<Result>): Promise<Result> {
    return withLock(this.#path(id), work);
  }

  #path(id: string): string {
    return join(this.#folder, `${id}.json`);
  }
}

export class StoreRecords<Value extends object> implements Records<Value> {
  readonly #store: Store;
  readonly #name: string;

  constructor(store: Store, name: string) {
    this.#store = store;
    this.#name = name;
  }

  async read(id: string): Promise<Value | undefined> {
    const key = `${this.#name}:${id}`;
    const text = await this.#store.get(key);
    return text === undefined ? undefined : (parseStored(text, key, FORMAT_VERSION) as Value);
  }

  async write(id: string, value: Value): Promise<void> {
    // In this order, so that no record can be missing from the list.
    await this.#store.addMember(this.#name, id, FOREVER);
    await this.#store.set(`${this.#name}:${id}`, JSON.stringify({ version: FORMAT_VERSION, ...value }), FOREVER);
  }

  listIds(): Promise<string[]> {
    return this.#store.members(this.#name);
  }

  async withLock<Result>(id: string, work: () => Promise<Result>): Promise<Result> {
    const lock = `${this.#name}-lock:${id}`;
    const deadline = Date.now() + LOCK_MS;
    while (!(await this.#store.claim(lock, LOCK_MS))) {
      if (Date.now() > deadline) throw new MCPError(ErrorCode.Unavailable, "The server is busy. Try again shortly.");
      await sleep(20 + Math.random() * 100);
    }
    const heldUntil = Date.now() + LOCK_MS;
    try {
      return await work();
    } finally {
      // A lock that has run out may be another's by now. One that cannot be deleted will run out.
      if (Date.now() < heldUntil) await this.#store.delete(lock).catch(() => {});
    }
  }
}
