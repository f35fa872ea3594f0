import { createRequire } from "node:module";
import type { JsonObject } from "../../../framework/protocol/types.js";
import { messageOf } from "../../../framework/support/errors.js";
import { FileError } from "../report.js";
import { lazy } from "../support.js";
import { firstLineStart } from "../text.js";
import { type Document, Header } from "./header.js";

export const TOML_PATH = /\.toml$/i;
/** Where Gemini CLI's commands and Codex's subagents keep their text. */
const BODY_KEYS = ["prompt", "developer_instructions"];
/** Tells such a file from other TOML, such as a `Cargo.toml`, even when it does not parse. */
export const BODY_KEY = /^[ \t]*["']?(?:prompt|developer_instructions)["']?[ \t]*=/im;

// Required, since few libraries have TOML, and a file's rule is read with no waiting.
const loadToml = lazy((): typeof import("smol-toml") => createRequire(import.meta.url)("smol-toml"));

/** Nothing, if the file has none of the `keys` that may hold its body. */
export function readToml(text: string, keys = BODY_KEYS): Document | undefined {
  const header = new Header(Object.entries(parse(text)), text, 1);
  const key = keys.find((each) => header.has(each));
  if (!key) return undefined;
  const written = header.get(key);
  if (typeof written !== "string") throw header.error("bad-header", key, "must be a string");
  // TOML drops the line break after opening quotes.
  const beginsBelow = new RegExp(`^${key}[ \\t]*=[ \\t]*(?:"""|''')\\n`, "im").test(text);
  const body = written.slice(firstLineStart(written)).trimEnd();
  return { header, body, bodyLine: header.lineOf(key) + Number(beginsBelow) };
}

export function tomlFile(fields: JsonObject): string {
  return loadToml().stringify(fields);
}

function parse(text: string): JsonObject {
  const toml = loadToml();
  try {
    return toml.parse(text);
  } catch (error) {
    const [reason] = messageOf(error).replace("Invalid TOML document: ", "").split("\n");
    const line = error instanceof toml.TomlError ? error.line : 1;
    throw new FileError("bad-header", `the file is not valid TOML: ${reason}`, line);
  }
}
