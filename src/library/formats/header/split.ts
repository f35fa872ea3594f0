import { FileError } from "../report.js";
import { firstLineStart, lineAt } from "../text.js";
import { namesRule } from "./rule-keys.js";

export interface Split {
  /** The text between the dashes, if there is a header. */
  yaml?: string;
  yamlLine: number;
  body: string;
  bodyLine: number;
}

/** Some VS Code prompt files are saved whole inside such a fence. */
const WRAPPER = /^(`{3,})(?:prompt|skill)[ \t]*\n/;
const OPENING = /^\s*---[^\S\n]*(?:ya?ml)?\n/;
const CLOSING = /^(?:---|\.\.\.)[^\S\n]*$/m;
const LARGEST_HEADER = 64 * 1024;

export function splitMarkdown(text: string): Split {
  let start = firstLineStart(text);
  let end = text.trimEnd().length;
  const [wrapper, fence] = WRAPPER.exec(text.slice(start)) ?? [];
  if (wrapper) {
    if (text.endsWith(`\n${fence}`, end)) end = text.lastIndexOf("\n", end - 1);
    start += wrapper.length;
  }

  let yaml: string | undefined;
  const top = text.slice(start);
  const opening = opensWithThematicBreak(top) ? null : OPENING.exec(top);
  start += opening?.[0].length ?? 0;
  const yamlLine = lineAt(text, start);
  if (opening) {
    const closing = CLOSING.exec(text.slice(start));
    if (!closing) throw new FileError("bad-header", "the header has no closing --- line", yamlLine - 1);
    if (closing.index > LARGEST_HEADER) {
      throw new FileError("bad-header", "the header is larger than 64 KiB", yamlLine - 1);
    }
    // A copy, since each value that is sliced from it would keep the whole text in memory.
    yaml = Buffer.from(text.slice(start, start + closing.index)).toString();
    start += closing.index + closing[0].length;
  }

  start += firstLineStart(text.slice(start));
  return { yaml, yamlLine, body: text.slice(start, end).trimEnd(), bodyLine: lineAt(text, start) };
}

/** Dashes, then a blank line or a heading, then prose: a line across the page. With any sign of a rule, a header. */
function opensWithThematicBreak(text: string): boolean {
  if (!/^---\n[\n#]/.test(text)) return false;
  const [block = ""] = text.slice(4, LARGEST_HEADER).split(CLOSING, 1);
  const firstLine = /^[ \t]*[^#\s].*/m.exec(block)?.[0] ?? "";
  return firstLine !== "" && !/^\s*["']?[\w-]+["']?\s*:/.test(firstLine) && !namesRule(block);
}
