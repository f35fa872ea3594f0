import { type Method, type Methods, namesNothing } from "../core/method.js";
import type { MethodTable } from "../core/method-table.js";
import type { Context } from "../definitions/context.js";
import { isObject } from "../protocol/guards.js";
import { jsonFormOf } from "../protocol/json.js";
import type { JsonObject, LooseObject } from "../protocol/types.js";
import { refuseUnknownKeys } from "../support/keys.js";
import { andThen, type MaybePromise } from "../support/maybe-promise.js";

/** Methods beyond the core protocol, which the server advertises under the extension's id. */
export interface Extension<HasOAuth extends boolean = boolean> {
  id: string;
  settings?: JsonObject;
  methods?: Record<string, { handle(params: LooseObject, ctx: Context<HasOAuth>): MaybePromise<object> }["handle"]>;
}

const PROTOCOL_METHODS = `server/discover subscriptions/listen completion/complete prompts/list prompts/get tools/list
  tools/call resources/list resources/templates/list resources/read resources/subscribe resources/unsubscribe initialize
  ping logging/setLevel`.split(/\s+/);

/** The extensions that a server has. A method's name is taken at registration, so that no clash comes to light later. */
export class Extensions {
  /** The settings of each, by its id. */
  readonly settings = new Map<string, JsonObject>();
  readonly #taken = new Set(PROTOCOL_METHODS);
  readonly #methods: MethodTable;

  constructor(methods: MethodTable) {
    this.#methods = methods;
  }

  add(extension: Extension): void {
    refuseUnknownKeys(extension, ["id", "settings", "methods"]);
    const { id, settings = {}, methods = {} } = extension;
    const defined: Methods = Object.fromEntries(
      Object.entries(methods).map(([name, handler]) => [name, methodOf(name, handler)]),
    );
    this.declare(id, settings, Object.keys(defined));
    this.#methods.define(defined);
  }

  /** Advertises an extension whose methods are defined apart. */
  declare(id: string, settings: JsonObject, methodNames: readonly string[]): void {
    if (!id || typeof id !== "string") throw new TypeError("An extension's id must be a string that is not empty");
    const taken = methodNames.find((name) => this.#taken.has(name));
    if (taken) throw new Error(`The method '${taken}' is already defined`);
    for (const name of methodNames) this.#taken.add(name);
    this.settings.set(id, settings);
  }
}

/** It names no item, so what it may tell is for its handler to ask `ctx`. */
function methodOf(name: string, handler: NonNullable<Extension["methods"]>[string]): Method {
  if (typeof handler !== "function") throw new TypeError(`The handler of '${name}' must be a function`);
  return {
    resolve: namesNothing,
    run: (_target, params, ctx) =>
      andThen(handler(params, ctx), (returned) => {
        const result = jsonFormOf(returned);
        if (!isObject(result)) throw new TypeError(`The handler of '${name}' must give an object`);
        return result;
      }),
  };
}
