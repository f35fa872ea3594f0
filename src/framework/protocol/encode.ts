import { EncodedList } from "./encoded-list.js";
import type { MCPError } from "./errors.js";
import { jsonFormOf } from "./json.js";
import type { Implementation, JsonObject, RequestId } from "./types.js";
import { MetaKey } from "./versions.js";

export type Result = JsonObject | EncodedList;

/** One JSON-RPC message. A list comes in two parts, so that its cached bytes are sent without a copy. */
export type Payload = string | { head: string; tail: Uint8Array };

export function payloadText(payload: Payload): string {
  return typeof payload === "string" ? payload : payload.head + new TextDecoder().decode(payload.tail);
}

export function encodeError(id: RequestId | undefined, { code, message, data }: MCPError): string {
  return JSON.stringify({ jsonrpc: "2.0", id, error: { code, message, data } });
}

export function encodeNotification(method: string, params?: object): string {
  return JSON.stringify({ jsonrpc: "2.0", method, params });
}

/** Encodes results, adding what the modern revision asks of each: its type and the server's name. */
export class ResultEncoder {
  #meta: JsonObject = {};

  constructor(server: Implementation) {
    this.speakFor(server);
  }

  speakFor({ name, version }: Implementation): void {
    this.#meta = { [MetaKey.serverInfo]: { name, version } };
  }

  encode(id: RequestId, result: Result, isModern: boolean): Payload {
    if (!(result instanceof EncodedList)) return this.#response(id, result, isModern);
    // The list is the last member, so its bytes take the place of the final "0}}".
    const response = this.#response(id, { ...result.extras, [result.field]: 0 }, isModern);
    return { head: response.slice(0, -3), tail: result.tail };
  }

  #response(id: RequestId, result: JsonObject, isModern: boolean): string {
    return JSON.stringify({ jsonrpc: "2.0", id, result: isModern ? this.#stamped(result) : result });
  }

  #stamped(result: JsonObject): JsonObject {
    const stamped = { resultType: "complete", _meta: this.#meta, ...result };
    stamped.resultType ??= "complete";
    if (stamped._meta !== this.#meta) stamped._meta = { ...this.#meta, ...jsonFormOf(stamped._meta) };
    return stamped;
  }
}
