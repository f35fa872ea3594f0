// Messages as one text for a person: what `cuecard get` prints, and what the web pages copy.

import type { ContentBlock } from "../protocol/types.js";

/** How a terminal changes the parts. By default they stay as they are. */
interface TranscriptStyle {
  label?: (label: string) => string;
  text?: (text: string) => string;
}

/** One user text stands alone, so that it can be piped on. Anything more needs labels to be read. */
export function transcript(
  messages: readonly { role: string; content: ContentBlock }[],
  { label = String, text = String }: TranscriptStyle = {},
): string {
  const [first] = messages;
  if (messages.length === 1 && first?.role === "user" && first.content.type === "text") return text(first.content.text);
  return messages.map(({ role, content }) => `${label(`[${role}]`)}\n${endLine(text(describe(content)))}`).join("\n");
}

function describe(content: ContentBlock): string {
  switch (content.type) {
    case "text":
      return content.text;
    case "image":
    case "audio":
      return `(${content.type}: ${content.mimeType}, ${sizeText(content.data)})`;
    case "resource_link":
      return `(link: ${content.uri})`;
    case "resource": {
      const { resource } = content;
      return "text" in resource
        ? `(resource: ${resource.uri})\n${resource.text}`
        : `(resource: ${resource.uri}, ${sizeText(resource.blob)})`;
    }
  }
}

/** The size of what some Base64 stands for, such as "44 bytes". */
export function sizeText(base64: string): string {
  const padding = base64.slice(-2).split("=").length - 1;
  const bytes = Math.floor(((base64.length - padding) * 3) / 4);
  return `${bytes} ${bytes === 1 ? "byte" : "bytes"}`;
}

export function endLine(text: string): string {
  return text.endsWith("\n") ? text : `${text}\n`;
}
