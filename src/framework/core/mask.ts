import { ErrorCode, MCPError } from "../protocol/errors.js";
import { type Logger, withoutToken } from "../support/logger.js";
import { shorten } from "../support/text.js";
import type { Call } from "./call.js";

/** Lets an `MCPError` through. Any other may hold secrets, so the log gets it and the client gets an id to quote. */
export function mask(thrown: unknown, call: Call, logger: Logger): MCPError {
  const readable = copyIfReadable(thrown);
  if (readable) return readable;
  if (call.stopReason) return call.stopReason;

  const errorId = crypto.randomUUID();
  const { method, params } = call;
  const target = params.name ?? params.uri;
  const err = withoutToken(thrown, call.caller?.auth.accessToken);
  const fields = { errorId, method, target: typeof target === "string" ? shorten(target) : undefined, err };
  logger.error(fields, "A call failed");
  const message = `Internal error. The server's log has it under ${errorId}.`;
  return new MCPError(ErrorCode.InternalError, message, { errorId });
}

/** Anything can be thrown, even an object that throws when it is read. All that follows can trust the copy. */
function copyIfReadable(thrown: unknown): MCPError | undefined {
  try {
    if (!(thrown instanceof MCPError)) return undefined;
    const { code, message, data } = thrown;
    if (!Number.isInteger(code) || typeof message !== "string") return undefined;
    return new MCPError(code, message, data === undefined ? undefined : JSON.parse(JSON.stringify(data)));
  } catch {
    return undefined;
  }
}
