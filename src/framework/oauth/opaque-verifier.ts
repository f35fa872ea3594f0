import { ErrorCode, MCPError } from "../protocol/errors.js";
import { isObject } from "../protocol/guards.js";
import type { JsonObject, LooseObject } from "../protocol/types.js";
import { finishesWithin } from "../support/timers.js";
import { FETCH_TIMEOUT_MS } from "./discovery.js";
import type { OpaqueTokenOptions } from "./options.js";
import { CLOCK_TOLERANCE_S, InvalidToken, type Verifier } from "./verifier.js";

/** An opaque token can be revoked, so the program is asked again soon. */
const TRUST_MS = 30_000;
const NETWORK_CODE = /^(ECONN|ENOTFOUND|ETIMEDOUT|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH|UND_ERR)/;
/** A `SyntaxError` is what comes of reading a proxy's error page as JSON. */
const OUTAGE_NAMES = ["TimeoutError", "SyntaxError"];
const OUTAGE_ERRORS = ["server_error", "temporarily_unavailable"];

export class OpaqueVerifier implements Verifier {
  readonly #options: OpaqueTokenOptions;

  constructor(options: OpaqueTokenOptions) {
    this.#options = options;
  }

  /** With no expiry to stay within, the answer is not kept at all. */
  trustMs({ exp }: JsonObject): number {
    return typeof exp === "number" ? TRUST_MS : 0;
  }

  async verify(token: string): Promise<JsonObject> {
    const stop = new AbortController();
    const answer = this.#ask(token, stop.signal);
    if (!(await finishesWithin(FETCH_TIMEOUT_MS, answer))) {
      stop.abort();
      throw new Error(`oauth.verify gave no answer within ${FETCH_TIMEOUT_MS} ms`);
    }
    const claims = await answer;
    if (!isObject(claims)) throw new InvalidToken("The token is not valid");
    if (isErrorBody(claims)) throw new Error(`oauth.verify gave an error: ${claims.error ?? claims.message}`);
    if (!isActive(claims)) throw new InvalidToken("The token is not valid");
    const { issuer } = this.#options;
    if (issuer && claims.iss && claims.iss !== issuer) throw new InvalidToken("The token's iss claim is wrong");
    return claims;
  }

  /** Gives nothing for a refusal, and throws for an outage. */
  async #ask(token: string, signal: AbortSignal): Promise<unknown> {
    try {
      const answer = await this.#options.verify(token, { signal });
      if (!(answer instanceof Response)) return answer;
      if (answer.ok) return await answer.json();
      await answer.body?.cancel();
      throw Object.assign(new Error(`The issuer answered ${answer.status}`), { status: answer.status });
    } catch (error) {
      if (isOutage(error)) throw error;
      return undefined;
    }
  }
}

/** An issuer's error response, or a claim of the wrong type, must not pass for a yes. */
function isActive({ active, error, exp, nbf }: JsonObject): boolean {
  if (active !== true && (active !== undefined || error !== undefined)) return false;
  const hasBegun = nbf === undefined || (typeof nbf === "number" && nbf <= Date.now() / 1000 + CLOCK_TOLERANCE_S);
  return hasBegun && (exp === undefined || Number.isFinite(exp));
}

/** The JSON of a failure, the issuer's or a gateway's, which says nothing of the token. */
function isErrorBody({ active, aud, sub, error, message }: JsonObject): boolean {
  if ((active ?? aud ?? sub) !== undefined) return false;
  return error === undefined ? message !== undefined : OUTAGE_ERRORS.includes(error as string);
}

/** To throw is also how `verify` refuses, so an outage is known by the marks that HTTP clients leave. */
function isOutage(error: unknown, causesLeft = 4): boolean {
  if (error instanceof MCPError) return error.code === ErrorCode.Unavailable;
  if (!isObject(error)) return false;
  const { name, message, code, status, statusCode, response, cause } = error as LooseObject;
  const httpStatus = status ?? statusCode;
  if (httpStatus >= 500 || httpStatus === 429 || /^fetch failed$|\b50[0234]\b/.test(message)) return true;
  if (OUTAGE_NAMES.includes(name) || NETWORK_CODE.test(code)) return true;
  return causesLeft > 0 && [response, cause].some((inner) => isOutage(inner, causesLeft - 1));
}
