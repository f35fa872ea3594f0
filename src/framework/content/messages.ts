import { MCPError } from "../protocol/errors.js";
import type { CallToolResult, ContentBlock, PromptMessage, ReadResourceResult, Role } from "../protocol/types.js";
import { backticksAround } from "../support/text.js";
import { checkBlock, textOf } from "./blocks.js";

/** Text, a block, a helper's result, or what `ctx.readResource()` gave. */
export type Content = string | ContentBlock | CallToolResult | ReadResourceResult;

/** The checked blocks of a piece of content. An `error()` among them fails the call. */
export function blocksOf(content: Content): ContentBlock[] {
  if (typeof content === "string") return [{ type: "text", text: content }];
  const { content: blocks, contents, isError } = (content ?? {}) as Partial<CallToolResult & ReadResourceResult>;
  if (Array.isArray(contents)) return contents.map((resource) => checkBlock({ type: "resource", resource }));
  if (!Array.isArray(blocks)) return [checkBlock(content)];
  if (isError) throw new MCPError(blocks.map(textOf).join("\n"));
  return blocks.map(checkBlock);
}

function messagesFrom(role: Role, pieces: readonly Content[]): PromptMessage[] {
  const messages: PromptMessage[] = [];
  for (const piece of pieces) for (const content of blocksOf(piece)) messages.push({ role, content });
  return messages;
}

/**
 * Messages from the user, one for each piece of content.
 *
 * @example user("Describe this chart", image(chart))
 */
export function user(...content: Content[]): PromptMessage[] {
  return messagesFrom("user", content);
}

/**
 * Messages from the assistant, one for each piece of content.
 *
 * @example [user("Review this"), assistant("The first thing I would change is")]
 */
export function assistant(...content: Content[]): PromptMessage[] {
  return messagesFrom("assistant", content);
}

/**
 * Fences text with more backticks than it holds in a row, so that nothing in it can close the fence.
 *
 * @example `Review this:\n${codeBlock(diff, "diff")}`
 */
export function codeBlock(text: string, language = ""): string {
  const fence = backticksAround(text, 3);
  const label = language.replace(/[`\s]+/g, " ").trim();
  return `${fence}${label}\n${text}${text.endsWith("\n") ? "" : "\n"}${fence}`;
}
