// What is kept of each person who has signed in, and how it follows the issuer while they are away.

import { explained } from "../../../framework/client/sign-in/code-flow.js";
import type { Seal } from "../../../framework/core/asking/seal.js";
import { hashOf } from "../../../framework/storage/key-records.js";
import type { Records } from "../../../framework/storage/records.js";
import type { Logger } from "../../../framework/support/logger.js";
import type { Identities, IssuedIdentity } from "./identity.js";
import type { IssuerClient, OfflineGrant } from "./issuer-client.js";

const MINUTE_MS = 60_000;
const LIFE_WITHOUT_REFRESH_MS = 7 * 24 * 60 * MINUTE_MS;
const LONGEST_BETWEEN_REFRESHES_MS = 30 * MINUTE_MS;
const RETRY_AFTER_OUTAGE_MS = 10_000;
/** A refusal can be the server's own fault, as with a wrong client secret, so it is not final. */
const RETRY_AFTER_REFUSAL_MS = 5 * MINUTE_MS;

export const OWNER_ID_LENGTH = 20;

/** Times are in milliseconds since the epoch. */
export interface KeyOwner {
  issuer: string;
  identity: IssuedIdentity;
  /** When the issuer last said so. */
  checkedAt: number;
  /** An `OfflineGrant`. */
  sealedGrant?: string;
  refreshAt: number;
  /** Set if there is no grant, or the issuer has refused it. */
  expiresAt?: number;
  keys: StoredKey[];
}

export interface StoredKey {
  sha256: string;
  label: string;
  createdAt: number;
  usedAt?: number;
  endedAt?: number;
}

interface OwnersParts {
  records: Records<KeyOwner>;
  issuerUrl: string;
  issuer: IssuerClient;
  identities: Identities;
  seal: Seal;
  logger: Logger;
}

export class Owners {
  readonly #parts: OwnersParts;

  constructor(parts: OwnersParts) {
    this.#parts = parts;
  }

  /** The id of the record for a user. */
  deriveId(userId: string): string {
    return hashOf(`${this.#parts.issuerUrl} ${userId}`).slice(0, OWNER_ID_LENGTH);
  }

  listIds(): Promise<string[]> {
    return this.#parts.records.listIds();
  }

  /** What an earlier issuer said counts no more. */
  async read(id: string): Promise<KeyOwner | undefined> {
    const owner = await this.#parts.records.read(id);
    return owner?.issuer === this.#parts.issuerUrl ? owner : undefined;
  }

  /** Gives the changed record, or nothing if there is none. */
  changeKeys(id: string, change: (keys: StoredKey[]) => StoredKey[]): Promise<KeyOwner | undefined> {
    const { records } = this.#parts;
    return records.withLock(id, async () => {
      const before = await this.read(id);
      const after = before && { ...before, keys: change(before.keys) };
      if (after) await records.write(id, after);
      return after;
    });
  }

  /** Renews their keys, and says whether these now have a refresh token. Some issuers give one only the first time. */
  recordSignIn(identity: IssuedIdentity, given: OfflineGrant | undefined): Promise<boolean> {
    const { records, issuerUrl, seal } = this.#parts;
    const id = this.deriveId(identity.claims.sub as string);
    return records.withLock(id, async () => {
      const before = await this.read(id);
      const grant = given ?? (before && !before.expiresAt ? await this.#openGrant(id, before) : undefined);
      await records.write(id, {
        ...checkedNow(identity),
        issuer: issuerUrl,
        sealedGrant: grant && (await seal.close(grant, id)),
        expiresAt: grant ? undefined : Date.now() + LIFE_WITHOUT_REFRESH_MS,
        keys: before?.keys ?? [],
      });
      return grant !== undefined;
    });
  }

  /** Under the lock, since an issuer that sees one refresh token twice ends the whole sign-in. */
  refresh(id: string): Promise<void> {
    return this.#parts.records.withLock(id, async () => {
      const owner = await this.read(id);
      if (!owner || !isDue(owner)) return;
      const userId = owner.identity.claims.sub;
      try {
        const identity = await this.#askIssuer(id, owner);
        if (identity && identity.claims.sub === userId) {
          return await this.#amend(id, { ...checkedNow(identity), expiresAt: undefined });
        }
        this.#parts.logger.warn({ userId }, "Somebody's keys could not be renewed, and work again once they sign in");
        const expiresAt = owner.expiresAt ?? Date.now();
        await this.#amend(id, { expiresAt, refreshAt: Date.now() + RETRY_AFTER_REFUSAL_MS });
      } catch (error) {
        this.#parts.logger.warn({ userId, reason: explained(error) }, "Could not ask the issuer for somebody's roles");
        await this.#amend(id, { refreshAt: Date.now() + RETRY_AFTER_OUTAGE_MS });
      }
    });
  }

  async #askIssuer(id: string, owner: KeyOwner): Promise<IssuedIdentity | undefined> {
    const { issuer, identities, seal } = this.#parts;
    const grant = await this.#openGrant(id, owner);
    const tokens = grant && (await issuer.refresh(grant));
    if (!tokens) return undefined;
    // The old refresh token may be spent, so the new one is kept before anything else can fail.
    await this.#amend(id, { sealedGrant: await seal.close(tokens.grant, id) });
    return identities.identify(tokens, owner.identity);
  }

  /** Reads anew, since a slow issuer can outlast the lock, and a key may have been ended meanwhile. */
  async #amend(id: string, fields: Partial<KeyOwner>): Promise<void> {
    const owner = await this.read(id);
    if (owner) await this.#parts.records.write(id, { ...owner, ...fields });
  }

  async #openGrant(id: string, { sealedGrant }: KeyOwner): Promise<OfflineGrant | undefined> {
    return sealedGrant === undefined ? undefined : this.#parts.seal.open(sealedGrant, id);
  }
}

export function isDue({ sealedGrant, refreshAt }: KeyOwner): boolean {
  return sealedGrant !== undefined && Date.now() >= refreshAt;
}

/** The issuer is asked again when its token runs out, as a host would ask. */
function checkedNow(identity: IssuedIdentity): Pick<KeyOwner, "identity" | "checkedAt" | "refreshAt"> {
  const now = Date.now();
  const { exp } = identity.claims;
  const tokenEnd = typeof exp === "number" ? exp * 1000 : Number.POSITIVE_INFINITY;
  return { identity, checkedAt: now, refreshAt: Math.min(tokenEnd, now + LONGEST_BETWEEN_REFRESHES_MS) };
}
