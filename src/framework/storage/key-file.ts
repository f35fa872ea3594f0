import { statSync } from "node:fs";
import { resolve } from "node:path";
import { Caller } from "../access/caller.js";
import type { FormerHolder, Keys, KnownRoles, OpenKeys } from "../access/keys.js";
import { messageOf } from "../support/errors.js";
import type { Logger } from "../support/logger.js";
import { didYouMean } from "../support/text.js";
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
  return { open: (logger, roles) => new FollowedKeys(absolute, logger, roles) };
}

interface Known {
  readonly record: KeyRecord;
  readonly revoke: AbortController;
  caller?: Caller;
  hasWarned?: boolean;
}

class FollowedKeys implements OpenKeys {
  readonly #path: string;
  readonly #logger: Logger;
  readonly #roles: KnownRoles;
  readonly #poll = setInterval(() => this.#look(), POLL_MS).unref();
  #byHash = new Map<string, Known>();
  #removedByHash = new Map<string, FormerHolder>();
  /** Changes whenever the file does. */
  #stamp: string | undefined;
  #problem: string | undefined;
  /** The states of the file and of the library for which the roles were last checked. */
  #checked: string | undefined;

  constructor(path: string, logger: Logger, roles: KnownRoles) {
    this.#path = path;
    this.#logger = logger;
    this.#roles = roles;
    this.#look();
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

  #look(): void {
    this.#refresh(this.#problem !== undefined);
    const state = `${this.#stamp} ${this.#roles.revision}`;
    if (state === this.#checked) return;
    this.#checked = state;
    const listed = this.#roles.listKnownRoles();
    if (listed) for (const known of this.#byHash.values()) this.#warnOfUnlistedRoles(known, listed);
  }

  #warnOfUnlistedRoles(known: Known, listed: string[]): void {
    if (known.hasWarned) return;
    const { name, roles } = known.record;
    for (const role of roles.filter((each) => !listed.includes(each))) {
      known.hasWarned = true;
      const slip = `The key '${name}' has the role '${role}', which is not among the manifest's roles.`;
      this.#logger.warn({}, slip + didYouMean(role, listed));
    }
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
