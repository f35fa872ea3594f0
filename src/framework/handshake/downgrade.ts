// Content that an older revision lacks would make its client refuse the whole result, so it goes in a form that fits.

import { contentsOf, NAMELESS_URI, textOf } from "../content/blocks.js";
import type { ContentBlock, JsonObject, PromptMessage } from "../protocol/types.js";

const FIRST_WITH_AUDIO = "2025-03-26";
const FIRST_WITH_LINKS = "2025-06-18";

export function downgrade(result: JsonObject, version: string | undefined): JsonObject {
  if (version === undefined || version >= FIRST_WITH_LINKS) return result;
  const { messages, content } = result as { messages?: PromptMessage[]; content?: ContentBlock[] };
  if (Array.isArray(messages) && messages.some((message) => isRecent(message.content))) {
    return { ...result, messages: messages.map((message) => ({ ...message, content: fit(message.content, version) })) };
  }
  if (Array.isArray(content) && content.some(isRecent)) {
    return { ...result, content: content.map((block) => fit(block, version)) };
  }
  return result;
}

function isRecent(block: ContentBlock | undefined): boolean {
  return block?.type === "audio" || block?.type === "resource_link";
}

function fit(block: ContentBlock, version: string): ContentBlock {
  if (block.type === "resource_link") return { type: "text", text: textOf(block) };
  if (block.type !== "audio" || version >= FIRST_WITH_AUDIO) return block;
  return { type: "resource", resource: contentsOf(block, NAMELESS_URI) };
}
