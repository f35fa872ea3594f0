// A client for the stateless revision: each request is one POST, answered with JSON or an event stream.
import { createParser } from "eventsource-parser";
import { modernHeaders } from "../../../src/framework/protocol/header-value.js";
import { MetaKey, MODERN_VERSION } from "../../../src/framework/protocol/versions.js";
import type { Notification, Reply, RpcError } from "./types.js";

const CLIENT_META = {
  [MetaKey.version]: MODERN_VERSION,
  [MetaKey.clientInfo]: { name: "cuecard-web", version: "1" },
  [MetaKey.capabilities]: { elicitation: { form: {}, url: {} }, sampling: {}, roots: {} },
};

export interface Call {
  endpoint: string;
  method: string;
  params?: { name?: string; uri?: string; _meta?: object; [key: string]: unknown };
  headers?: [string, string][];
}

export interface Exchange<Result = unknown> {
  request: object;
  reply: Reply<Result>;
}

interface SendOptions {
  signal?: AbortSignal;
  onNotification?: (notification: Notification) => void;
}

/** Why a request has no result. `data` is that of the server's error, if one came. */
export type CallError = Error & Pick<RpcError, "data">;

let lastId = 0;

/** Resolves to both messages as they were on the wire. Rejects only if no answer came. */
export async function send<Result>(call: Call, options: SendOptions = {}): Promise<Exchange<Result>> {
  const { endpoint, method, params = {} } = call;
  const request = {
    jsonrpc: "2.0",
    id: ++lastId,
    method,
    params: { ...params, _meta: { ...CLIENT_META, ...params._meta } },
  };
  const headers = new Headers(call.headers);
  headers.set("Content-Type", "application/json");
  headers.set("Accept", "application/json, text/event-stream");
  for (const [name, value] of Object.entries(modernHeaders(request))) headers.set(name, value);

  const body = JSON.stringify(request);
  const response = await fetch(endpoint, { method: "POST", headers, body, signal: options.signal });
  const type = response.headers.get("Content-Type") ?? "";
  const streamed = type.startsWith("text/event-stream");
  if (!streamed && !type.startsWith("application/json")) throw new Error(await response.text());
  const reply = streamed && response.body ? await readStream(response.body, options) : await response.json();
  return { request, reply };
}

/** Resolves to the result alone, and rejects on a protocol error too. */
export async function request<Result>(call: Call, options?: SendOptions): Promise<Result> {
  const { reply } = await send<Result>(call, options);
  if (!reply.result) throw Object.assign(new Error(reply.error?.message), { data: reply.error?.data });
  return reply.result;
}

async function readStream(body: NonNullable<Response["body"]>, options: SendOptions): Promise<Reply<unknown>> {
  let reply: Reply<unknown> | undefined;
  const parser = createParser({
    onEvent({ data }): void {
      const message = JSON.parse(data);
      if ("method" in message) options.onNotification?.(message);
      else reply = message;
    },
  });
  await body.pipeThrough(new TextDecoderStream()).pipeTo(new WritableStream({ write: parser.feed }));
  if (!reply) throw new Error("The stream ended without an answer.");
  return reply;
}
