// Bearer tokens in HTTP (RFC 6750), whether they are an issuer's or keys.

import type { Logger } from "../support/logger.js";
import { HttpError } from "../transport/http/http-error.js";

const BEARER = /^bearer +(\S+)$/i;

/**
 * The 401 for a key that is on record as removed. Whatever delivers files catches it and gives an empty share, so that
 * the laptop empties itself. A client knows it by `key="removed"` in the challenge.
 */
export class RemovedKey extends HttpError {
  constructor(
    readonly userId: string,
    { message, headers }: HttpError,
  ) {
    super(401, message, headers);
  }
}

export class BearerScheme {
  readonly #logger: Logger;
  readonly #hints: Record<string, string | undefined>;

  /** `hints` go into every challenge, and tell a client how to get a token. */
  constructor(logger: Logger, hints: Record<string, string | undefined> = {}) {
    this.#logger = logger;
    this.#hints = hints;
  }

  /** Throws a challenge if there is none. A client's first request is like that, so it is not logged. */
  tokenOf(authorization: string): string {
    const token = BEARER.exec(authorization)?.[1];
    if (token) return token;
    throw this.#challenge(401, "This server needs a bearer token", {});
  }

  refusal(error: "invalid_token" | "insufficient_scope", reason: string): HttpError {
    this.#logger.warn({ reason }, "Refused a token");
    return this.#challenge(error === "invalid_token" ? 401 : 403, reason, { error, error_description: reason });
  }

  removal(userId: string): RemovedKey {
    const reason = "The key has been removed";
    this.#logger.warn({ reason, userId }, "Refused a token");
    const params = { error: "invalid_token", error_description: reason, key: "removed" };
    return new RemovedKey(userId, this.#challenge(401, reason, params));
  }

  #challenge(status: number, reason: string, own: Record<string, string>): HttpError {
    const params = Object.entries({ ...own, ...this.#hints }).filter(([, value]) => value);
    const quoted = params.map(([name, value]) => `${name}=${JSON.stringify(value)}`);
    return new HttpError(status, `${reason}.`, { "www-authenticate": `Bearer ${quoted.join(", ")}`.trim() });
  }
}
