import { checkBlock, textOf } from "../content/blocks.js";
import { blocksOf, type Content } from "../content/messages.js";
import { isObject } from "../protocol/guards.js";
import { jsonFormOf } from "../protocol/json.js";
import type { GetPromptResult, PromptMessage } from "../protocol/types.js";

/** Turns whatever a handler may return into a result, and throws for what the protocol forbids. */
export function toPromptResult(returned: unknown): GetPromptResult {
  const output = typeof returned === "object" ? jsonFormOf(returned) : returned;
  if (typeof output === "string") return { messages: [userText(output)] };
  const messages: PromptMessage[] = [];
  collect(output, messages);
  return isObject(output) && "messages" in output ? { ...output, messages } : { messages };
}

function collect(output: unknown, messages: PromptMessage[]): void {
  if (Array.isArray(output)) {
    for (const each of output) collect(each, messages);
  } else if (isObject(output) && "role" in output) {
    if (output.role !== "user" && output.role !== "assistant") {
      throw new TypeError(`A message's role must be "user" or "assistant", not ${JSON.stringify(output.role)}`);
    }
    checkBlock(output.content);
    messages.push(output as unknown as PromptMessage);
  } else if (isObject(output) && Array.isArray(output.messages)) {
    collect(output.messages, messages);
  } else {
    for (const content of blocksOf(output as Content)) messages.push({ role: "user", content });
  }
}

/** For each message, a label such as "Assistant:" where the speaker changes. None if only the user speaks. */
function speakerLabels(messages: readonly PromptMessage[]): (string | undefined)[] {
  const isDialogue = hasAssistant(messages);
  return messages.map(({ role }, index) => {
    if (!isDialogue || role === messages[index - 1]?.role) return undefined;
    return role === "user" ? "User:" : "Assistant:";
  });
}

function hasAssistant(messages: readonly PromptMessage[]): boolean {
  return messages.some(({ role }) => role === "assistant");
}

function userText(text: string): PromptMessage {
  return { role: "user", content: { type: "text", text } };
}

/** The result as one user text. */
export function flatten(result: GetPromptResult): GetPromptResult {
  const { messages } = result;
  if (messages.length === 1 && messages[0]?.role === "user" && messages[0].content.type === "text") return result;
  const labels = speakerLabels(messages);
  const parts = messages.map(({ content }, index) => (labels[index] ? `${labels[index]}\n` : "") + textOf(content));
  return { ...result, messages: [userText(parts.join("\n\n"))] };
}

/** The result as the user's messages alone, with labels for who said what. It keeps images. */
export function asUser(result: GetPromptResult): GetPromptResult {
  if (!hasAssistant(result.messages)) return result;
  const labels = speakerLabels(result.messages);
  const messages = result.messages.flatMap(({ content }, index): PromptMessage[] => {
    const label = labels[index];
    return [...(label ? [userText(label)] : []), { role: "user", content }];
  });
  return { ...result, messages };
}

export function withNote(result: GetPromptResult, note: string): GetPromptResult {
  return { ...result, messages: [...result.messages, userText(note)] };
}

export function withTexts(result: GetPromptResult, change: (text: string) => string): GetPromptResult {
  const messages = result.messages.map((message) => {
    const { content } = message;
    return content.type === "text" ? { ...message, content: { ...content, text: change(content.text) } } : message;
  });
  return { ...result, messages };
}
