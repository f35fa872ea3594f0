import QuickLRU from "quick-lru";
import type { Client } from "../core/client.js";
import { objectParam, stringParam } from "../protocol/guards.js";
import type { ClientCapabilities, Implementation, JsonObject, LogLevel } from "../protocol/types.js";
import { HANDSHAKE_VERSIONS, NEWEST_HANDSHAKE_VERSION } from "../protocol/versions.js";
import { ensured } from "../support/maps.js";
import { type Claims, claimsOf, readClaims } from "./session-id.js";
import type { SessionState } from "./session-state.js";

const MOST_DECODED = 1000;

/** A handshake client, as its `initialize` described it. */
export class Session implements Client {
  readonly isModern = false;
  readonly version: string | undefined;
  readonly info: Partial<Implementation>;
  readonly capabilities: ClientCapabilities;
  readonly #state: SessionState;

  constructor(
    readonly claims: Claims,
    state: SessionState,
  ) {
    this.version = claims.version;
    this.info = claims.info;
    this.capabilities = claims.capabilities;
    this.#state = state;
  }

  logLevel(scope: string | undefined): Promise<LogLevel> {
    return this.#state.logLevel(scope);
  }
}

/** Makes sessions. It keeps nothing that their ids do not hold, and remembers some only to save decoding them. */
export class Sessions {
  /** For a client that has not sent `initialize`. */
  readonly unbegun: Session;
  readonly #state: SessionState;
  readonly #decoded = new QuickLRU<string, Session>({ maxSize: MOST_DECODED });

  constructor(state: SessionState) {
    this.#state = state;
    this.unbegun = new Session(readClaims({}), state);
  }

  begin(params: JsonObject): Session {
    const asked = stringParam(params.protocolVersion, "protocolVersion");
    const claims = readClaims({
      version: HANDSHAKE_VERSIONS.includes(asked) ? asked : NEWEST_HANDSHAKE_VERSION,
      begunAt: Date.now(),
      capabilities: objectParam(params.capabilities, "capabilities"),
      info: objectParam(params.clientInfo, "clientInfo"),
    });
    return new Session(claims, this.#state);
  }

  withId(id: string): Session {
    return ensured(this.#decoded, id, () => new Session(claimsOf(id), this.#state));
  }
}
