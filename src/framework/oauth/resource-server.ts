import QuickLRU from "quick-lru";
import type { Caller } from "../access/caller.js";
import type { JsonObject } from "../protocol/types.js";
import { type Logger, withoutToken } from "../support/logger.js";
import { ensured } from "../support/maps.js";
import type { MaybePromise } from "../support/maybe-promise.js";
import { sparingLogger } from "../support/sparing-logger.js";
import type { Gate } from "../transport/http/endpoint.js";
import { HttpError } from "../transport/http/http-error.js";
import { BearerScheme } from "./bearer.js";
import { callerOf } from "./claims.js";
import { METADATA_PATH } from "./discovery.js";
import { JwtVerifier } from "./jwt-verifier.js";
import { OpaqueVerifier } from "./opaque-verifier.js";
import type { OAuthOptions } from "./options.js";
import { checkRecipient } from "./recipient.js";
import { InvalidToken, type Verifier } from "./verifier.js";

const MOST_CACHED_TOKENS = 10_000;
/** A token's end is its signature, and so tells tokens apart. Hashing only that is several times quicker. */
const CACHE_KEY_LENGTH = 32;

interface Verified {
  readonly authorization: string;
  readonly caller: Caller;
  readonly trustedUntil: number;
}

/** An OAuth 2.1 resource server: it checks bearer tokens, and tells clients where to get one (RFC 9728). */
export class ResourceServer implements Gate {
  readonly resource: string | undefined;
  readonly bearer: BearerScheme;
  readonly #options: OAuthOptions;
  readonly #logger: Logger;
  readonly #verifier: Verifier;
  readonly #metadataUrl: URL | undefined;
  readonly #verified = new QuickLRU<string, Verified>({ maxSize: MOST_CACHED_TOKENS });
  /** The checks under way. Requests with the same token share one. */
  readonly #verifying = new Map<string, Promise<Caller>>();

  constructor(options: OAuthOptions, logger: Logger) {
    this.resource = options.resource;
    this.#options = options;
    this.#logger = sparingLogger(logger);
    this.#verifier = options.verify ? new OpaqueVerifier(options) : new JwtVerifier(options, this.#logger);
    if (options.resource) {
      const { origin, pathname } = new URL(options.resource);
      this.#metadataUrl = new URL(origin + METADATA_PATH + (pathname === "/" ? "" : pathname));
    }
    const hints = { scope: options.requiredScopes?.join(" "), resource_metadata: this.#metadataUrl?.href };
    this.bearer = new BearerScheme(this.#logger, hints);
  }

  metadata(path: string): JsonObject | undefined {
    // Clients that get no challenge try the bare path too.
    if (!this.#metadataUrl || (path !== this.#metadataUrl.pathname && path !== METADATA_PATH)) return undefined;
    const { resource, issuer, requiredScopes } = this.#options;
    return {
      resource,
      authorization_servers: issuer && [issuer],
      scopes_supported: requiredScopes,
      bearer_methods_supported: ["header"],
    };
  }

  authenticate(authorization = ""): MaybePromise<Caller> {
    const known = this.#verified.get(authorization.slice(-CACHE_KEY_LENGTH));
    if (known?.authorization === authorization && Date.now() < known.trustedUntil) return known.caller;
    const token = this.bearer.tokenOf(authorization);
    return ensured(this.#verifying, token, () =>
      this.#verify(token, authorization).finally(() => this.#verifying.delete(token)),
    );
  }

  async #claimsOf(token: string): Promise<JsonObject> {
    try {
      const claims = await this.#verifier.verify(token);
      checkRecipient(claims, this.#options);
      return claims;
    } catch (error) {
      if (error instanceof InvalidToken) throw this.bearer.refusal("invalid_token", error.message);
      // A 401 would send the client off to sign in again, which cannot help.
      this.#logger.warn({ err: withoutToken(error, token), issuer: this.#options.issuer }, "Could not check a token");
      throw new HttpError(503, "The token could not be checked, because its issuer cannot be reached.");
    }
  }

  async #verify(token: string, authorization: string): Promise<Caller> {
    const claims = await this.#claimsOf(token);
    const caller = await callerOf(claims, token, this.#options);
    const { expiresAt = Number.POSITIVE_INFINITY } = caller;
    if (expiresAt <= Date.now()) throw this.bearer.refusal("invalid_token", "The token has expired");
    // Entra ID is asked for `<resource>/<scope>`, and puts only `<scope>` in the token.
    const granted = caller.auth.scopes.flatMap((scope) => [scope, `${this.resource}/${scope}`]);
    if (this.#options.requiredScopes?.some((scope) => !granted.includes(scope))) {
      throw this.bearer.refusal("insufficient_scope", "The token lacks a scope that this server needs");
    }
    const trustedUntil = Math.min(expiresAt, Date.now() + this.#verifier.trustMs(claims));
    this.#verified.set(authorization.slice(-CACHE_KEY_LENGTH), { authorization, caller, trustedUntil });
    return caller;
  }
}
