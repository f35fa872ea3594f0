// Reads the JSON-RPC messages in an HTTP response, which is JSON or an event stream.

import { createParser } from "eventsource-parser";
import { isObject } from "../protocol/guards.js";
import { parseJson } from "../protocol/json.js";
import type { LooseObject } from "../protocol/types.js";

/** Room for a skill of 16 MiB in base64, or for a list of a very large library. */
const MOST_BYTES = 64 * 2 ** 20;
const MOST_NESTING = 128;

/** Gives each message as it comes, and passes over what is not one. */
export async function* messagesOf(response: Response, onBytes?: () => void): AsyncGenerator<LooseObject> {
  const isStream = isEventStream(response);
  const events: string[] = [];
  const parser = createParser({ onEvent: ({ data }) => events.push(data) });
  const decoder = new TextDecoder();
  let [body, size] = ["", 0];
  for await (const chunk of response.body ?? []) {
    onBytes?.();
    size += chunk.length;
    if (size > MOST_BYTES) throw new Error("its answer is larger than 64 MiB");
    const text = decoder.decode(chunk, { stream: true });
    if (isStream) parser.feed(text);
    else body += text;
    yield* events.splice(0).flatMap(parsed);
  }
  yield* parsed(body);
}

export function isEventStream({ headers }: Response): boolean {
  return headers.get("content-type")?.toLowerCase().startsWith("text/event-stream") ?? false;
}

function parsed(text: string): LooseObject[] {
  try {
    const message = parseJson(text, MOST_NESTING);
    return isObject(message) ? [message] : [];
  } catch {
    // A proxy's error page, or an event that only keeps the stream open.
    return [];
  }
}

/** Whether `message` is a well-formed response to request `id`. An error may lack the id, if it could not be read. */
export function isResponseTo(id: number, { id: answered, result, error }: LooseObject): boolean {
  if (error === undefined || error === null) return answered === id && isObject(result);
  return (answered ?? id) === id && Number.isInteger(error.code) && typeof error.message === "string";
}
