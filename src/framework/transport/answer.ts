import { encodeError, type Payload } from "../protocol/encode.js";
import { ErrorCode, MCPError } from "../protocol/errors.js";
import type { RequestId } from "../protocol/types.js";

/** What the inbox has for a transport to send. */
export interface Answer {
  /** Absent if nothing is to be sent: for a notification, a cancelled call, or a stream that stays open. */
  readonly body?: Payload;
  readonly error?: MCPError;
  /** The era of a request that became a call. Absent if the message itself was at fault. */
  readonly era?: "modern" | "handshake";
  /** The response is no longer the transport's to end: it is a stream that stays open, or has been sent. */
  readonly isTakenOver?: boolean;
  /** Set if the handler was told to stop, and so may still be running. */
  readonly isStopped?: boolean;
}

/** Runs exactly once for each message. */
export type Respond = (answer: Answer) => void;

export const NO_ANSWER: Answer = {};
export const TAKEN_OVER: Answer = { isTakenOver: true };

export function refusal(error: MCPError, id?: RequestId): Answer {
  return { body: encodeError(id, error), error };
}

export function invalidMessage(reason: string): MCPError {
  return new MCPError(ErrorCode.InvalidRequest, `The message is not valid JSON-RPC: ${reason}.`);
}
