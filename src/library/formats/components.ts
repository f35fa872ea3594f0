// Compiles the items that are no prompts. Their text is a host's own, so nothing in it is filled in.

import { RULE_KEYS } from "../../framework/access/rule.js";
import { isObject } from "../../framework/protocol/guards.js";
import type { JsonObject } from "../../framework/protocol/types.js";
import { messageOf } from "../../framework/support/errors.js";
import { aliasesIn, type Compiler, type SourceText, skipEmpty } from "./compile.js";
import { Header } from "./header/header.js";
import { ruleIn } from "./header/rule.js";
import { BODY_KEY, readToml, TOML_PATH } from "./header/toml.js";
import { readMarkdown } from "./header/yaml.js";
import { describeBody } from "./markdown.js";
import { variablesIn } from "./mentions.js";
import { FileError, type Warn } from "./report.js";
import { decode, lineAt } from "./text.js";
import { adviseOfText, refuseConflict } from "./text-advice.js";

/** A subagent or an instruction: a header, and a text for the model. */
export const compileText: Compiler = (file, warn) => {
  const text = decode(file.bytes);
  refuseConflict(text);
  const isToml = TOML_PATH.test(file.path);
  const document = isToml ? BODY_KEY.test(text) && readToml(text) : readMarkdown(text);
  if (!document) return { skipped: "TOML with no 'developer_instructions' key" };
  const { header, body } = document;
  if (body === "") return skipEmpty(file, warn);
  if (file.isThorough) adviseOfText(text, 1, warn);

  const isSetting = (key: string): boolean =>
    !RULE_KEYS.some((rule) => rule === key.toLowerCase()) && !(isToml && BODY_KEY.test(`${key} =`));
  const item = {
    hasHeader: header !== Header.none,
    rule: ruleIn(document, warn),
    aliases: aliasesIn(document, file.name),
    mentions: variablesIn(document),
    description: header.text("description") ?? describeBody(body),
    settings: Object.fromEntries(header.entries.filter(([key]) => isSetting(key))),
    body,
  };
  return { item };
};

export const compileHooks: Compiler = (file, warn) => compileSettings(file, warn, "hooks", "Runs on");

export const compileServers: Compiler = (file, warn) => compileSettings(file, warn, "mcpServers", "Connects to");

/** Hosts take the map under its `key`, or bare. */
function compileSettings(file: SourceText, warn: Warn, key: string, verb: string): ReturnType<Compiler> {
  const text = decode(file.bytes);
  const json = parseJsonObject(text);
  const map = json[key] ?? json;
  if (!isObject(map)) throw new FileError("bad-settings", `'${key}' must be a JSON object`);
  const settings = Object.fromEntries(Object.entries(map).filter(([, value]) => typeof value === "object"));
  const names = Object.keys(settings);
  if (names.length === 0) return { skipped: "empty settings" };
  if (file.isThorough) adviseOfText(text, 1, warn);

  const mentions = variablesIn({ header: Header.none, body: text.replaceAll('\\"', '"'), bodyLine: 1 });
  const description = `${verb} ${names.join(", ")}`;
  return { item: { hasHeader: false, aliases: [], mentions, description, settings, body: "" } };
}

export function parseJsonObject(text: string): JsonObject {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    // The message may quote the file, and so a secret.
    const position = /position (\d+)/.exec(messageOf(error))?.[1];
    throw new FileError("bad-settings", "the file is not valid JSON", lineAt(text, Number(position ?? 0)));
  }
  if (!isObject(value)) throw new FileError("bad-settings", "the file must hold a JSON object");
  return value;
}
