import { transcript } from "../../../src/framework/content/transcript.js";
import type { ContentBlock } from "../../../src/framework/protocol/types.js";
import type { CallResult, Message } from "../mcp/types.js";

/** The result of a get, a call or a read, in the one shape that the views draw. */
export function messagesOf(result: CallResult): Message[] {
  if (result.messages) return result.messages;
  if (result.contents)
    return result.contents.map((resource) => ({ role: "", content: { type: "resource", resource } }));
  const role = result.isError ? "error" : "result";
  const messages: Message[] = (result.content ?? []).map((content) => ({ role, content }));
  if (result.structuredContent === undefined) return messages;
  return [...messages, { role: "structured", content: { type: "text", text: prettyJson(result.structuredContent) } }];
}

/** A prompt is copied as `cuecard get` prints it. The other results have no speakers to label. */
export function copyOf(result: CallResult): string {
  return result.messages ? transcript(result.messages) : textsOf(messagesOf(result)).join("\n\n");
}

/** Each text that a model would read. */
export function textsOf(messages: Message[]): string[] {
  return messages.flatMap(({ content }) => textOf(content) ?? []);
}

export function textOf(content: ContentBlock): string | undefined {
  if (content.type === "text") return content.text;
  return content.type === "resource" && "text" in content.resource ? content.resource.text : undefined;
}

/** Tokenizers differ by model; four bytes a token is the usual rule of thumb. */
export function sizeOf(texts: string[]): { characters: number; tokens: number } {
  const text = texts.join("");
  const surrogatePairs = text.match(/[\u{10000}-\u{10ffff}]/gu)?.length ?? 0;
  return { characters: text.length - surrogatePairs, tokens: Math.ceil(new TextEncoder().encode(text).length / 4) };
}

export function prettyJson(value: unknown): string {
  return JSON.stringify(value, null, 2);
}
