import type { LooseObject } from "../protocol/types.js";
import { messageOf } from "../support/errors.js";
import type { MaybePromise } from "../support/maybe-promise.js";
import { sleep } from "../support/timers.js";
import { isEventStream, messagesOf } from "./messages.js";

const SILENCE_MS = 60_000;
const MOST_RENEWALS = 2;
const MOST_WAITS = 5;
const LONGEST_WAIT_SECONDS = 60;

/** The parameters of a `WWW-Authenticate` header, such as `error`, `scope` and `resource_metadata`. */
export type Challenge = Partial<Record<string, string>>;

/** Where a server's bearer token comes from. Several requests may call these at once. */
export interface Credentials {
  /** Called before each request. */
  token(): Promise<string | undefined>;
  /** Called when the server has refused `token`. Resolves once there is another to try, and otherwise throws. */
  renew(token: string | undefined, challenge: Challenge): Promise<void>;
  /** Stores a token that the user gave, for runs that are given none. */
  keep?(): Promise<void>;
}

/** The server has the key on record as removed. */
export class RemovedKeyError extends Error {}

interface HttpRequest {
  method: "POST" | "DELETE";
  headers: Record<string, string>;
  body?: string;
}

/** Called with each message of the answer. Reading stops at the first for which it is true. */
export type IsLast = (message: LooseObject) => MaybePromise<boolean>;

export interface RemoteReply {
  status: number;
  headers: Headers;
  /** The one at which reading stopped. */
  message?: LooseObject;
}

/** A server's address, and what HTTP asks of a client there: a token, patience when it is busy, and time limits. */
export class RemoteEndpoint {
  readonly url: string;
  readonly credentials: Credentials;
  /** The last request's. */
  sentToken: string | undefined;
  readonly #patienceMs: number;

  /** `patienceMs` is how long the server may be silent, unless it has opened an event stream. */
  constructor(url: string, credentials: Credentials, patienceMs = SILENCE_MS) {
    this.url = url;
    this.credentials = credentials;
    this.#patienceMs = patienceMs;
  }

  async send(request: HttpRequest, isLast: IsLast = () => true): Promise<RemoteReply> {
    for (let [renewals, waits] = [0, 0]; ; ) {
      const token = await this.credentials.token();
      this.sentToken = token;
      const reply = await this.#fetch(request, token, isLast);
      const { status, headers } = reply;
      const challenge = challengeIn(headers);
      const seconds = Number(headers.get("retry-after") ?? 1);
      if (status === 401 && challenge.key === "removed")
        throw new RemovedKeyError(refusalOf(this.url, "the key", challenge));
      if (status === 401 || (status === 403 && challenge.error === "insufficient_scope")) {
        if (renewals++ === MOST_RENEWALS) throw new Error(refusalOf(this.url, "the token", challenge));
        await this.credentials.renew(token, challenge);
      } else if (status === 429 && seconds <= LONGEST_WAIT_SECONDS && waits++ < MOST_WAITS) {
        await sleep(seconds * 1000);
      } else if (status >= 300 && status < 400) {
        // To follow would take the token, and the trust in the answer, to an address that the user did not give.
        throw new Error(`${this.url} redirects to '${headers.get("location")}'. If that is the server, give its URL.`);
      } else {
        return reply;
      }
    }
  }

  async #fetch(request: HttpRequest, token: string | undefined, isLast: IsLast): Promise<RemoteReply> {
    const silence = new AbortController();
    const giveUpAfter = (ms: number): NodeJS.Timeout =>
      setTimeout(() => silence.abort(new Error(`it was silent for ${ms / 1000} seconds`)), ms);
    let timer = giveUpAfter(this.#patienceMs);
    try {
      const headers = { ...request.headers, ...(token && { authorization: `Bearer ${token}` }) };
      const response = await fetch(this.url, { ...request, headers, redirect: "manual", signal: silence.signal });
      const reply = { status: response.status, headers: response.headers };
      clearTimeout(timer);
      timer = giveUpAfter(isEventStream(response) ? SILENCE_MS : this.#patienceMs);
      for await (const message of messagesOf(response, () => timer.refresh())) {
        if (await isLast(message)) return { ...reply, message };
      }
      return reply;
    } catch (error) {
      const reason = reasonOf(error);
      throw new Error(`No answer from ${this.url}: ${token ? reason.replaceAll(token, "[token]") : reason}.`);
    } finally {
      clearTimeout(timer);
    }
  }
}

export function refusalOf(url: string, what: string, { error, error_description: reason = error }: Challenge): string {
  return `${url} refused ${what}${reason ? `: ${reason}` : ""}.`;
}

/** Of a network's failure, `fetch` itself says only "fetch failed". */
export function reasonOf(error: unknown): string {
  const cause = error instanceof TypeError && error.cause instanceof Error ? error.cause : error;
  return messageOf(cause instanceof AggregateError ? cause.errors[0] : cause).replace(/\.$/, "");
}

function challengeIn(headers: Headers): Challenge {
  const params = (headers.get("www-authenticate") ?? "").matchAll(/\b(\w+) *= *(?:"((?:[^"\\]|\\.)*)"|([^\s,]+))/g);
  return Object.fromEntries(
    [...params].map(([, name = "", quoted, bare]) => [name.toLowerCase(), bare ?? quoted?.replace(/\\(.)/g, "$1")]),
  );
}
