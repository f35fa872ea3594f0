// The file of keys. A key is 256 random bits, so a plain SHA-256 hides it: a slow hash is for secrets that can be guessed.

import { createHash, randomBytes } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { KEY_PREFIX } from "../access/keys.js";
import { RULE_KEYS } from "../access/rule.js";
import { isObject, isStringList } from "../protocol/guards.js";
import { refuseUnknownKeys } from "../support/keys.js";
import { didYouMean } from "../support/text.js";
import { withLock } from "./lock.js";
import { DamagedFile, readStored, writeStored } from "./stored.js";

const FORMAT_VERSION = 1;
const OWNER_ONLY = 0o600;
const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}._@+-]{0,99}$/u;

export interface KeyRecord {
  /** Also the caller's `userId`. */
  readonly name: string;
  readonly roles: readonly string[];
  readonly permissions: readonly string[];
  /** In ISO 8601. */
  readonly created: string;
  /** Of the key's text, in hexadecimal. */
  readonly sha256: string;
}

export interface RemovedKeyRecord {
  readonly name: string;
  /** In ISO 8601. */
  readonly removed: string;
  readonly sha256: string;
}

/** The removed keys are a list apart, so that a server that knows nothing of them cannot take one for a good key. */
export interface KeyRecords {
  readonly keys: readonly KeyRecord[];
  readonly removed: readonly RemovedKeyRecord[];
}

export function hashOf(key: string): string {
  return createHash("sha256").update(key).digest("hex");
}

/** Throws for a file that is missing or damaged. */
export function readKeys(path: string): KeyRecords {
  const stored = readStored(path, FORMAT_VERSION);
  if (!stored) throw new Error(`There is no key file '${path}'. 'cuecard keys add' makes one.`);
  const { keys, removed = [] } = stored;
  if (!Array.isArray(keys) || !keys.every(isRecord)) throw new DamagedFile(path);
  if (!Array.isArray(removed) || !removed.every(isRemovedRecord)) throw new DamagedFile(path);
  // A repeated record would outlive its removal, or give a key two sets of roles.
  const distinct = new Set(keys.flatMap(({ name, sha256 }) => [`name:${name}`, sha256]));
  if (distinct.size < keys.length * 2) throw new DamagedFile(path);
  return { keys, removed };
}

function isRemovedRecord(value: unknown): value is RemovedKeyRecord {
  return isObject(value) && isStringList([value.name, value.removed, value.sha256]);
}

function isRecord(value: unknown): value is KeyRecord {
  if (!isObject(value)) return false;
  const { name, roles, permissions, created, sha256 } = value;
  const areTexts = typeof name === "string" && typeof created === "string" && typeof sha256 === "string";
  return (
    areTexts && NAME.test(name) && /^[\da-f]{64}$/.test(sha256) && isStringList(roles) && isStringList(permissions)
  );
}

/**
 * Makes a key, and the file if there is none. The file keeps only a hash, so this is the one time that the key is seen.
 *
 * @example const key = await addKey("keys.json", "ci", { roles: ["engineer"] });
 */
export async function addKey(
  path: string,
  name: string,
  grants: { roles?: readonly string[]; permissions?: readonly string[] } = {},
): Promise<string> {
  refuseUnknownKeys(grants, RULE_KEYS);
  const { roles = [], permissions = [] } = grants;
  if (![roles, permissions].every(isStringList)) throw new TypeError("Roles and permissions must be lists of strings.");
  if (typeof name !== "string" || !NAME.test(name)) {
    throw new TypeError(
      "A key's name is at most 100 letters, digits and . _ @ + -, and starts with a letter or digit.",
    );
  }

  const key = KEY_PREFIX + randomBytes(32).toString("hex");
  const record = { name, roles, permissions, created: new Date().toISOString(), sha256: hashOf(key) };
  await change(path, (file) => {
    const { keys, removed } = existsSync(file) ? readKeys(file) : { keys: [], removed: [] };
    if (keys.some((each) => each.name === name)) {
      throw new Error(`There is already a key named '${name}'. Remove it first, or choose another name.`);
    }
    return { keys: [...keys, record], removed };
  });
  return key;
}

/**
 * The key stays on record as removed, so that its holder's hosts are given an empty library.
 *
 * @example await removeKey("keys.json", "ci");
 */
export function removeKey(path: string, name: string): Promise<void> {
  return change(path, (file) => {
    const { keys, removed } = readKeys(file);
    const found = keys.find((each) => each.name === name);
    if (!found) {
      const names = keys.map((each) => each.name);
      throw new Error(`There is no key named '${name}'.${didYouMean(name, names)}`);
    }
    const record = { name, removed: new Date().toISOString(), sha256: found.sha256 };
    return { keys: keys.filter((each) => each !== found), removed: [...removed, record] };
  });
}

async function change(path: string, recordsAfter: (file: string) => KeyRecords): Promise<void> {
  // To replace a link would leave its target, which a server may be reading, with the old keys.
  const file = existsSync(path) ? realpathSync(path) : path;
  await withLock(file, async () => {
    const { keys, removed } = recordsAfter(file);
    const stored = { version: FORMAT_VERSION, keys, removed: removed.length > 0 ? removed : undefined };
    writeStored(file, stored, OWNER_ONLY);
  });
}
