// Decides which of a source's items are served, and under which rules.

import { normalName } from "../../../framework/sources/entry.js";
import { addTo, groupBy } from "../../../framework/support/maps.js";
import type { CompiledFile } from "../../formats/compile.js";
import { jointDigest } from "../../formats/digest.js";
import { readRule } from "../../formats/header/rule.js";
import { errorIn, FileError, type Problem } from "../../formats/report.js";
import { decode, lineAt } from "../../formats/text.js";
import { type Access, joinRules, NO_RULES, NOBODY, type Rules } from "../access/access.js";
import { findUnreadableRules } from "../access/header-errors.js";
import type { Guard } from "../access/library-access.js";
import type { FolderEntry } from "../folder/folder.js";
import { type Manifest, unknownRole } from "../manifest/manifest.js";
import type { LibraryOptions } from "../options.js";
import { isExcludedByName, isIncluded } from "./filter.js";
import { aliasesFor, depthOf, itemNames, type Names } from "./names.js";
import type { Scan, Scanned } from "./scan.js";

/** An item that is served. */
export interface OfferedItem {
  scanned: Scanned;
  item: NonNullable<CompiledFile["item"]>;
  names: Names;
  aliases: string[];
  /** All that are over it, and over what it renders or attaches. */
  rules: Rules;
}

export interface AccessTerms {
  access: Access;
  guard: Guard;
  whole: LibraryOptions;
  knownRoles: Manifest["roles"];
}

/** Served under `rules`, `skipped`, or an `error`. It is empty if an error that is reported elsewhere says why not. */
interface Decision {
  rules?: Rules;
  skipped?: string;
  error?: FileError;
}

/** `dropped` has the items whose files must not travel with their plugin either. */
export function offerItems(scan: Scan, terms: AccessTerms): { offers: OfferedItem[]; dropped: Scanned[] } {
  const { scope, items } = scan;
  const { access, whole } = terms;
  const isChosen = (item: Scanned): boolean => {
    const { real, via } = item.candidate.file;
    const isExcludedByPath = access.isExcluded(real) || via.some((link) => access.isExcluded(link));
    return isIncluded(scan, item, whole) && !isExcludedByName(scan, item, whole) && !isExcludedByPath;
  };
  const chosen = new Set(items.filter(isChosen));
  const attached = new Set(items.flatMap((item) => item.attached.map(({ real }) => real)));
  const unreadable = findUnreadableRules(scan, access);
  scope.problems.push(...unreadable);
  const isInDoubt = unreadable.some(({ severity }) => severity === "error") || [...chosen].some(isBrokenWithRule);

  const offers: OfferedItem[] = [];
  const dropped: Scanned[] = [];
  for (const scanned of items) {
    const { candidate, now, served } = scanned;
    if (!chosen.has(scanned)) {
      scope.skip(candidate.file, "left out by 'include' or 'exclude'");
      dropped.push(scanned);
      continue;
    }
    const { item } = served;
    if (item && !item.hasHeader && candidate.kind === "prompt" && attached.has(candidate.file.real)) {
      scope.skip(candidate.file, "attached by another prompt");
      continue;
    }

    const { rules, skipped, error } = decide(scanned, terms, isInDoubt);
    if (skipped) scope.skip(candidate.file, skipped);
    if (error) scope.problems.push(errorIn(candidate.file.path, error));
    for (const problem of now.problems) scope.problems.push(rules ? asStillServed(problem) : problem);
    if (rules && item) {
      offers.push({ scanned, item, names: itemNames(candidate), aliases: aliasesFor(candidate, item.aliases), rules });
    } else if (!now.skipped) dropped.push(scanned);
  }
  return { offers, dropped };
}

/** `isInDoubt`: a file with a rule is broken, so one with no header may be its attachment and not a prompt. */
function decide({ candidate, served, used }: Scanned, terms: AccessTerms, isInDoubt: boolean): Decision {
  const { item, skipped, bytes } = served;
  if (!item) return { skipped };
  if (!item.hasHeader && isInDoubt) return { skipped: "it has no header, and a file that names a rule cannot be read" };
  const misspelt = unknownRole(item.rule?.roles, terms.knownRoles);
  if (misspelt) return { error: new FileError("unknown-role", misspelt, ruleLine(bytes)) };

  // Whoever cannot see a file gets nothing that renders or attaches it.
  let rules = NO_RULES;
  for (const each of [candidate.file, ...used]) {
    const over = terms.guard(each);
    if (!over) return { error: explainHidden(each, terms.access) };
    rules = joinRules(rules, over);
  }
  return { rules };
}

/** Nothing, if an error of the manifest or the rules of another commit hide it. */
function explainHidden({ path, real }: FolderEntry, access: Access): FileError | undefined {
  if (!access.rulesAt(real).includes(NOBODY)) return undefined;
  const why = access.isExcluded(real)
    ? "is excluded"
    : "is under a header that cannot be read, its own or a SKILL.md's";
  return new FileError("bad-reference", `${path} ${why}, so this is not served`);
}

/** What it would have attached is not known, and may now look like a prompt. */
function isBrokenWithRule({ candidate, now }: Scanned): boolean {
  return !now.item && !now.skipped && readRule(candidate.file.name, now.bytes) !== undefined;
}

function asStillServed(problem: Problem): Problem {
  if (problem.severity !== "error") return problem;
  return { ...problem, message: `${problem.message} (the last good version is still served)`, isStillServed: true };
}

function ruleLine(bytes: Buffer): number {
  const text = decode(bytes);
  return lineAt(text, text.search(/^["']?roles\b/im));
}

/** Of identical copies, the one nearest the top is served, and answers to the others' names too. */
export function withoutCopies(
  { scope }: Scan,
  offers: OfferedItem[],
  haveSameFiles: (a: OfferedItem, b: OfferedItem) => boolean,
): OfferedItem[] {
  const byName = groupBy(offers, ({ names }) => normalName(names[0]));
  if (byName.size === offers.length) return offers;

  const copies = new Set<OfferedItem>();
  for (const rivals of byName.values()) {
    if (rivals.length === 1) continue;
    const originals = new Map<string, OfferedItem[]>();
    for (const offer of rivals.sort((a, b) => depthOf(a.scanned.candidate) - depthOf(b.scanned.candidate))) {
      const key = contentKey(offer);
      const original = originals.get(key)?.find((other) => haveSameFiles(other, offer));
      if (!original) {
        addTo(originals, key, offer);
        continue;
      }
      copies.add(offer);
      original.aliases = [...original.aliases, ...offer.names.slice(1), ...offer.aliases];
      scope.skip(offer.scanned.candidate.file, `the same as ${original.scanned.candidate.file.path}`);
    }
  }
  return offers.filter((offer) => !copies.has(offer));
}

/** The same for two offers with one text, that is read in one way, under the same rules. */
function contentKey({ item, rules, scanned: { candidate, served } }: OfferedItem): string {
  // Each plugin needs its own subagents and hooks.
  const form = "dialect" in item ? item.dialect : [candidate.kind, candidate.place.plugin?.name];
  const used = served.lookups.flatMap(({ found }) => found ?? []);
  return JSON.stringify([form, jointDigest(served.bytes, used), rules]);
}
