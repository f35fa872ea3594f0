import { decodeProtectedHeader, errors, type JWTVerifyOptions, jwtVerify } from "jose";
import type { JsonObject } from "../protocol/types.js";
import type { Logger } from "../support/logger.js";
import { IssuerKeys, type KeySet } from "./issuer-keys.js";
import type { JwtOptions } from "./options.js";
import { CLOCK_TOLERANCE_S, InvalidToken, type Verifier } from "./verifier.js";

/** Public-key algorithms only: with HMAC, anyone could sign with the public key as the secret. */
const ALGORITHMS = [
  "RS256",
  "RS384",
  "RS512",
  "PS256",
  "PS384",
  "PS512",
  "ES256",
  "ES384",
  "ES512",
  "EdDSA",
  "Ed25519",
];
/** After a made-up key, the issuer is left in peace for this long. */
const COOLDOWN_MS = 5000;
/** So long, at most, does a token outlive the withdrawal of its key from the keys known here. */
const TRUST_MS = 5 * 60_000;

export class JwtVerifier implements Verifier {
  readonly #keys: IssuerKeys;
  readonly #checks: JWTVerifyOptions;
  #quietUntil = 0;

  constructor(options: JwtOptions, logger: Logger) {
    this.#keys = new IssuerKeys(options, logger);
    this.#checks = {
      issuer: options.issuer,
      algorithms: ALGORITHMS,
      requiredClaims: ["exp"],
      clockTolerance: CLOCK_TOLERANCE_S,
    };
  }

  trustMs(): number {
    return TRUST_MS;
  }

  async verify(token: string): Promise<JsonObject> {
    checkHeader(token);
    const claims = await this.#check(token, await this.#keys.known());
    if (claims) return claims;

    // The issuer may have a new key.
    if (Date.now() >= this.#quietUntil) {
      const withNewKeys = await this.#check(token, await this.#keys.fetch());
      if (withNewKeys) return withNewKeys;
      this.#quietUntil = Date.now() + COOLDOWN_MS;
    }
    throw new InvalidToken("The token is not signed with one of the issuer's keys");
  }

  /** `undefined` if the key set lacks the token's key. */
  async #check(token: string, keys: KeySet | Key): Promise<JsonObject | undefined> {
    try {
      return (await jwtVerify(token, keys as KeySet, this.#checks)).payload;
    } catch (error) {
      if (error instanceof errors.JWKSNoMatchingKey) return undefined;
      if (!(error instanceof errors.JWKSMultipleMatchingKeys)) throw new InvalidToken(reasonFor(error));
      return this.#checkEach(token, error);
    }
  }

  /** For an issuer that gives its keys no ids. */
  async #checkEach(token: string, candidates: AsyncIterable<Key>): Promise<JsonObject | undefined> {
    for await (const key of candidates) {
      const claims = await this.#check(token, key).catch(() => undefined);
      if (claims) return claims;
    }
    return undefined;
  }
}

type Key = Awaited<ReturnType<KeySet>>;

/** What is plainly no token of ours is refused without the issuer, and so also while it is down. */
function checkHeader(token: string): void {
  let algorithm: string | undefined;
  try {
    algorithm = decodeProtectedHeader(token).alg;
  } catch {
    throw new InvalidToken("The token is not a JWT");
  }
  if (!ALGORITHMS.includes(algorithm as string))
    throw new InvalidToken("The token is not signed with a public-key algorithm");
}

function reasonFor(error: unknown): string {
  if (error instanceof errors.JWTExpired) return "The token has expired";
  if (error instanceof errors.JWTClaimValidationFailed) return `The token's ${error.claim} claim is missing or wrong`;
  return "The token's signature is not valid";
}
