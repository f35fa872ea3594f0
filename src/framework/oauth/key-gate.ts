import type { Caller } from "../access/caller.js";
import { KEY_PREFIX, type OpenKeys } from "../access/keys.js";
import type { JsonObject } from "../protocol/types.js";
import type { Logger } from "../support/logger.js";
import type { MaybePromise } from "../support/maybe-promise.js";
import { sparingLogger } from "../support/sparing-logger.js";
import type { Gate } from "../transport/http/endpoint.js";
import { BearerScheme } from "./bearer.js";
import type { ResourceServer } from "./resource-server.js";

/** Takes keys as bearer tokens, and leaves every other token to OAuth, if the server has that too. */
export class KeyGate implements Gate {
  readonly resource: string | undefined;
  readonly #keys: OpenKeys;
  readonly #oauth: ResourceServer | undefined;
  readonly #bearer: BearerScheme;

  constructor(keys: OpenKeys, oauth: ResourceServer | undefined, logger: Logger) {
    this.resource = oauth?.resource;
    this.#keys = keys;
    this.#oauth = oauth;
    this.#bearer = oauth?.bearer ?? new BearerScheme(sparingLogger(logger));
  }

  metadata(path: string): JsonObject | undefined {
    return this.#oauth?.metadata(path);
  }

  authenticate(authorization = ""): MaybePromise<Caller> {
    const token = this.#bearer.tokenOf(authorization);
    if (this.#oauth && !token.startsWith(KEY_PREFIX)) return this.#oauth.authenticate(authorization);
    const caller = this.#keys.callerOf(token);
    if (caller) return caller;
    throw this.#bearer.refusal("invalid_token", "The key is not known, or has been removed");
  }
}
