// Finds restricted text that has come to stand where more people see it: pasted, rendered, attached or bundled.

import type { Rule } from "../../../framework/access/rule.js";
import { addTo } from "../../../framework/support/maps.js";
import { digestOf } from "../../formats/digest.js";
import { abridge, isText } from "../../formats/text.js";
import { admitsMore, audienceOf } from "./audience.js";
import { type Finding, finding, say } from "./change.js";
import { distinctRules, givenFiles, type Served, type Side } from "./side.js";
import { bodyOf, headerTextsOf } from "./text.js";

/** One file of a prompt, and who gets it. */
interface Holder {
  served: Served;
  rule: Rule | undefined;
  bytes: Uint8Array;
  isOwnFile: boolean;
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

/** `changed` has each prompt of the head that is new or differs, with what it was. */
export async function exposuresIn(
  changed: ReadonlyMap<Served, Served | undefined>,
  base: Side,
): Promise<Map<Served, Finding>> {
  const exposures = new Map<Served, Finding>();
  const rules = distinctRules([...changed.keys()]);
  const holders = changed.size > 0 ? base.served.flatMap(holdersIn) : [];
  const narrower = distinctRules(holders).filter((old) => rules.some((rule) => admitsMore(rule, [old])));
  const keys = new Set(narrower.map((rule) => rule?.key));
  if (keys.size === 0) return exposures;

  /** The files that have gained each passage. */
  const gainers = new Map<string, Holder[]>();
  for (const [after, before] of changed) {
    const had = new Set<string>();
    for (const old of before ? holdersIn(before) : []) {
      if (old.rule?.key === before?.rule?.key) for (const passage of await passagesOf(old, "all")) had.add(passage);
    }
    for (const holder of holdersIn(after)) {
      for (const passage of await passagesOf(holder, "all")) if (!had.has(passage)) addTo(gainers, passage, holder);
    }
  }
  const restricted = gainers.size > 0 ? holders.filter(({ rule }) => keys.has(rule?.key)) : [];
  for (const [passage, owners] of await ownersOf(gainers, restricted, holders)) {
    const [owner] = owners as [Holder];
    const known = distinctRules(owners);
    for (const { served, rule } of gainers.get(passage) ?? []) {
      if (exposures.has(served) || !admitsMore(rule, known)) continue;
      const origin = say`${base.nameOf(owner.served)}, which was for ${audienceOf(owner.rule)}`;
      const message = say`gives ${audienceOf(rule)} text from ${origin}: ${abridge(passage, LONGEST_QUOTE)}`;
      exposures.set(served, finding("restricted-text", message, "access"));
    }
  }
  return exposures;
}

function holdersIn(served: Served): Holder[] {
  return givenFiles(served).map(({ bytes, rule }, index) => ({ served, rule, bytes, isOwnFile: index === 0 }));
}

/** Of the passages that a restricted file had and no open one, all the files that had each. */
async function ownersOf(
  wanted: ReadonlyMap<string, unknown>,
  restricted: Holder[],
  all: Holder[],
): Promise<Map<string, Holder[]>> {
  const owners = new Map<string, Holder[]>();
  for (const holder of restricted) {
    for (const passage of await passagesOf(holder, "distinctive")) if (wanted.has(passage)) owners.set(passage, []);
  }
  for (const holder of all) {
    if (owners.size === 0) break;
    for (const passage of await passagesOf(holder, "all")) {
      if (holder.rule) owners.get(passage)?.push(holder);
      else owners.delete(passage);
    }
  }
  return owners;
}

async function passagesOf({ served, bytes, isOwnFile }: Holder, which: keyof Passages): Promise<string[]> {
  if (!passagesByFile.has(bytes)) {
    const text = isOwnFile ? await bodyOf(served) : isText(bytes) ? `${bytes}` : digestOf(bytes);
    const { all, distinctive } = passagesIn(text.replace(HEADER, ""));
    passagesByFile.set(bytes, { all: [...all, ...withValues(split(HEADER.exec(text)?.[0] ?? ""))], distinctive });
  }
  // A header is searched, but is never distinctive: prompts have their settings in common.
  const inHeader = isOwnFile && which === "all" ? withValues((await headerTextsOf(served)).flatMap(split)) : [];
  return [...(passagesByFile.get(bytes)?.[which] ?? []), ...inHeader];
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
