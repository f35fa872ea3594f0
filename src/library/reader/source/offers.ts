// Decides which of a source's items are served, and under which rules.

import { normalName } from "../../../framework/sources/entry.js";
import { addTo, groupBy } from "../../../framework/support/maps.js";
import type { CompiledFile } from "../../formats/compile.js";
import { jointDigest } from "../../formats/digest.js";
import { readRule } from "../../formats/header/rule.js";
import { errorIn, FileError, type Problem } from "../../formats/report.js";
import { decode, lineAt } from "../../formats/text.js";
import { type Access, NOBODY, type Rules } from "../access/access.js";
import { findUnreadableRules } from "../access/header-errors.js";
import type { Guard } from "../access/library-access.js";
import type { FolderEntry } from "../folder/folder.js";
import { type Manifest, unknownRole } from "../manifest/manifest.js";
import type { LibraryOptions } from "../options.js";
import { isExcludedByName, isIncluded } from "./filter.js";
import { aliasesFor, depthOf, itemNames, type Names } from "./names.js";
import type { Scan, Scanned } from "./scan.js";

/** An item that is served. */
export interface Offer {
  scanned: Scanned;
  item: NonNullable<CompiledFile["item"]>;
  names: Names;
  aliases: string[];
  /** All that are over it, and over what it renders or attaches. */
  rules: Rules;
}

export interface Terms {
  access: Access;
  guard: Guard;
  whole: LibraryOptions;
  knownRoles: Manifest["roles"];
}

/** With none of the three, the file's own error, or the manifest's, says why it is not served. */
interface Verdict {
  rules?: Rules;
  skipped?: string;
  error?: FileError;
}

const LEFT_OUT = "left out by 'include' or 'exclude'";
const ATTACHED = "attached by another prompt";

/** `dropped` has the items whose files must not travel with their plugin either. */
export function offerItems(scan: Scan, terms: Terms): { offers: Offer[]; dropped: Scanned[] } {
  const { scope, items } = scan;
  const { access, whole } = terms;
  const isChosen = (item: Scanned): boolean => {
    const { real, via } = item.candidate.file;
    return (
      isIncluded(scan, item, whole) &&
      !isExcludedByName(scan, item, whole) &&
      ![real, ...via].some((path) => access.isExcluded(path))
    );
  };
  const chosen = new Set(items.filter(isChosen));
  const attached = new Set(items.flatMap((item) => item.attached.map(({ real }) => real)));
  const unreadable = findUnreadableRules(scan, access);
  scope.problems.push(...unreadable);
  const isInDoubt = unreadable.some(({ severity }) => severity === "error") || [...chosen].some(isBrokenWithRule);

  const offers: Offer[] = [];
  const dropped: Scanned[] = [];
  for (const scanned of items) {
    const { candidate, now, served } = scanned;
    const { rules, skipped, error } = chosen.has(scanned)
      ? decide(scanned, terms, attached, isInDoubt)
      : ({ skipped: LEFT_OUT } as Verdict);
    if (skipped) scope.skip(candidate.file, skipped);
    if (error) scope.problems.push(errorIn(candidate.file.path, error));
    if (skipped !== LEFT_OUT && skipped !== ATTACHED)
      scope.problems.push(...(rules ? now.problems.map(softened) : now.problems));
    if (rules && served.item) {
      const { item } = served;
      offers.push({ scanned, item, names: itemNames(candidate), aliases: aliasesFor(candidate, item.aliases), rules });
    } else if (skipped !== ATTACHED && (skipped === LEFT_OUT || !now.skipped)) dropped.push(scanned);
  }
  return { offers, dropped };
}

function decide(
  { candidate, served, used }: Scanned,
  terms: Terms,
  attached: ReadonlySet<string>,
  isInDoubt: boolean,
): Verdict {
  const { item, skipped, bytes } = served;
  const { file, kind } = candidate;
  if (!item) return { skipped };
  if (!item.hasHeader && kind === "prompt" && attached.has(file.real)) return { skipped: ATTACHED };
  if (!item.hasHeader && isInDoubt) return { skipped: "it has no header, and a file that names a rule cannot be read" };
  const misspelt = unknownRole(item.rule?.roles, terms.knownRoles);
  if (misspelt) return { error: new FileError("unknown-role", misspelt, ruleLine(bytes)) };

  // Whoever cannot see a file gets nothing that renders or attaches it.
  const rules = [];
  for (const each of [file, ...used]) {
    const over = terms.guard(each);
    if (!over) return { error: explainHidden(each, terms.access) };
    rules.push(...over);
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

function softened(problem: Problem): Problem {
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
  offers: Offer[],
  haveSameFiles: (a: Offer, b: Offer) => boolean,
): Offer[] {
  const byName = groupBy(offers, ({ names }) => normalName(names[0]));
  if (byName.size === offers.length) return offers;

  const copies = new Set<Offer>();
  for (const rivals of byName.values()) {
    if (rivals.length === 1) continue;
    const originals = new Map<string, Offer[]>();
    for (const offer of rivals.sort((a, b) => depthOf(a.scanned.candidate) - depthOf(b.scanned.candidate))) {
      const { item, rules, scanned } = offer;
      const { bytes, lookups } = scanned.served;
      // Each plugin needs its own subagents and hooks.
      const form = "dialect" in item ? item.dialect : [scanned.candidate.kind, scanned.candidate.place.plugin?.name];
      const key = JSON.stringify([
        form,
        jointDigest(
          bytes,
          lookups.flatMap(({ found }) => found ?? []),
        ),
        rules,
      ]);
      const original = originals.get(key)?.find((other) => haveSameFiles(other, offer));
      if (!original) {
        addTo(originals, key, offer);
        continue;
      }
      copies.add(offer);
      original.aliases = [...original.aliases, ...offer.names.slice(1), ...offer.aliases];
      scope.skip(scanned.candidate.file, `the same as ${original.scanned.candidate.file.path}`);
    }
  }
  return offers.filter((offer) => !copies.has(offer));
}
