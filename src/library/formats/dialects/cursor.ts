// Cursor's commands: plain Markdown, which Cursor sends as it is, beside what was typed. People share these files with
// Claude Code, so they are read as its commands are.

import type { Dialect } from "../definition.js";
import { Header } from "../header/header.js";
import { COMMAND_RULES, command } from "./command.js";
import { dollarsIn } from "./dollars.js";
import { asDialectInput } from "./input.js";
import { pathsLike } from "./paths.js";
import { separate, writeBody } from "./writing.js";

export const cursor: Dialect = {
  name: "cursor",
  isForPeopleOnly: true,
  match: pathsLike(/(?:^|\/)\.cursor\/commands\/(?:.*\/)?([^/]+)\.md$/),
  split: command.split,
  read: command.read,
  writer: {
    pathOf: (name) => `${name}.md`,
    write: (prompt) => `${writeBody(prompt, { defuse }).text}\n`,
  },
};

/** With no header to say otherwise, a price such as `$0` may read as a placeholder. Any other text needs no gap. */
function defuse(body: string): string {
  if (!body.includes("$")) return body;
  const { whole, numbered, escapes } = dollarsIn(
    asDialectInput({ header: Header.none, body, bodyLine: 1 }),
    COMMAND_RULES,
  );
  return whole.length + numbered.length + escapes.length > 0 ? separate(body, /(?<=\$)(?=\d|ARGUMENTS)/g) : body;
}
