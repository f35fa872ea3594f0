import { createReadStream } from "node:fs";
import { codeOf, messageOf } from "../../framework/support/errors.js";
import { UsageError } from "./errors.js";

const MOST_BYTES = 64 * 1024 * 1024;

/** Reads `key=value` words. `key=@file` takes a file's text, `key=@-` stdin's, and `key=@@x` is the text `@x`. */
export async function readAssignments(words: string[]): Promise<Record<string, string>> {
  const values = new Map<string, string>();
  for (const word of words) {
    const equals = word.indexOf("=");
    if (equals < 1) throw new UsageError(`'${word}' is not key=value. Quote a value that has spaces: key="two words".`);
    const key = word.slice(0, equals);
    if (values.has(key)) throw new UsageError(`The argument '${key}' is given twice.`);
    values.set(key, word.slice(equals + 1));
  }
  if ([...values.values()].filter((value) => value === "@-").length > 1) {
    throw new UsageError("Only one argument can be read from stdin.");
  }
  for (const [key, value] of values) {
    if (value.startsWith("@@")) values.set(key, value.slice(1));
    else if (value.startsWith("@")) values.set(key, await readText(key, value.slice(1)));
  }
  return Object.fromEntries(values);
}

async function readText(key: string, path: string): Promise<string> {
  try {
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of path === "-" ? process.stdin : createReadStream(path)) {
      size += chunk.length;
      if (size > MOST_BYTES) throw new Error("it is larger than 64 MiB");
      chunks.push(chunk);
    }
    return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
  } catch (error) {
    const reasons: Record<string, string> = {
      ENOENT: `there is no such file. For text that starts with @, write ${key}=@@${path}`,
      EISDIR: "it is a folder",
      ERR_ENCODING_INVALID_ENCODED_DATA: "it is not UTF-8 text",
    };
    const reason = reasons[codeOf(error) ?? ""] ?? messageOf(error);
    throw new Error(`Cannot read ${path === "-" ? "stdin" : `'${path}'`} for '${key}': ${reason}.`);
  }
}
