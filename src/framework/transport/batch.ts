// JSON-RPC batches, which only revision 2025-03-26 has.

import { Hold, type MemoryBudget } from "../core/limits/memory-budget.js";
import { LISTEN } from "../core/listen-method.js";
import { payloadText } from "../protocol/encode.js";
import { ErrorCode, MCPError } from "../protocol/errors.js";
import { isObject, isRequestId } from "../protocol/guards.js";
import { type Answer, invalidMessage, NO_ANSWER, type Respond, refusal } from "./answer.js";

/** A client that names no version is taken to speak it. */
const BATCH_VERSION = "2025-03-26";
const MOST_MESSAGES = 100;
const MOST_ANSWER_BYTES = 32 * 2 ** 20;

export function checkBatch(messages: unknown[], version: string = BATCH_VERSION): void {
  if (version > BATCH_VERSION) throw invalidMessage(`revision ${BATCH_VERSION} is the last that has batches`);
  if (messages.length === 0 || messages.length > MOST_MESSAGES) {
    throw invalidMessage(`a batch holds 1 to ${MOST_MESSAGES} messages`);
  }
}

/** Serves the messages one at a time, so that none is run once the answers have reached the limit. */
export async function serveBatch(
  messages: unknown[],
  receive: (text: string, respond: Respond) => void,
  memory: MemoryBudget,
  callerId: string | undefined,
): Promise<Answer> {
  const hold = new Hold(memory, callerId);
  const bodies: string[] = [];
  let bytes = 0;
  for (const message of messages) {
    const { body } = await new Promise<Answer>((respond) => {
      if (!isObject(message) || message.method === "initialize" || message.method === LISTEN) {
        respond(refusal(invalidMessage("a batch cannot hold this")));
      } else if (bytes > MOST_ANSWER_BYTES && message.method && isRequestId(message.id)) {
        respond(refusal(answersTooLarge(), message.id));
      } else {
        receive(JSON.stringify(message), respond);
      }
    });
    const text = body && payloadText(body);
    if (text) bodies.push(text);
    bytes += text?.length ?? 0;
    hold.resize(bytes);
  }
  hold.release();
  return bodies.length > 0 ? { body: `[${bodies.join(",")}]`, era: "handshake" } : NO_ANSWER;
}

function answersTooLarge(): MCPError {
  const message = `The batch's answers have reached ${MOST_ANSWER_BYTES} bytes, so this was not run. Send it by itself.`;
  return new MCPError(ErrorCode.InvalidRequest, message);
}
