import { statSync } from "node:fs";
import { resolve } from "node:path";
import { Caller } from "../access/caller.js";
import type { FormerHolder, Keys, OpenKeys } from "../access/keys.js";
import { messageOf } from "../support/errors.js";
import type { Logger } from "../support/logger.js";
import { hashOf, type KeyRecord, type KeyRecords, readKeys } from "./key-records.js";

/** How soon the streams of a removed key end when no request comes. */
const POLL_MS = 500;

/**
 * The keys in a file that `cuecard keys add` wrote. The server follows the file, and takes no key while it is missing
 * or damaged. If it is so at the start, this throws.
 *
 * @example new MCPServer({ name: "team", version: "1.0.0", keys: keyFile("keys.json") });
 */
export function keyFile(path: string): Keys {
  const absolute = resolve(path);
  readKeys(path);
  return { open: (logger) => new FollowedKeys(absolute, logger) };
}

interface Known {
  readonly record: KeyRecord;
  readonly revoke: AbortController;
  caller?: Caller;
}

class FollowedKeys implements OpenKeys {
  readonly #path: string;
  readonly #logger: Logger;
  readonly #poll = setInterval(() => this.#refresh(this.#problem !== undefined), POLL_MS).unref();
  #byHash = new Map<string, Known>();
  #removedByHash = new Map<string, FormerHolder>();
  /** Changes whenever the file does. */
  #stamp: string | undefined;
  #problem: string | undefined;

  constructor(path: string, logger: Logger) {
    this.#path = path;
    this.#logger = logger;
  }

  findHolder(key: string): Caller | FormerHolder | undefined {
    // A look costs microseconds, and unlike a watcher it cannot be late.
    this.#refresh();
    const hash = hashOf(key);
    const known = this.#byHash.get(hash);
    if (!known) return this.#removedByHash.get(hash);
    known.caller ??= callerWith(key, known);
    return known.caller;
  }

  close(): void {
    clearInterval(this.#poll);
  }

  /** A read can fail for a passing cause, so the poll tries an unchanged file again. Requests do not. */
  #refresh(isRetry = false): void {
    try {
      const stats = statSync(this.#path, { throwIfNoEntry: false });
      const stamp = `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`;
      if (stamp === this.#stamp && !isRetry) return;
      this.#stamp = stamp;
      this.#replace(readKeys(this.#path));
      this.#problem = undefined;
    } catch (error) {
      this.#replace({ keys: [], removed: [] });
      const reason = messageOf(error);
      if (reason !== this.#problem) this.#logger.error({ reason }, "No key is taken until the key file can be read");
      this.#problem = reason;
    }
  }

  /** A key whose record has changed is revoked too, since its open streams have the old roles. */
  #replace({ keys, removed }: KeyRecords): void {
    this.#removedByHash = new Map(removed.map(({ sha256, name }) => [sha256, { userId: name }]));
    const before = this.#byHash;
    this.#byHash = new Map();
    for (const record of keys) {
      const known = before.get(record.sha256);
      const isSame = known && JSON.stringify(known.record) === JSON.stringify(record);
      this.#byHash.set(record.sha256, isSame ? known : { record, revoke: new AbortController() });
    }
    for (const [hash, known] of before) if (this.#byHash.get(hash) !== known) known.revoke.abort();
  }
}

function callerWith(key: string, { record: { name, roles, permissions }, revoke }: Known): Caller {
  const { auth } = Caller.local({ userId: name, roles, permissions });
  return new Caller(`key:${name}`, { ...auth, accessToken: key }, undefined, revoke.signal);
}
