import { Caller } from "../access/caller.js";
import { KEY_PREFIX, type OpenKeys } from "../access/keys.js";
import type { JsonObject } from "../protocol/types.js";
import type { Logger } from "../support/logger.js";
import { andThen, type MaybePromise } from "../support/maybe-promise.js";
import { sparingLogger } from "../support/sparing-logger.js";
import type { Gate } from "../transport/http/endpoint.js";
import { BearerScheme } from "./bearer.js";
import type { ResourceServer } from "./resource-server.js";

/** Takes keys as bearer tokens, and leaves every other token to OAuth, if the server has that too. */
export class KeyGate implements Gate {
  readonly resource: string | undefined;
  readonly #keys: readonly OpenKeys[];
  readonly #oauth: ResourceServer | undefined;
  readonly #bearer: BearerScheme;

  /** `keys` may grow later. */
  constructor(keys: readonly OpenKeys[], oauth: ResourceServer | undefined, logger: Logger) {
    this.resource = oauth?.resource;
    this.#keys = keys;
    this.#oauth = oauth;
    this.#bearer = oauth?.bearer ?? new BearerScheme(sparingLogger(logger));
  }

  metadata(path: string): JsonObject | undefined {
    return this.#oauth?.metadata(path);
  }

  authenticate(authorization = ""): MaybePromise<Caller> {
    const isKey = this.#keys.length > 0 && this.#bearer.tokenOf(authorization).startsWith(KEY_PREFIX);
    if (this.#oauth && !isKey) return this.#oauth.authenticate(authorization);
    return this.#findCaller(this.#bearer.tokenOf(authorization), 0);
  }

  #findCaller(key: string, index: number): MaybePromise<Caller> {
    const keys = this.#keys[index];
    if (!keys) throw this.#bearer.refusal("invalid_token", "The key is not known, or has expired");
    return andThen(keys.findHolder(key), (holder) => {
      if (holder instanceof Caller) return holder;
      if (holder) throw this.#bearer.removal(holder.userId);
      return this.#findCaller(key, index + 1);
    });
  }
}
