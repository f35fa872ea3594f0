import { ErrorCode, MCPError } from "./errors.js";

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
// Setting this bit turns "[" into "{" and "]" into "}", so one comparison serves for both.
const CURLY_BIT = 0x20;
const OPEN = 0x7b;
const CLOSE = 0x7d;
const COMMA = 0x2c;
/** Each comma and opening bracket is a value, which takes some twenty times its size in memory. */
const MOST_VALUES = 600_000;

/** Parses JSON. Its shape is checked first, as megabytes of brackets would take seconds and much of the heap. */
export function parseJson(text: string, maxNesting: number): unknown {
  const excess = excessOf(text, maxNesting);
  if (excess) throw new MCPError(ErrorCode.InvalidRequest, `The message ${excess}.`);
  try {
    return JSON.parse(text);
  } catch {
    throw new MCPError(ErrorCode.ParseError, "The message is not valid JSON.");
  }
}

/** What JSON would keep of an object. A copy made by spreading would lose its `toJSON()`, and show what that hides. */
export function jsonFormOf<T>(value: T): T {
  const { toJSON } = (value ?? {}) as { toJSON?: unknown };
  return typeof toJSON === "function" ? toJSON.call(value) : value;
}

function excessOf(text: string, maxNesting: number): string | undefined {
  // Settles nearly every message with a few native searches.
  const isShort = text.length <= MOST_VALUES;
  if (isShort && countUpTo(maxNesting, "{", text) + countUpTo(maxNesting, "[", text) <= maxNesting) return undefined;
  let depth = 0;
  let values = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    const opens = (code | CURLY_BIT) === OPEN;
    if (code === QUOTE) at = endOfString(text, at);
    else if ((code | CURLY_BIT) === CLOSE) depth--;
    else if (opens && ++depth > maxNesting) return `nests deeper than ${maxNesting} levels (limits.nesting)`;
    else if ((opens || code === COMMA) && ++values > MOST_VALUES) return `holds more than ${MOST_VALUES} values`;
  }
  return undefined;
}

/** Stops counting once it is past the limit. */
function countUpTo(limit: number, char: string, text: string): number {
  let count = 0;
  for (let at = text.indexOf(char); at !== -1 && count <= limit; at = text.indexOf(char, at + 1)) count++;
  return count;
}

function endOfString(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(at - backslashes - 1) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}
