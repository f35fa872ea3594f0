// Some hosts cut the middle out of a tool's long result. For those it comes in parts, which the model asks for in turn.

import { textOf } from "../content/blocks.js";
import { error } from "../content/helpers.js";
import type { Forward } from "../core/call.js";
import type { Quirks } from "../hosts/host.js";
import type { CallToolResult, ContentBlock, JsonObject } from "../protocol/types.js";
import { forwardTo } from "./derived-tool.js";

const LINE_FEED = 10;

/** For a tool's schema. */
export function partProperty({ longestToolResult }: Quirks): JsonObject {
  return longestToolResult ? { part: { type: "integer", description: "Of a long text, from 1" } } : {};
}

/** Like `forwardTo`, for a tool that takes `partProperty`. */
export function forwardInParts<R>(
  method: string,
  params: JsonObject,
  toolResultOf: (result: R) => CallToolResult,
  part: unknown,
  quirks: Quirks,
): Forward {
  const number = quirks.longestToolResult ? Number(part ?? 1) : 1;
  const forward = forwardTo(method, params, (result: R) => partOf(toolResultOf(result), number, quirks));
  return { ...forward, isContinuation: number !== 1 };
}

function partOf(result: CallToolResult, number: number, { longestToolResult }: Quirks): CallToolResult {
  if (!longestToolResult) return result;
  const isMedia = ({ type }: ContentBlock): boolean => type === "image" || type === "audio";
  const texts = result.content.filter((block) => !isMedia(block)).map(textOf);
  if (texts.length === 0) return result;
  const parts = split(texts.join("\n\n"), longestToolResult);
  const part = parts[number - 1];
  if (part === undefined) return error(`The argument 'part' must be from 1 to ${parts.length}.`);

  const next = number < parts.length ? ` Before you act, call again with part: ${number + 1}.` : "";
  const text = parts.length > 1 ? `${part}\n[Part ${number} of ${parts.length}.${next}]` : part;
  return { ...result, content: [{ type: "text", text }, ...(number === 1 ? result.content.filter(isMedia) : [])] };
}

/** At a line's end where there is one, and never inside a character. */
function split(text: string, mostBytes: number): string[] {
  const bytes = new TextEncoder().encode(text);
  if (bytes.length <= mostBytes) return [text];
  const decoder = new TextDecoder();
  const parts: string[] = [];
  for (let start = 0; start < bytes.length; ) {
    const most = bytes.subarray(start, start + mostBytes);
    const length = (start + mostBytes < bytes.length && most.lastIndexOf(LINE_FEED) + 1) || most.length;
    parts.push(decoder.decode(most.subarray(0, length), { stream: true }));
    start += length;
  }
  return parts;
}
