// The methods that only the revisions before 2026-07-28 have.

import type { Call } from "../core/call.js";
import type { SelfDescription } from "../core/discovery.js";
import { type Method, type Methods, namesNothing } from "../core/method.js";
import { ErrorCode, MCPError } from "../protocol/errors.js";
import { logLevelParam, stringParam } from "../protocol/guards.js";
import type { JsonObject } from "../protocol/types.js";
import { andThen, type MaybePromise } from "../support/maybe-promise.js";
import type { SessionState } from "./session-state.js";
import type { SessionStreams } from "./session-streams.js";

export function handshakeMethods(
  describe: () => SelfDescription,
  state: SessionState,
  streams: SessionStreams,
): Methods {
  return {
    initialize: method((_, { client }) => ({ protocolVersion: client.version, ...describe() })),
    ping: method(() => {}),
    "logging/setLevel": method(({ level }, call) =>
      state.setLogLevel(scopeOf(call), logLevelParam(level), call.caller?.id),
    ),
    "resources/subscribe": method(async ({ uri }, call) => {
      await state.follow(scopeOf(call), stringParam(uri, "uri"), call.caller?.id);
      await streams.follow(scopeOf(call), uri as string, true);
    }),
    "resources/unsubscribe": method(async ({ uri }, call) => {
      await state.unfollow(scopeOf(call), stringParam(uri, "uri"), call.caller?.id);
      await streams.follow(scopeOf(call), uri as string, false);
    }),
  };
}

function method(act: (params: JsonObject, call: Call) => MaybePromise<unknown>): Method {
  return {
    era: "handshake",
    resolve: namesNothing,
    run: (_target, params, _ctx, call) => andThen(act(params, call), (result) => (result ?? {}) as JsonObject),
  };
}

function scopeOf({ transport, method }: Call): string {
  if (transport.scope) return transport.scope;
  throw new MCPError(ErrorCode.InvalidRequest, `${method} needs the Mcp-Session-Id that initialize gives.`);
}
