// The prompt side of a SKILL.md. Claude Code reads one as it does a command; other hosts fill in nothing.

import type { Dialect, Portable } from "../definition.js";
import type { Document } from "../header/header.js";
import { readMarkdown } from "../header/yaml.js";
import { abridge } from "../text.js";
import { command } from "./command.js";
import { CLAUDE_DIRECTIVE, readDollars } from "./dollars.js";
import { OPENCODE_GAPS, OPENCODE_MENTION } from "./opencode.js";
import { pathsLike } from "./paths.js";
import { invokerKeys, markdownFile, separate, writeBody } from "./writing.js";

const NAME_ENTRY = /^["']?name["']?[ \t]*:.*(?:\r?\n[ \t]+\S.*)*/im;
const CLAUDE_GAPS = /(?<=```)(?=!)|(?<=\$)(?=\{CLAUDE_)/g;

export const skill: Dialect = {
  name: "skill",
  isFolder: true,
  match: pathsLike(/(?:^|\/)([^/]+)\/SKILL\.md$/i),
  split: readMarkdown,
  read: (source) => readDollars(source, { numbering: "unlikely", directive: CLAUDE_DIRECTIVE }),
  attachesMentions: true,
  runsCommands: command.runsCommands,
  writer: { pathOf: (name) => `${name}/SKILL.md`, adapt: rename, write },
};

function rename(bytes: Uint8Array, { header }: Document, name: string): Uint8Array | undefined {
  if (!header.has("name") || header.text("name") === name) return undefined;
  return Buffer.from(
    Buffer.from(bytes)
      .toString()
      .replace(NAME_ENTRY, () => `name: ${JSON.stringify(name)}`),
  );
}

function write(prompt: Portable): string {
  const { name, description, hint } = prompt;
  // Hosts read each other's skills, so the text must be inert in those that do fill in and run things.
  const defuse = (inert: string): string => separate(separate(inert, OPENCODE_GAPS), CLAUDE_GAPS);
  const { text } = writeBody(prompt, { mention: OPENCODE_MENTION, defuse });
  const header = {
    name,
    description: abridge(description || name, 1024),
    "argument-hint": hint,
    ...invokerKeys(prompt),
  };
  return markdownFile(header, text);
}
