// A request for the marketplace takes the pipeline as a call. So it has the limits, middleware, logs, spans and metrics
// of any other.

import { Call } from "../../framework/core/call.js";
import type { Client } from "../../framework/core/client.js";
import type { Method } from "../../framework/core/method.js";
import type { Pipeline } from "../../framework/core/pipeline.js";
import type { Transport } from "../../framework/core/transport.js";
import { ErrorCode, MCPError } from "../../framework/protocol/errors.js";

export const MARKETPLACE_METHOD = "cuecard/marketplace";

type Work = (call: Call) => Promise<void>;

const pending = new WeakMap<Call, Work>();

export const routeMethod: Method<Work> = {
  resolve(_params, call) {
    const work = pending.get(call);
    if (!work) throw new MCPError(ErrorCode.MethodNotFound, `Method not found: ${MARKETPLACE_METHOD}`);
    return work;
  },
  async run(work, _params, _ctx, call) {
    await work(call);
    return {};
  },
};

/** Rejects with an `MCPError` that is fit for the client. Middleware sees the parameter `host`. */
export function runAsCall<Result>(
  pipeline: Pipeline,
  request: Transport,
  host: string,
  work: (call: Call) => Promise<Result>,
): Promise<Result> {
  const client: Client = {
    isModern: true,
    version: undefined,
    info: { name: host },
    capabilities: {},
    logLevel: () => undefined,
  };
  const transport: Transport = {
    caller: request.caller,
    address: request.address,
    scope: undefined,
    header: (name) => request.header?.(name),
    toRequest: () => request.toRequest(""),
    stream: () => undefined,
  };
  const call = new Call(0, MARKETPLACE_METHOD, { host }, "{}", client, transport);
  let done: { result: Result } | undefined;
  pending.set(call, async () => {
    done = { result: await work(call) };
  });
  return new Promise((resolve, reject) => {
    pipeline.handle(call, (_call, outcome) => {
      if (outcome instanceof MCPError) reject(outcome);
      else if (done) resolve(done.result);
      else reject(new MCPError("The server's middleware has kept this request from the marketplace."));
    });
  });
}
