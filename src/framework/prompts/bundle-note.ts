// A skill or command may name other files. They are on the server, so the model must be told where, and how to read them.

import type { Fit } from "../core/fit.js";
import type { GetPromptResult } from "../protocol/types.js";
import { bundleUri } from "../sources/bundle-uri.js";
import { type FilePrompt, otherFiles } from "../sources/library.js";
import { memoized } from "../support/memoized.js";
import { withNote, withTexts } from "./result.js";

export const FILE_TOOL = "read_prompt_file";

const FOLDER_VARIABLE = /\$\{CLAUDE_(?:SKILL_DIR|PLUGIN_ROOT)\}|\$CLAUDE_(?:SKILL_DIR|PLUGIN_ROOT)\b/g;
const MOST_FILES_NAMED = 20;

/** Whether the model needs the server's tool for such files, having none of the host's. */
export function needsFileTool({ key, quirks, promptsAsTools }: Fit): boolean {
  return !quirks.resourceTool && (key !== "" || promptsAsTools !== undefined);
}

/** The end of a sentence that tells the model to read a resource. */
export function withReadingTool(fit: Fit): string {
  const tool = needsFileTool(fit) ? FILE_TOOL : fit.quirks.resourceTool;
  return tool ? `, with the tool ${tool}` : "";
}

/** `name` is that of the prompt's bundle. A client that is no known host is told only if the text needs it. */
export function withBundleNote(result: GetPromptResult, prompt: FilePrompt, fit: Fit, name: string): GetPromptResult {
  const { paths, isNamed, hasVariable } = filesOf(prompt);
  if (!hasVariable && (paths.length === 0 || !(isNamed || fit.key))) return result;

  const folder = bundleUri(name);
  const filled = hasVariable ? withTexts(result, (text) => text.replace(FOLDER_VARIABLE, () => folder)) : result;
  if (paths.length === 0) return filled;
  const more = paths.length - MOST_FILES_NAMED;
  const lines = [
    `The files that go with these instructions are not on this machine. They are resources of the MCP server that gave ` +
      `them, under ${folder}/. Read one by its URI${withReadingTool(fit)}. To run a script, save it first.`,
    ...paths.slice(0, MOST_FILES_NAMED).map((path) => `- ${bundleUri(name, path)}`),
    ...(more > 0 ? [`- and ${more} more`] : []),
  ];
  return withNote(filled, lines.join("\n"));
}

/** The paths that the text names come first. */
const filesOf = memoized(({ file, bundle }: FilePrompt) => {
  const text = new TextDecoder().decode(file.bytes);
  const all = bundle ? otherFiles(bundle).map(({ path }) => path) : [];
  const named = all.filter((path) => text.includes(path.slice(path.lastIndexOf("/") + 1)));
  const hasVariable = text.search(FOLDER_VARIABLE) >= 0;
  return { paths: [...new Set([...named, ...all])], isNamed: named.length > 0 || hasVariable, hasVariable };
});
