// What `checkPrompts` says of a file in any dialect, and of a name. The dialects add what only they see.

import leven from "leven";
import type { Dialect } from "./definition.js";
import { cuecard } from "./dialects/cuecard.js";
import type { Document, Header } from "./header/header.js";
import { codeFinder } from "./markdown.js";
import type { Warn } from "./report.js";
import { areAnagrams } from "./support.js";
import { allMatches, lineAt } from "./text.js";
import { adviseOfText } from "./text-advice.js";

/** The keys that Cuecard reads, but for the rules, whose misspellings are errors. */
const KEYS = [
  "argument-hint",
  "argument_hint",
  "arguments",
  "description",
  "disable-model-invocation",
  "first-argument",
  "icons",
  "name",
  "owner",
  "tags",
  "title",
  "user-invocable",
];
const CUECARD_TAG = /\{%-?\s*(render|attach|role)\s+["']/g;

export function adviseOfFile(document: Document, dialect: Dialect, advise: Warn): void {
  const { header, body, bodyLine } = document;
  for (const [key, { line, message }] of header.flaws) {
    advise("flawed-key", line, `${message}, so hosts may refuse the file; here it costs only '${key}'`);
  }
  adviseOfMisspeltKeys(header, advise);
  if (dialect !== cuecard) adviseOfLiquid(document, advise);
  // The header of a TOML file is all of it.
  if (!header.source.includes(body)) adviseOfText(body, bodyLine, advise);
  adviseOfText(header.source, header.firstLine, advise);
}

function adviseOfMisspeltKeys(header: Header, advise: Warn): void {
  for (const key of header.keys()) {
    if (KEYS.includes(key)) continue;
    // Two slips turn a short word into another, such as `date` for `name`.
    const meant = KEYS.find((known) => leven(key, known) <= (known.length > 8 ? 2 : 1) || areAnagrams(key, known));
    if (meant) advise("misspelt-key", header.lineOf(key), `'${key}' is not read; did you mean '${meant}'?`);
  }
}

function adviseOfLiquid({ body, bodyLine }: Document, advise: Warn): void {
  const tags = allMatches(body, CUECARD_TAG);
  if (tags.length === 0) return;
  const isCode = codeFinder(body);
  const tag = tags.find(({ index }) => !isCode(index));
  if (!tag) return;
  const message = `{% ${tag[1]} %} is served as written; for the body to be Liquid, put 'arguments: {}' in the header`;
  advise("unread-liquid", bodyLine + lineAt(body, tag.index) - 1, message);
}

export function adviceOnName(name: string): string | undefined {
  if (/\s/.test(name)) return `hosts cut a slash command at a space, so they cannot call '${name}'; rename the file`;
  if (!/^[\p{L}\p{M}\p{N}_.-]+$/u.test(name)) {
    return `some hosts cannot call '${name}'; use letters, digits, '-', '_' and '.'`;
  }
  return name.length > 64 ? `some hosts cut names at 64 characters, and '${name}' is longer` : undefined;
}
