// Headers as people write them, which is often not strict YAML. One that does not parse is read key by key, so a flaw
// stays inside its own key and can swallow no other.

import { isObject } from "../../../framework/protocol/guards.js";
import type { JsonObject } from "../../../framework/protocol/types.js";
import { FileError } from "../report.js";
import { parseYaml } from "../yaml.js";
import { type Document, Header, type HeaderField } from "./header.js";
import { namesRule } from "./rule-keys.js";
import { splitMarkdown } from "./split.js";

/** A hint is raw text, though `[file]` would be a list to YAML. */
const HINT = oneLineValuePattern("argument[-_]hint");
const PROSE = oneLineValuePattern("description|name|title|when_to_use");
/** As in "Fix issue #12", which YAML would cut short as a comment. */
const HASH_IN_PROSE = /^(?:description|title):[ \t]+[^"'\s][^#\n]* #\w/im;
/** Values that YAML reads as the text that they look like. */
const ALREADY_TEXT = /^(?:"(?:[^"\\]|\\["\\])*"|'(?:[^']|'')*'|[|>][+-]?|[a-z<][^:#]*)$/i;
const BEFORE_KEY = /^(?=(?:["']?[\w-]+["']?|<<)[ \t]*:)/m;
const ENTRY = /^["']?([\w-]+)["']?[ \t]*:(.*)/s;
/** Text after a blank line is the body of a file whose header was never closed. */
const PARAGRAPH = /\n\n[^\s#]/;

function oneLineValuePattern(keys: string): RegExp {
  return new RegExp(`^(${keys}):[ \\t]*(\\S.*)$(?!\\n+[ \\t]+\\S)`, "gim");
}

export function readMarkdown(text: string): Document {
  const { yaml, yamlLine, body, bodyLine } = splitMarkdown(text);
  if (yaml === undefined) return { header: Header.none, body, bodyLine };
  const written = quote(yaml, HINT);
  const strict = HASH_IN_PROSE.test(yaml) ? undefined : tryToParse(written);
  const isValid = strict && !(strict instanceof FileError);
  const { entries, flaws } = isValid ? { entries: Object.entries(strict) } : readLeniently(written, yamlLine);
  return { header: new Header(entries, yaml, yamlLine, flaws), body, bodyLine };
}

function quote(source: string, pattern: RegExp): string {
  return source.replace(pattern, (line, key: string, raw: string) => {
    const value = raw.trimEnd();
    if (ALREADY_TEXT.test(value) && line[key.length + 1] === " ") return line;
    return `${key}: ${JSON.stringify(asPlainText(value))}`;
  });
}

function asPlainText(value: string): string {
  const lines = value
    .trim()
    .replace(/^[|>][+-]?\n/, "")
    .split("\n");
  return lines
    .map((line) => line.trim())
    .join(" ")
    .replace(/^(["'])(.*)\1$/, "$2");
}

/** The fields, or why there are none. */
function tryToParse(source: string): JsonObject | FileError {
  try {
    const fields = parseYaml(source) ?? {};
    return isObject(fields)
      ? fields
      : new FileError("bad-header", "the header must hold lines of the form 'key: value'");
  } catch (error) {
    const { message, line } = error as FileError;
    return new FileError("bad-header", `the header is not valid YAML: ${message}`, line);
  }
}

/** A flawed key holds its value as text. A flaw that touches a rule, or lies in no key, is an error. */
function readLeniently(source: string, firstLine: number): { entries: HeaderField[]; flaws: Header["flaws"] } {
  const entries: HeaderField[] = [];
  const flaws = new Map<string, FileError>();
  const whole = tryToParse(quote(source, PROSE));
  if (!(whole instanceof FileError)) return { entries: Object.entries(whole), flaws };
  let line = firstLine;
  for (const lines of source.split(BEFORE_KEY)) {
    const read = tryToParse(quote(lines, PROSE));
    if (read instanceof FileError) {
      const flaw = new FileError("bad-header", read.message, line + read.line - 1);
      const [, key, value = ""] = ENTRY.exec(lines) ?? [];
      if (key === undefined || PARAGRAPH.test(lines) || namesRule(lines)) throw flaw;
      flaws.set(key.toLowerCase(), flaw);
      entries.push([key, asPlainText(value)]);
    } else entries.push(...Object.entries(read));
    line += lines.split("\n").length - 1;
  }
  return { entries, flaws };
}
