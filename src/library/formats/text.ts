import { isUtf8 } from "node:buffer";
import { FileError } from "./report.js";

const decoder = new TextDecoder();

/** NUL is valid UTF-8, but only binary files and UTF-16 hold it. */
export function isText(bytes: Uint8Array): boolean {
  return isUtf8(bytes) && !bytes.includes(0);
}

/** A file's text, the same whichever system saved it: no byte order mark, and `\n` for line ends. */
export function decode(bytes: Uint8Array): string {
  if (!isText(bytes)) throw new FileError("not-text", "the file is not UTF-8 text; save it as UTF-8");
  const text = decoder.decode(bytes);
  return text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text;
}

/** `matchAll` without its copy of the pattern, which costs more than searching a prompt does. No empty matches. */
export function allMatches(text: string, pattern: RegExp): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) matches.push(match);
  return matches;
}

/** The line of `text`, from 1, on which `offset` lies. */
export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf("\n"); at !== -1 && at < offset; at = text.indexOf("\n", at + 1)) line++;
  return line;
}

/** Where the first line that is not blank begins. */
export function firstLineStart(text: string): number {
  const firstVisible = text.search(/\S/);
  return firstVisible === -1 ? text.length : text.lastIndexOf("\n", firstVisible) + 1;
}

/** Cuts at a space, or else between characters, and marks the cut. */
export function abridge(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const space = text.lastIndexOf(" ", limit - 1);
  return `${text.slice(0, space > limit / 2 ? space : limit - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** `lineAt` for many offsets, which must come in rising order, in a text that begins on `firstLine`. */
export function lineFinder(text: string, firstLine: number): (offset: number) => number {
  let line = firstLine;
  let done = 0;
  return (offset) => {
    line += lineAt(text.slice(done, offset), offset - done) - 1;
    done = offset;
    return line;
  };
}
