import { createRemoteJWKSet } from "jose";
import type { Logger } from "../support/logger.js";
import { later } from "../support/timers.js";
import { discoverIssuer, FETCH_TIMEOUT_MS } from "./discovery.js";
import type { JwtOptions } from "./options.js";

export type KeySet = ReturnType<typeof createRemoteJWKSet>;

const FRESH_MS = 5 * 60_000;
const RETRY_MS = 1000;
const NEVER = Number.POSITIVE_INFINITY;

/**
 * The issuer's public keys. jose fetches them, but when to do so is decided here: its own schedule refuses every token
 * while the issuer is down, and a token with a new key for a while after any fetch.
 */
export class IssuerKeys {
  readonly #options: JwtOptions;
  readonly #logger: Logger;
  #keys: KeySet | undefined;
  #jwksUri: string | undefined;
  #refreshAt = 0;
  #isDown = false;
  #fetching: Promise<KeySet> | undefined;

  constructor(options: JwtOptions, logger: Logger) {
    this.#options = options;
    this.#logger = logger;
  }

  /** The keys last seen. Old ones are renewed in the background, and stay in use if that fails. */
  async known(): Promise<KeySet> {
    const keys = this.#keys;
    if (!keys) return this.fetch();
    const overdueMs = Date.now() - this.#refreshAt;
    if (overdueMs < 0) return keys;
    const renewed = this.fetch().catch(() => keys);
    // After a long idle spell a key may have been withdrawn. Nobody waits for an issuer that is known to be down.
    return overdueMs > FRESH_MS && !this.#isDown ? renewed : keys;
  }

  /** Callers share a fetch that is under way, and for a moment one that failed. */
  fetch(): Promise<KeySet> {
    this.#fetching ??= this.#load().then(
      (keys) => {
        this.#keys = keys;
        this.#isDown = false;
        this.#refreshAt = Date.now() + FRESH_MS;
        this.#fetching = undefined;
        return keys;
      },
      (err) => {
        this.#isDown = true;
        this.#logger.error({ err, issuer: this.#options.issuer }, "Could not fetch the issuer's keys");
        later(RETRY_MS, () => {
          this.#fetching = undefined;
        });
        throw err;
      },
    );
    return this.#fetching;
  }

  async #load(): Promise<KeySet> {
    const { issuer, jwksUri } = this.#options;
    const settings = { cacheMaxAge: NEVER, cooldownDuration: NEVER, timeoutDuration: FETCH_TIMEOUT_MS };
    const address = this.#jwksUri ?? jwksUri ?? (await discoverIssuer(issuer, "jwks_uri")).jwks_uri;
    // A new set each time, so that the known one outlasts an answer that is of no use.
    const keys = createRemoteJWKSet(new URL(address), settings);
    await keys.reload();
    if (!keys.jwks()?.keys.some(({ kty, use }) => kty && use !== "enc"))
      throw new Error(`${address} has no signing key`);
    this.#jwksUri = address;
    return keys;
  }
}
