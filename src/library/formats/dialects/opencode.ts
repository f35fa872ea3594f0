// opencode's commands. Numbers count from 1, and a shell directive needs no space before it.

import type { Dialect, Portable } from "../definition.js";
import { readMarkdown } from "../header/yaml.js";
import { readDollars } from "./dollars.js";
import { pathsLike } from "./paths.js";
import { LIVE, markdownFile, separate, writeBody } from "./writing.js";

/** opencode has no escapes, and looks for directives once the values are in. */
export const OPENCODE_GAPS = new RegExp(
  `(?<=!)(?=[\`${LIVE}])|(?<=\\$)(?=\\d|ARGUMENTS|${LIVE})|(?<=\\\\)(?=${LIVE})|(?<=${LIVE})(?=[\\w[]|[.,]\\d)`,
  "g",
);
export const OPENCODE_MENTION = /(?<=(?<![\w`])@)(?=[^\s`,])/g;

export const opencode: Dialect = {
  name: "opencode",
  isForPeopleOnly: true,
  match: pathsLike(/(?:^|\/)(?:\.|\.config\/)opencode\/commands?\/(?:.*\/)?([^/]+)\.md$/),
  split: readMarkdown,
  read: (source) => readDollars(source, { numbering: "from one", directive: /!`[^`\n]+`/g, lastTakesRest: true }),
  attachesMentions: true,
  runsCommands: ({ body }) => /!`[^`]+`/.test(body),
  writer: { pathOf: (name) => `${name}.md`, write },
};

function write(prompt: Portable): string {
  const { text } = writeBody(prompt, {
    input: "$ARGUMENTS",
    word: ({ position }) => `$${position + 1}`,
    file: (path) => `@${path}`,
    mention: OPENCODE_MENTION,
    defuse: (inert) => separate(inert, OPENCODE_GAPS),
  });
  return markdownFile({ description: prompt.description }, text);
}
