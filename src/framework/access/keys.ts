import type { Logger } from "../support/logger.js";
import type { MaybePromise } from "../support/maybe-promise.js";
import type { Caller } from "./caller.js";

/** Tells a key from an OAuth token, so that no key is sent to an issuer, and lets a secret scanner find one. */
export const KEY_PREFIX = "cuecard_";

/** The keys that a server takes as bearer tokens. `keyFile()`, from `cuecard/keys`, makes one. */
export interface Keys {
  /** Each server calls it once, before its first HTTP request. */
  open(logger: Logger, roles: KnownRoles): OpenKeys;
}

/** The roles that a server knows of, so that a key with another can be told as a slip. */
export interface KnownRoles {
  /** Rises when they may have changed. */
  readonly revision: number;
  /** Gives nothing if the server has no whole list. */
  listKnownRoles(): string[] | undefined;
}

/** What is left of a key that is on record as removed. */
export interface FormerHolder {
  readonly userId: string;
}

export interface OpenKeys {
  /** Called for every request that brings a key. Gives nothing for one that is unknown, or has expired. */
  findHolder(key: string): MaybePromise<Caller | FormerHolder | undefined>;
  close(): void;
}
