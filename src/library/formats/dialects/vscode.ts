// VS Code's prompt files: `*.prompt.md`.

import type { Argument, Dialect, DialectInput, DialectOutput } from "../definition.js";
import { readMarkdown } from "../header/yaml.js";
import { allMatches } from "../text.js";
import { pathsLike } from "./paths.js";
import {
  ALL_ARGUMENTS,
  adviseOfLeftovers,
  cutIntoParts,
  inputArgument,
  inputEdits,
  outputFromParts,
  replaceMatch,
} from "./template.js";

/** `${input:name}`, `${input:name:hint}`, `${input:name|hint}`, or `$ARGUMENTS` in a file from another host. */
const PLACEHOLDER = new RegExp(String.raw`\$\{input:([^{}:|\n]+)(?:[:|]([^{}\n]*))?\}|${ALL_ARGUMENTS.source}`, "g");
const EDITOR_VARIABLE = /\$\{(?:selection|selectedText|workspaceFolder\w*|file(?:Basename\w*|Dirname)?)\}/;

export const vscode: Dialect = {
  name: "vscode",
  isForPeopleOnly: true,
  match: pathsLike(/(?:^|\/)([^/]+)\.prompt\.md$/i),
  split: readMarkdown,
  read,
  attachesLinks: true,
};

function read(source: DialectInput): DialectOutput {
  const { body } = source;
  const placeholders = allMatches(body, PLACEHOLDER);
  const args = new Map<string, Argument>();
  const edits = placeholders.flatMap((match) => {
    const name = match[1]?.trim();
    if (!name) return [];
    args.set(name, { name, description: args.get(name)?.description ?? (match[2]?.trim() || undefined) });
    return replaceMatch(match, { kind: "slot", name, whenAbsent: match[0] });
  });
  const whole = placeholders.filter(({ 1: name }) => name === undefined);
  const takesInput = whole.length > 0 || args.size === 0;
  if (takesInput && !args.has("input")) args.set("input", inputArgument(source));
  adviseOfLeftovers(source, EDITOR_VARIABLE, "VS Code");
  return outputFromParts(
    [...args.values()],
    cutIntoParts(body, takesInput ? edits.concat(inputEdits(body, whole)) : edits),
  );
}
