// The lines in which two versions of an item differ.

import { RULE_KEYS } from "../../../framework/access/rule.js";
import { messageOf } from "../../../framework/support/errors.js";
import type { Argument } from "../../formats/definition.js";
import { digestOf } from "../../formats/digest.js";
import { TOML_PATH } from "../../formats/header/toml.js";
import { decode, isText } from "../../formats/text.js";
import { plainTranscript } from "../messages.js";
import { diffLines } from "../patch.js";
import { itemArguments } from "./arguments.js";
import type { Patch } from "./change.js";
import { commentsIn, readDocument, wholeText } from "./document.js";
import type { DiffFile, DiffItem } from "./side.js";

/** A change to one of these is a finding, so a prompt's patch leaves it out. */
const PROMPT_KEYS = [...RULE_KEYS, "user-invocable", "disable-model-invocation", "arguments"];
const SAMPLES: Record<string, unknown> = { number: 1, integer: 1, boolean: true, array: [], object: {} };

/** Without `before`, all is new. */
export async function makePatches(before: DiffItem | undefined, after: DiffItem): Promise<Patch[]> {
  const patches: Patch[] = [];
  const add = (of: string, was = "", is = ""): void => void patches.push({ of, lines: diffLines(was, is) });
  add(after.settings ? "settings" : "header", before && showHeader(before), showHeader(after));

  const [was, is] = [before && wholeText(before), wholeText(after)];
  if (was !== is) add("text", was, is);
  // The same template gives another text with other defaults, or in another dialect.
  else if (before?.prompt?.bytes !== after.prompt?.bytes) {
    add("text", await showSample(before), await showSample(after));
  }

  const [had, has] = [otherFiles(before), otherFiles(after)];
  for (const name of new Set([...had.keys(), ...has.keys()])) {
    const [old, now] = [had.get(name), has.get(name)];
    if (old && now && isSameContent(old, now)) continue;
    add(name, old && showFile(old), now && showFile(now));
  }
  return patches.filter(({ lines }) => lines.length > 0);
}

export function isSameContent(a: DiffFile, b: DiffFile): boolean {
  return a.isExecutable === b.isExecutable && (a.bytes === b.bytes || Buffer.compare(a.bytes, b.bytes) === 0);
}

/** The text with the defaults, and a stand-in for each other value. */
async function showSample(item: DiffItem | undefined): Promise<string> {
  if (!item?.prompt) return "";
  const sample = (arg: Argument): unknown => arg.default ?? arg.enum?.[0] ?? SAMPLES[arg.type ?? ""] ?? `<${arg.name}>`;
  const values = Object.fromEntries(itemArguments(item).map((arg) => [arg.name, sample(arg)]));
  try {
    const rendered = await item.prompt.renderer()(values);
    return typeof rendered === "string" ? rendered : plainTranscript(rendered);
  } catch (error) {
    return `(${messageOf(error)})`;
  }
}

/** A line for each setting and comment, in an order and a spelling that reformatting does not change. */
function showHeader(item: DiffItem): string {
  const document = readDocument(item);
  const { header, body } = document;
  const judged: readonly string[] = item.prompt ? PROMPT_KEYS : item.settings ? [] : RULE_KEYS;
  const isBody = (key: string): boolean => TOML_PATH.test(item.path) && header.text(key) === body.trim();
  const keys = [...header.keys()].filter((key) => !judged.includes(key) && !isBody(key));
  const settings = keys.sort().map((key) => [key, header.get(key)]);
  for (const { name, title, description, complete } of header.has("arguments") ? itemArguments(item) : []) {
    for (const [key, value] of Object.entries({ title, description, complete })) {
      if (value !== undefined) settings.push([`arguments.${name}.${key}`, value]);
    }
  }
  const spell = (value: unknown): string =>
    typeof value === "string" ? value : JSON.stringify(value, null, item.settings ? 2 : 0);
  return [...settings.map(([key, value]) => `${key}: ${spell(value)}`), ...commentsIn(document)].join("\n");
}

function otherFiles(item: DiffItem | undefined): Map<string, DiffFile> {
  const files = item?.files.filter(({ role }) => role === "attached" || role === "bundled") ?? [];
  return new Map(files.map((file) => [file.name, file]));
}

function showFile({ bytes, isExecutable }: DiffFile): string {
  const content = isText(bytes) ? decode(bytes) || "(empty)" : `(${bytes.length} bytes, ${digestOf(bytes)})`;
  return isExecutable ? `(executable)\n${content}` : content;
}
