// A plugin's prompt may ask for a subagent that the host does not have. The model must be told where its text is.

import type { Fit } from "../core/fit.js";
import type { GetPromptResult } from "../protocol/types.js";
import { componentUri } from "../sources/component-uri.js";
import type { Listed } from "../sources/entry.js";
import type { FilePrompt } from "../sources/library.js";
import { withReadingTool } from "./bundle-note.js";
import { withNote } from "./result.js";

const MOST_NAMED = 20;

/** A client that is no known host is told only if the text names one. */
export function withSubagentNote(
  result: GetPromptResult,
  prompt: FilePrompt,
  fit: Fit,
  subagents: readonly Listed<"subagent">[],
): GetPromptResult {
  const texts = result.messages.flatMap(({ content }) => (content.type === "text" ? content.text : []));
  const named = subagents.filter(({ entry }) => texts.some((text) => text.includes(entry.item.names[0])));
  if (named.length === 0 && !fit.key) return result;

  const shown = [...new Set([...named, ...subagents])].slice(0, Math.max(named.length, MOST_NAMED));
  const more = subagents.length - shown.length;
  const lines = [
    `The subagents of the plugin ${prompt.plugin} are resources of the MCP server that gave these instructions. If you are ` +
      `to use one that is not installed here, read it by its URI${withReadingTool(fit)}. Then give its text and its task to ` +
      "a general-purpose subagent, or follow it yourself.",
    ...shown.map(({ name, entry }) => `- ${entry.item.names[0]}: ${componentUri("subagent", name)}`),
    ...(more > 0 ? [`- and ${more} more`] : []),
  ];
  return withNote(result, lines.join("\n"));
}
