import type { JsonObject } from "../../../framework/protocol/types.js";
import { messageOf } from "../../../framework/support/errors.js";
import { FileError } from "../report.js";
import { lazy } from "../support.js";
import { firstLineStart } from "../text.js";
import { type Document, Header } from "./header.js";
import { refuseStrayRule } from "./stray-rule.js";

const loadToml = lazy(() => import("smol-toml"));

/** Nothing, if the file has no `prompt` key. */
export async function readToml(text: string): Promise<Document | undefined> {
  const header = new Header(Object.entries(await parse(text)), text, 1);
  if (!header.has("prompt")) return undefined;
  const prompt = header.get("prompt");
  if (typeof prompt !== "string") throw header.error("bad-header", "prompt", "must be a string");
  // TOML drops the line break after opening quotes.
  const beginsBelow = /^prompt[ \t]*=[ \t]*(?:"""|''')\n/im.test(text);
  const bodyLine = header.lineOf("prompt") + Number(beginsBelow);
  const body = prompt.slice(firstLineStart(prompt)).trimEnd();
  refuseStrayRule(body, bodyLine, true);
  return { header, body, bodyLine };
}

export async function tomlFile(fields: JsonObject): Promise<string> {
  return (await loadToml()).stringify(fields);
}

async function parse(text: string): Promise<JsonObject> {
  const toml = await loadToml();
  try {
    return toml.parse(text);
  } catch (error) {
    const [reason] = messageOf(error).replace("Invalid TOML document: ", "").split("\n");
    throw new FileError(
      "bad-header",
      `the file is not valid TOML: ${reason}`,
      error instanceof toml.TomlError ? error.line : 1,
    );
  }
}
