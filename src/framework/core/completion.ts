import type { AuthInfo } from "../access/caller.js";
import type { CompletionContext } from "../definitions/completer.js";
import type { Context } from "../definitions/context.js";
import type { Item } from "../definitions/item.js";
import { MCPError } from "../protocol/errors.js";
import { objectParam, stringParam } from "../protocol/guards.js";
import type { JsonObject } from "../protocol/types.js";
import { suggest } from "../schema/suggest.js";
import { asText } from "../support/text.js";
import type { Method } from "./method.js";
import type { Resolver } from "./resolver.js";

export function completionMethod(resolver: Resolver): Method<Item> {
  return {
    resolve(params, call) {
      const { type, name, uri } = objectParam(params.ref, "ref");
      if (type === "ref/prompt") {
        return resolver.require("prompt", stringParam(name, "ref.name"), call, ({ item }) => item.isForUsers).item;
      }
      if (type !== "ref/resource") throw new MCPError("The parameter 'ref.type' must be ref/prompt or ref/resource.");
      const key = stringParam(uri, "ref.uri");
      return (resolver.find("resource", key, call) ?? resolver.require("template", key, call)).item;
    },

    run({ input, complete }, params, ctx) {
      const argument = objectParam(params.argument, "argument");
      const name = stringParam(argument.name, "argument.name");
      const typed = stringParam(argument.value, "argument.value");
      if (complete) return complete({ name, value: typed }, otherArguments(params), ctx);
      const field = input?.fields.find((each) => each.name === name);
      return suggest(field, typed, () => new CompleterContext(otherArguments(params), ctx));
    },
  };
}

function otherArguments(params: JsonObject): Record<string, string> {
  const given = objectParam(objectParam(params.context, "context").arguments, "context.arguments");
  return Object.fromEntries(Object.entries(given).map(([key, value]) => [key, asText(value)]));
}

class CompleterContext implements CompletionContext {
  readonly arguments: CompletionContext["arguments"];
  readonly auth: AuthInfo | undefined;
  readonly resolve: Context["resolve"];
  readonly #ctx: Context;

  constructor(others: CompletionContext["arguments"], ctx: Context) {
    this.arguments = others;
    this.auth = ctx.auth;
    this.resolve = ctx.resolve;
    this.#ctx = ctx;
  }

  get signal(): AbortSignal {
    return this.#ctx.signal;
  }
}
