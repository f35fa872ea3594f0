// Finds restricted text that has come to stand where more people see it: pasted, rendered, attached or bundled.

import { addTo, ensured } from "../../../framework/support/maps.js";
import { digestOf } from "../../formats/digest.js";
import { abridge, isText } from "../../formats/text.js";
import { admitsMore, describeAudience, distinctRules } from "./audience.js";
import { type Finding, finding, say } from "./change.js";
import { headerTexts, readDocument } from "./document.js";
import type { DiffFile, DiffItem, Side } from "./side.js";

/** One file of an item. */
interface FileWithItem extends DiffFile {
  item: DiffItem;
}

/** The lines and sentences of a text. A binary file is one, its digest. */
interface Passages {
  all: string[];
  /** Those that two authors would not write by chance, or else the whole of a short text. */
  distinctive: string[];
}

const SHORTEST_DISTINCTIVE = 20;
const LONGEST_QUOTE = 60;
const HEADER = /^---\r?\n.*?\n---\r?\n/s;
const BREAK = /\n|(?<=[.!?。])\s/;
const LIST_MARK = /^(?:[-*+>#]+|\d+[.)]) /;
/** What follows a key or a comment's mark, in a file of any kind. */
const SETTING = /^(?:#+ ?)?(?:[\w-]+ ?[:=] )?(?<!^)["']?(.+?)["']?$/;
/** Tags, placeholders and punctuation, which prompts have in common. */
const NOT_WORDS = /\{[{%].{0,200}?[%}]\}|\$\w+|[^\p{L}\p{N}]/gu;

const passagesByFile = new WeakMap<Uint8Array, Passages>();

/** `changed` has each item of the head that is new or differs, with what it was. */
export function exposuresIn(changed: ReadonlyMap<DiffItem, DiffItem | undefined>, base: Side): Map<DiffItem, Finding> {
  const exposures = new Map<DiffItem, Finding>();
  const rules = distinctRules([...changed.keys()]);
  const holders = changed.size > 0 ? base.items.flatMap(filesWithItem) : [];
  const narrower = distinctRules(holders).filter((old) => rules.some((rule) => admitsMore(rule, [old])));
  const keys = new Set(narrower.map((rule) => rule?.key));
  if (keys.size === 0) return exposures;

  /** The files that have gained each passage. */
  const gainers = new Map<string, FileWithItem[]>();
  for (const [after, before] of changed) {
    const had = new Set<string>();
    for (const old of before ? filesWithItem(before) : []) {
      if (old.rule?.key === before?.rule?.key) for (const passage of filePassages(old, "all")) had.add(passage);
    }
    for (const holder of filesWithItem(after)) {
      for (const passage of filePassages(holder, "all")) if (!had.has(passage)) addTo(gainers, passage, holder);
    }
  }
  const restricted = gainers.size > 0 ? holders.filter(({ rule }) => keys.has(rule?.key)) : [];
  for (const [passage, owners] of findOwners(gainers, restricted, holders)) {
    const [owner] = owners as [FileWithItem];
    const known = distinctRules(owners);
    for (const { item, rule } of gainers.get(passage) ?? []) {
      if (exposures.has(item) || !admitsMore(rule, known)) continue;
      const origin = say`${owner.item.name}, which was for ${describeAudience(owner.rule)}`;
      const message = say`gives ${describeAudience(rule)} text from ${origin}: ${abridge(passage, LONGEST_QUOTE)}`;
      exposures.set(item, finding("restricted-text", message, "access"));
    }
  }
  return exposures;
}

function filesWithItem(item: DiffItem): FileWithItem[] {
  return item.files.map((file) => ({ ...file, item }));
}

/** Of the passages that a restricted file had and no open one, all the files that had each. */
function findOwners(
  wanted: ReadonlyMap<string, unknown>,
  restricted: FileWithItem[],
  all: FileWithItem[],
): Map<string, FileWithItem[]> {
  const owners = new Map<string, FileWithItem[]>();
  for (const holder of restricted) {
    for (const passage of filePassages(holder, "distinctive")) if (wanted.has(passage)) owners.set(passage, []);
  }
  for (const holder of all) {
    if (owners.size === 0) break;
    for (const passage of filePassages(holder, "all")) {
      if (holder.rule) owners.get(passage)?.push(holder);
      else owners.delete(passage);
    }
  }
  return owners;
}

function filePassages({ item, bytes, role }: FileWithItem, which: keyof Passages): string[] {
  const hasBody = role === "own" && !item.settings;
  const passages = ensured(passagesByFile, bytes, () => {
    const text = hasBody ? readDocument(item).body : isText(bytes) ? `${bytes}` : digestOf(bytes);
    const { all, distinctive } = passagesIn(text.replace(HEADER, ""));
    return { all: [...all, ...withValues(split(HEADER.exec(text)?.[0] ?? ""))], distinctive };
  });
  // A header is searched, but is never distinctive: items have their settings in common.
  const inHeader = hasBody && which === "all" ? withValues(headerTexts(readDocument(item)).flatMap(split)) : [];
  return [...passages[which], ...inHeader];
}

function passagesIn(text: string): Passages {
  const weight = (passage: string): number => passage.replace(NOT_WORDS, "").length;
  const passages = split(text);
  const all = withValues(passages);
  const distinctive = passages.filter((passage) => weight(passage) >= SHORTEST_DISTINCTIVE);
  if (distinctive.length > 0) return { all, distinctive };
  const whole = passages.join(" ");
  return { all: [...all, whole], distinctive: weight(whole) > 0 ? [whole] : [] };
}

function withValues(passages: string[]): string[] {
  return [...passages, ...passages.flatMap((passage) => SETTING.exec(passage)?.[1] ?? [])];
}

function split(text: string): string[] {
  return text
    .split(BREAK)
    .map((passage) => passage.replace(/\s+/g, " ").trim().replace(LIST_MARK, ""))
    .filter(Boolean);
}
