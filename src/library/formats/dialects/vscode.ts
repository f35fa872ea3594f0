// VS Code's prompt files: `*.prompt.md`.

import type { Argument, Compiled, Dialect, DialectInput } from "../definition.js";
import { readMarkdown } from "../header/yaml.js";
import { matchesOf } from "../text.js";
import { pathsLike } from "./paths.js";
import { ALL_ARGUMENTS, adviseOfLeftovers, compile, editOf, inputArgument, inputEdits, partsOf } from "./template.js";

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

function read(source: DialectInput): Compiled {
  const { body } = source;
  const placeholders = matchesOf(body, PLACEHOLDER);
  const args = new Map<string, Argument>();
  const edits = placeholders.flatMap((match) => {
    const name = match[1]?.trim();
    if (!name) return [];
    args.set(name, { name, description: args.get(name)?.description ?? (match[2]?.trim() || undefined) });
    return editOf(match, { kind: "slot", name, whenAbsent: match[0] });
  });
  const whole = placeholders.filter(({ 1: name }) => name === undefined);
  const takesInput = whole.length > 0 || args.size === 0;
  if (takesInput && !args.has("input")) args.set("input", inputArgument(source));
  adviseOfLeftovers(source, EDITOR_VARIABLE, "VS Code");
  return compile([...args.values()], partsOf(body, takesInput ? edits.concat(inputEdits(body, whole)) : edits));
}
