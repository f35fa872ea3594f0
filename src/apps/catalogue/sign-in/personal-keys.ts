// The keys that people get for their hosts by signing in. A key begins with its owner's id, so one read finds all that
// a request needs, and every replica sees a change at once.

import { randomBytes } from "node:crypto";
import { Caller } from "../../../framework/access/caller.js";
import { type FormerHolder, KEY_PREFIX, type OpenKeys } from "../../../framework/access/keys.js";
import type { Bus } from "../../../framework/cluster/bus.js";
import { MCPError } from "../../../framework/protocol/errors.js";
import { hashOf } from "../../../framework/storage/key-records.js";
import type { Logger } from "../../../framework/support/logger.js";
import { ensured } from "../../../framework/support/maps.js";
import { finishesWithin } from "../../../framework/support/timers.js";
import { HttpError } from "../../../framework/transport/http/http-error.js";
import type { NewPersonalKey, PersonalKey } from "./contract.js";
import type { Identities } from "./identity.js";
import { isDue, type KeyOwner, OWNER_ID_LENGTH, type Owners, type StoredKey } from "./owners.js";

const HOUR_MS = 3600_000;
/** With the owner's id, a key is as long as one from a key file. */
const SECRET_BYTES = 22;
const KEY = new RegExp(`^${KEY_PREFIX}([\\da-f]{${OWNER_ID_LENGTH}})[\\da-f]{${2 * SECRET_BYTES}}$`);
const KEY_ID = new RegExp(`^([\\da-f]{${OWNER_ID_LENGTH}})-[\\da-f]+$`);
const MOST_KEYS = 100;
const MOST_ENDED_KEYS = 200;
/** How long a request waits for the issuer: briefly, while the roles on record may still be used. */
const PATIENCE_MS = { fresh: 2000, stale: 20_000 };

interface PersonalKeysParts {
  owners: Owners;
  identities: Identities;
  bus: Bus;
  logger: Logger;
}

export class PersonalKeys implements OpenKeys {
  readonly #parts: PersonalKeysParts;
  /** By the key's id. They end its streams. */
  readonly #revokers = new Map<string, AbortController>();
  /** Writes that no request need wait for. Requests that need the same one share it. */
  readonly #underWay = new Map<string, Promise<void>>();

  constructor(parts: PersonalKeysParts) {
    this.#parts = parts;
    parts.bus.on("keyEnded", (id) => this.#revoke(id));
  }

  async findHolder(key: string): Promise<Caller | FormerHolder | undefined> {
    const { owners, identities } = this.#parts;
    const ownerId = KEY.exec(key)?.[1];
    if (!ownerId) return undefined;
    const sha256 = hashOf(key);
    const findKey = (owner: KeyOwner | undefined): StoredKey | undefined =>
      owner?.keys.find((each) => each.sha256 === sha256);

    let owner = await owners.read(ownerId);
    let stored = findKey(owner);
    if (owner && stored && !stored.endedAt && isDue(owner)) {
      const refreshed = this.#begin(ownerId, () => owners.refresh(ownerId));
      await finishesWithin(Date.now() < trustedUntil(owner) ? PATIENCE_MS.fresh : PATIENCE_MS.stale, refreshed);
      owner = await owners.read(ownerId);
      stored = findKey(owner);
    }
    if (!owner || !stored) return undefined;

    const { id, userId, auth } = await identities.makeCaller(owner.identity, key);
    if (stored.endedAt) return { userId };
    const until = trustedUntil(owner);
    if (Date.now() >= until) {
      if (owner.expiresAt) return undefined;
      throw new HttpError(503, "The key's roles could not be checked, because its issuer cannot be reached.");
    }
    const { signal } = ensured(this.#revokers, makeKeyId(ownerId, stored), () => new AbortController());
    const caller = new Caller(id, auth, until, signal, true);
    if (!identities.admits(owner.identity, caller)) return { userId };
    this.#noteUse(ownerId, stored);
    return caller;
  }

  /** Gives nothing if their sign-in is not on record. */
  async make(userId: string, label: string): Promise<NewPersonalKey | undefined> {
    const ownerId = this.#parts.owners.deriveId(userId);
    const key = KEY_PREFIX + ownerId + randomBytes(SECRET_BYTES).toString("hex");
    const stored = { sha256: hashOf(key), label, createdAt: Date.now() };
    const owner = await this.#parts.owners.changeKeys(ownerId, (keys) => {
      if (keys.filter(isLive).length >= MOST_KEYS) throw new MCPError(`You have ${MOST_KEYS} keys. End one first.`);
      return [...keys, stored];
    });
    return owner && { ...describeKey(ownerId, owner, stored), key };
  }

  /** Without a user, everybody's. */
  async list(userId: string | undefined): Promise<PersonalKey[]> {
    const { owners } = this.#parts;
    const listed: PersonalKey[] = [];
    for (const ownerId of userId === undefined ? await owners.listIds() : [owners.deriveId(userId)]) {
      const owner = await owners.read(ownerId);
      if (owner) listed.push(...owner.keys.filter(isLive).map((key) => describeKey(ownerId, owner, key)));
    }
    return listed.sort((first, second) => second.created.localeCompare(first.created));
  }

  /** Says whether that user, or without one anybody, had such a key. It stays on record as removed. */
  async end(id: string, userId: string | undefined): Promise<boolean> {
    const { owners, bus } = this.#parts;
    const ownerId = KEY_ID.exec(id)?.[1];
    if (!ownerId || (userId !== undefined && ownerId !== owners.deriveId(userId))) return false;
    let found: StoredKey | undefined;
    await owners.changeKeys(ownerId, (keys) => {
      found = keys.find((key) => isLive(key) && makeKeyId(ownerId, key) === id);
      if (!found) return keys;
      const ended = [...keys.filter((key) => !isLive(key)), { ...found, endedAt: Date.now() }];
      return [...ended.slice(-MOST_ENDED_KEYS), ...keys.filter((key) => isLive(key) && key !== found)];
    });
    if (!found) return false;
    this.#revoke(id);
    // A stream that this misses still ends when its roles are due.
    await bus.tellOthers("keyEnded", id).catch(() => {});
    return true;
  }

  /** A refresh that is cut off may lose the only good refresh token. */
  async settle(): Promise<void> {
    await Promise.all(this.#underWay.values());
  }

  close(): void {}

  #noteUse(ownerId: string, { sha256, usedAt = 0 }: StoredKey): void {
    if (Date.now() - usedAt < HOUR_MS) return;
    const withUse = (key: StoredKey): StoredKey => (key.sha256 === sha256 ? { ...key, usedAt: Date.now() } : key);
    void this.#begin(sha256, () => this.#parts.owners.changeKeys(ownerId, (keys) => keys.map(withUse)));
  }

  #begin(name: string, write: () => Promise<unknown>): Promise<void> {
    return ensured(this.#underWay, name, async () => {
      await write().catch((err) => this.#parts.logger.warn({ err }, "Could not update the record of a personal key"));
      this.#underWay.delete(name);
    });
  }

  #revoke(id: string): void {
    this.#revokers.get(id)?.abort();
    this.#revokers.delete(id);
  }
}

function trustedUntil({ expiresAt, checkedAt }: KeyOwner): number {
  return expiresAt ?? checkedAt + HOUR_MS;
}

function isLive({ endedAt }: StoredKey): boolean {
  return endedAt === undefined;
}

function makeKeyId(ownerId: string, { sha256 }: StoredKey): string {
  return `${ownerId}-${sha256.slice(0, 16)}`;
}

function describeKey(ownerId: string, { identity, expiresAt }: KeyOwner, key: StoredKey): PersonalKey {
  const { sub, name, email } = { ...identity.claims, ...identity.profile };
  const text = (claim: unknown): string | undefined => (typeof claim === "string" && claim) || undefined;
  const date = (time: number | undefined): string | undefined => (time ? new Date(time).toISOString() : undefined);
  return {
    id: makeKeyId(ownerId, key),
    label: key.label,
    owner: { userId: sub as string, name: text(name), email: text(email) },
    created: new Date(key.createdAt).toISOString(),
    lastUsed: date(key.usedAt),
    expires: date(expiresAt),
  };
}
