import { ErrorCode, MCPError } from "../../protocol/errors.js";
import type { Answer } from "../answer.js";
import { MessageTooLarge } from "../message.js";

export type HeaderMap = Record<string, string>;

/** A refusal that has an HTTP status of its own. */
export class HttpError extends MCPError {
  constructor(
    readonly status: number,
    message: string,
    readonly headers?: HeaderMap,
  ) {
    super(status === 503 ? ErrorCode.Unavailable : ErrorCode.InvalidRequest, message);
  }
}

export function statusOf(error: MCPError, era: Answer["era"]): number {
  if (error instanceof HttpError) return error.status;
  if (error instanceof MessageTooLarge) return 413;
  if (isTemporary(error)) return error.code;
  if (era === undefined) return 400;
  // To a handshake client 404 means "start again", and it reads no error out of a 400.
  if (era === "handshake") return 200;
  if (error.code === ErrorCode.MethodNotFound) return 404;
  return error.code === ErrorCode.HeaderMismatch || error.code === ErrorCode.MissingClientCapability ? 400 : 200;
}

export function headersOf(error: MCPError): HeaderMap {
  const waitMs = (error.data as { retryAfterMs?: number } | undefined)?.retryAfterMs ?? 1000;
  const retry = isTemporary(error) && { "retry-after": String(Math.ceil(waitMs / 1000)) };
  return { ...retry, ...(error as HttpError).headers };
}

function isTemporary({ code }: MCPError): boolean {
  return code === ErrorCode.RateLimited || code === ErrorCode.Unavailable;
}
