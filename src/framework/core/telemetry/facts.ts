// All that traces and logs may say of a call. An error's message can quote an argument, so it is not among them.

import { ErrorCode, MCPError } from "../../protocol/errors.js";
import { isObject } from "../../protocol/guards.js";
import type { JsonObject } from "../../protocol/types.js";
import { shorten } from "../../support/text.js";
import type { Call, Outcome } from "../call.js";

interface CallSubject {
  prompt?: string;
  tool?: string;
  resource?: string;
}

export interface Ending {
  outcome: "ok" | "input_required" | "tool_error" | "error" | "cancelled";
  code?: number;
  /** The id under which the log has a masked error. */
  errorId?: string;
}

/** Enough of a session's random id to tell it from others, and too little to use it. */
const SESSION_PREFIX = 18;

export function subjectOf({ method, params }: Call): CallSubject {
  if (method === "prompts/get") return { prompt: quoted(params.name) };
  if (method === "tools/call") return { tool: quoted(params.name) };
  if (method.startsWith("resources/")) return { resource: quoted(params.uri) };
  if (method !== "completion/complete" || !isObject(params.ref)) return {};
  return { prompt: quoted(params.ref.name), resource: quoted(params.ref.uri) };
}

export function sessionOf({ transport, client }: Call): string | undefined {
  return client.isModern || !transport.header ? undefined : transport.scope?.slice(0, SESSION_PREFIX);
}

export function endingOf(call: Call, outcome: Outcome): Ending {
  if (call.isCancelled) return { outcome: "cancelled" };
  if (outcome instanceof MCPError) {
    const { code, data } = outcome;
    const errorId = code === ErrorCode.InternalError && isObject(data) ? quoted(data.errorId) : undefined;
    return { outcome: "error", code, errorId };
  }
  const { isError, resultType } = outcome as JsonObject;
  return { outcome: isError === true ? "tool_error" : resultType === "input_required" ? resultType : "ok" };
}

/** A value that the client chose, if it is text, at a size that is safe to record. */
export function quoted(value: unknown): string | undefined {
  return typeof value === "string" ? shorten(value) : undefined;
}
