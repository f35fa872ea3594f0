// Claude Code's commands, and any Markdown that is of no other dialect.

import type { Dialect, DialectInput, Portable } from "../definition.js";
import { readMarkdown } from "../header/yaml.js";
import { decode } from "../text.js";
import { CLAUDE_DIRECTIVE, type DollarRules, dollarsIn, readDollars } from "./dollars.js";
import { pathsLike } from "./paths.js";
import { GAP, invokerKeys, LIVE, markdownFile, separate, writeBody } from "./writing.js";

export const COMMAND_RULES: DollarRules = { numbering: "likely", directive: CLAUDE_DIRECTIVE };

export const command: Dialect = {
  name: "command",
  match: pathsLike(/(?:^|\/)([^/]+)\.(?:md|markdown)$/i),
  split: readMarkdown,
  read: (source) => readDollars(source, COMMAND_RULES),
  attachesMentions: true,
  // Claude Code runs a directive even where it is only shown.
  runsCommands: ({ header, body }) =>
    /(?<!\S)!`[^`]+`|```!/.test(body) ||
    header.has("hooks") ||
    /\b(?:bash|powershell|shell)\b|^\*$/i.test(header.text("allowed-tools") ?? ""),
  writer: { pathOf: (name) => `${name}.md`, adapt: countedFromZero, write },
};

/** Where text would be a directive or a variable, or would run into a placeholder. */
const GAPS = new RegExp(
  [
    `(?<=(?:^|[\\s${LIVE}])!)(?=[\`${LIVE}])`,
    `(?<=\`\`\`|${LIVE}\`{0,2})(?=!)`,
    `(?<=\\$)(?=\\{CLAUDE_)`,
    `(?<=\\\\)(?=${LIVE})`,
    `(?<=${LIVE})(?=[\\w[])`,
  ].join("|"),
  "g",
);
const MENTION = new RegExp(`(?<=^|[\\s${LIVE}。、？！])(?=@\\S)`, "g");

/** Claude Code counts from zero. A file that counts from one gets placeholders that leave no doubt, and keeps all else. */
function countedFromZero(bytes: Uint8Array, source: DialectInput): Uint8Array | undefined {
  if (!source.body.includes("$")) return undefined;
  const { numbered, dollars } = dollarsIn(source, COMMAND_RULES);
  const positions = new Map(numbered.map(({ match, position }) => [match, position]));
  const isShifted = (match: RegExpExecArray): boolean => positions.get(match) === Number(match[0].slice(1)) - 1;
  if (!dollars.some(isShifted)) return undefined;
  const text = decode(bytes);
  const bodyStart = text.lastIndexOf(source.body);
  let written = "";
  let done = 0;
  for (const match of dollars) {
    const start = bodyStart + match.index;
    written +=
      text.slice(done, start) + (positions.has(match) ? `$ARGUMENTS[${positions.get(match)}]` : `\\${match[0]}`);
    done = start + match[0].length;
  }
  return Buffer.from(written + text.slice(done));
}

function write(prompt: Portable): string {
  const names = prompt.words;
  const placeholder = new RegExp(
    `(\\\\?)\\$(?=${["\\d", "ARGUMENTS", ...names.map((name) => `${name}(?!\\w)`)].join("|")})`,
    "g",
  );
  const { text, usesWords } = writeBody(prompt, {
    input: "$ARGUMENTS",
    word: ({ name, takesRest }) => (takesRest ? undefined : `$${name}`),
    file: (path) => `@${path}`,
    mention: MENTION,
    // A backslash escapes a dollar, unless it follows another.
    defuse: (inert) => separate(inert, GAPS).replace(placeholder, (all, slash) => (slash ? all + GAP : `\\${all}`)),
  });
  const header = {
    description: prompt.description,
    "argument-hint": prompt.hint,
    arguments: usesWords ? names : undefined,
  };
  return markdownFile({ ...header, ...invokerKeys(prompt) }, text);
}
