import { parse, stringify, TomlError } from "smol-toml";
import { isObject } from "../../../framework/protocol/guards.js";
import { canonicalJson, type Editor, type KeyedValue, Unfit } from "./editor.js";
import { appendLines, cutLines } from "./lines.js";

const MARKER = "# Written by cuecard sync";

/**
 * A part is a table at the end of the file, under a comment. No comment closes it, since a host that adds tables of
 * its own could put them in front of that one.
 */
export const toml: Editor = {
  read(text, key) {
    let value: unknown = parseOrRefuse(text, "it is not valid TOML");
    for (const name of key) value = isObject(value) && Object.hasOwn(value, name) ? value[name] : undefined;
    return value;
  },

  add: (text, parts) => parts.reduce(addTable, text),
  remove: (text, parts) => parts.reduce(removeTable, text),
};

function addTable(text: string, part: KeyedValue): string {
  const { key, value, isElement } = part;
  const present = isElement ? undefined : toml.read(text, key);
  const rest = present === undefined ? text : removeTable(text, { key, value: present });
  const edited = appendLines(rest, tableText(part));
  // A table that was written inline cannot be added to.
  const refusal = `its '${key[0]}' is written in a way that sync cannot add to`;
  parseOrRefuse(edited, refusal);
  const added = toml.read(edited, key);
  if (canonicalJson(isElement ? (added as unknown[]).at(-1) : added) !== canonicalJson(value)) throw new Unfit(refusal);
  return edited;
}

function removeTable(text: string, part: KeyedValue): string {
  const table = tableText(part);
  for (const spelling of [table, table.replaceAll("\n", "\r\n")]) {
    const start = text.indexOf(spelling);
    const end = start + spelling.length;
    if (start >= 0 && /^[\r\n]?$/.test(text.charAt(end))) return cutLines(text, { start, end });
  }
  throw new Unfit(`its '${part.key.join(".")}' was edited`);
}

function tableText({ key, value, isElement }: KeyedValue): string {
  const nested = key.reduceRight((inner, name) => ({ [name]: inner }), isElement ? [value] : value);
  return `${MARKER}\n${stringify(nested).trim()}`;
}

function parseOrRefuse(text: string, refusal: string): unknown {
  try {
    return parse(text, { integersAsBigInt: "asNeeded" });
  } catch (error) {
    throw error instanceof TomlError ? new Unfit(`${refusal} (line ${error.line})`) : error;
  }
}
