// Finds restricted text that has come to stand where more people see it: pasted, rendered, attached or bundled.

import { addTo } from "../../../framework/support/maps.js";
import { digestOf } from "../../formats/digest.js";
import { holdsAccessRule } from "../../formats/header/access.js";
import { abridge, isText } from "../../formats/text.js";
import { joinPath } from "../../trees/paths.js";
import { admitsMore, audienceOf } from "./audience.js";
import { type Finding, finding, say } from "./change.js";
import { bodyIn } from "./placed.js";
import { contentsOf, distinctRules, type Served, type Side } from "./side.js";
import { bodyOf, headerTextsOf } from "./text.js";
import { contentAt } from "./withheld.js";

/** The lines and sentences of a text. A binary file is one, its digest. */
interface Passages {
  all: string[];
  /** Those that two authors would not write by chance, or else the whole of a short text. */
  distinctive: string[];
}

const SHORTEST_DISTINCTIVE = 20;
const LONGEST_QUOTE = 60;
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
  head: Side,
): Promise<Map<Served, Finding>> {
  const rules = distinctRules([...changed.keys()]);
  const narrower = distinctRules(base.served).filter((old) => rules.some((rule) => admitsMore(rule, [old])));
  const keys = new Set(narrower.map((rule) => rule?.key));
  const exposures = new Map<Served, Finding>();
  const unserved = changed.size > 0 ? unservedPassages(base) : new Map<string, string>();
  if (keys.size + unserved.size === 0) return exposures;

  /** The prompts that have gained each passage. */
  const gainers = new Map<string, Served[]>();
  for (const [after, before] of changed) {
    const had = new Set(before && (await passagesOf(before, base, "all")));
    for (const passage of new Set(await passagesOf(after, head, "all"))) {
      if (!had.has(passage)) addTo(gainers, passage, after);
    }
  }
  const restricted = gainers.size > 0 ? base.served.filter(({ rule }) => keys.has(rule?.key)) : [];
  for (const [passage, owners] of await ownersOf(gainers, restricted, unserved, base)) {
    const [owner] = owners;
    const known = distinctRules(owners);
    for (const after of gainers.get(passage) ?? []) {
      if (exposures.has(after) || !admitsMore(after.rule, known)) continue;
      const origin = owner
        ? say`${base.nameOf(owner)}, which was for ${audienceOf(owner.rule)}`
        : say`${unserved.get(passage) as string}, which has a rule and was not served`;
      const message = say`gives ${audienceOf(after.rule)} text from ${origin}: ${abridge(passage, LONGEST_QUOTE)}`;
      exposures.set(after, finding("restricted-text", message, "access"));
    }
  }
  return exposures;
}

/** The path of the file that has each, among the files that are left out of a skill for a rule of their own. */
function unservedPassages(base: Side): Map<string, string> {
  const paths = new Map<string, string>();
  for (const served of base.served) {
    const { entry, open, bundled } = base.placed(served);
    const given = new Set(bundled.map(({ file }) => file.real));
    for (const [, { path, name, real }] of entry.candidate.own?.files ?? []) {
      const bytes = given.has(real) ? undefined : contentAt(open.tree, real);
      if (!bytes || !holdsAccessRule(name, bytes)) continue;
      for (const passage of passagesIn(`${Buffer.from(bodyIn(bytes))}`).distinctive)
        paths.set(passage, joinPath(open.path, path));
    }
  }
  return paths;
}

/** Of the passages that a restricted file had and no open one, all the prompts that had each. */
async function ownersOf(
  wanted: ReadonlyMap<string, unknown>,
  restricted: Served[],
  unserved: ReadonlyMap<string, string>,
  base: Side,
): Promise<Map<string, Served[]>> {
  const owners = new Map<string, Served[]>();
  for (const passage of unserved.keys()) if (wanted.has(passage)) owners.set(passage, []);
  for (const served of restricted) {
    for (const passage of await passagesOf(served, base, "distinctive"))
      if (wanted.has(passage)) owners.set(passage, []);
  }
  for (const served of base.served) {
    if (owners.size === 0) break;
    for (const passage of await passagesOf(served, base, "all")) {
      if (served.rule) owners.get(passage)?.push(served);
      else owners.delete(passage);
    }
  }
  return owners;
}

async function passagesOf(served: Served, side: Side, which: keyof Passages): Promise<string[]> {
  const [own, ...others] = contentsOf(served, side) as [Buffer, ...Buffer[]];
  if (!passagesByFile.has(own)) passagesByFile.set(own, passagesIn(await bodyOf(served)));
  for (const bytes of others) {
    if (!passagesByFile.has(bytes)) passagesByFile.set(bytes, passagesIn(isText(bytes) ? `${bytes}` : digestOf(bytes)));
  }
  // A header is searched, but is never distinctive: prompts have their settings in common.
  const inHeader = which === "all" ? withValues((await headerTextsOf(served)).flatMap(split)) : [];
  return [...[own, ...others].flatMap((bytes) => passagesByFile.get(bytes)?.[which] ?? []), ...inHeader];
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
