// Decides which of a source's files are served, and under which rules.

import type { AccessRules } from "../../../framework/access/rule.js";
import { normalName } from "../../../framework/sources/entry.js";
import type { BundledFile } from "../../../framework/sources/library.js";
import { addTo, groupBy } from "../../../framework/support/maps.js";
import { DIALECTS } from "../../formats/dialects/index.js";
import { jointDigest } from "../../formats/digest.js";
import { isRestricted, isWithin } from "../../formats/header/access.js";
import type { Problem } from "../../formats/report.js";
import { decode, lineAt } from "../../formats/text.js";
import { parentOf } from "../../trees/paths.js";
import type { Candidate } from "../folder/discover.js";
import type { FolderEntry } from "../folder/folder.js";
import { warnOfLeftOut } from "../folder/left-out.js";
import { isChosen } from "../manifest/filter.js";
import { unknownRole } from "../manifest/manifest.js";
import { areSameFiles, filesFor, warnOfMissingFiles } from "./bundle.js";
import type { Claim } from "./claims.js";
import type { SourceFile, Version } from "./entries.js";
import type { Guard } from "./guards.js";
import { aliasesOf, depthOf, type Names, promptNames } from "./names.js";
import type { Scan } from "./scan.js";

/** A file that is served. */
export interface Offer {
  candidate: Candidate;
  version: Version;
  names: Names;
  aliases: string[];
  /** Those of the skills that enclose it. */
  rules: AccessRules[];
  files?: BundledFile[];
}

const LOST_RULE =
  "cannot be read; mend its SKILL.md, serve the whole skill or, if it is gone for good, restart the server";

export function offersOf(scan: Scan, thorough: boolean): Offer[] {
  const { scope, source, entries, parts } = scan;
  const offers: Offer[] = [];
  for (const entry of entries.values()) {
    const { candidate, compiled, served: version } = entry;
    const { file } = candidate;
    const names = promptNames(candidate);
    const aliases = version ? aliasesOf(candidate, version.draft) : [];
    if (!isChosen(source.filters, names, aliases)) scope.skip(file, "left out by 'include' or 'exclude'");
    else if (version?.draft.hasHeader === false && parts.attached.has(file.real)) {
      scope.skip(file, "attached by another prompt");
    } else {
      const { skipped, problems } = compiled.reading;
      const terms = version && !isWithheld(scan, entry, version) && termsOf(scan, candidate, version);
      if (terms) offers.push({ candidate, version, names, aliases, rules: terms.rules, files: terms.files });
      if (terms && thorough) advise(scan, candidate, version, terms.rules);
      if (skipped) scope.skip(file, skipped);
      for (const problem of problems) scope.problems.push(terms ? softened(problem) : problem);
    }
  }
  if (scan.discovery.leftOut.length > 0) {
    const reals = new Set([...entries.values()].map(({ candidate }) => candidate.file.real));
    warnOfLeftOut(scope, scan.discovery, (real) => reals.has(real) || parts.attached.has(real));
  }
  return withoutCopies(scan, offers);
}

function softened(problem: Problem): Problem {
  if (problem.severity !== "error") return problem;
  return { ...problem, message: `${problem.message} (the last good version is still served)`, isStillServed: true };
}

function isWithheld({ scope, parts }: Scan, { candidate, isFresh }: SourceFile, { draft, bytes }: Version): boolean {
  const { file } = candidate;
  const owner = draft.hasHeader ? undefined : parts.claims.get(file.real)?.owner;
  if (owner) {
    const message = `this may be an attachment of ${owner}, which is restricted and has a fault; mend that, or give this a header`;
    scope.report("warning", "withheld", file.path, message);
    scope.skip(file, `perhaps attached by ${owner}`);
    return true;
  }
  const role = scope.memory?.formerRoleOf(scope.keyOf(file.real), draft.hasHeader, isFresh ? bytes : undefined);
  if (!role) return false;
  const remedy = draft.hasHeader ? "restart the server" : "give it a header, or restart the server";
  scope.report("warning", "withheld", file.path, `this was ${role}, so it is not served; if it is a prompt, ${remedy}`);
  scope.skip(file, `once ${role}`);
  return true;
}

/** Nothing, with an error, if the rules over the file or over what it uses cannot be kept. */
function termsOf(
  { scope, guards, source, parts }: Scan,
  candidate: Candidate,
  { draft, used, bytes }: Version,
): Pick<Offer, "rules" | "files"> | undefined {
  const { file, own } = candidate;
  const overFile = guards.of(parentOf(file.real));
  // A SKILL.md that is a link has two folders.
  const held = own ? [...new Set([...overFile, ...guards.of(own.folder.real)])] : overFile;
  const isEnclosing = (guard: Guard): boolean => guard.folder !== own?.folder.real || !draft.skillFile;
  const unknown = held.find(({ rule }) => !rule);
  let fault = unknown && `the access rule of the skill in ${guards.pathOf(unknown)} covers this file, and ${LOST_RULE}`;
  for (const each of used) fault ??= guards.refusal(each.file, held);
  const misspelt = unknownRole(draft.access.roles, source.knownRoles);
  if (fault) scope.report("error", "bad-reference", file.path, fault);
  else if (misspelt) scope.report("error", "unknown-role", file.path, misspelt, ruleLine(bytes));
  if (fault || misspelt) return undefined;

  if (isRestricted(draft.access) && candidate.dialect !== DIALECTS.skill && /^skill\.md$/i.test(file.name)) {
    const message = "this file is not read as a skill; to make its folder one, under this rule, name it SKILL.md";
    scope.report("warning", "possible-rule", file.path, message);
  }
  // A skill takes all that lies in its folder. To name a restricted prompt's file is to share it on purpose.
  const claimOn = ({ real, path, name }: FolderEntry): string | undefined => {
    const claim: Claim | undefined = parts.claims.get(real) ?? scope.memory?.claims.get(scope.keyOf(real));
    if (!draft.skillFile || !claim || claim.isGuess || claim.owner === file.path) return undefined;
    if (held.some(({ rule }) => isWithin(rule as AccessRules, claim.rule))) return undefined;
    const what = `${path} is attached by ${claim.owner}, whose access rule would not apply here`;
    if (!bytes.includes(name)) return what;
    scope.report("warning", "exposed-attachment", file.path, `${what}; it is served, since this skill names it`);
    return undefined;
  };
  return {
    rules: held.filter(isEnclosing).map(({ rule }) => rule as AccessRules),
    files: filesFor(scope, candidate, draft, (other) => guards.refusal(other, held) ?? claimOn(other)),
  };
}

function ruleLine(bytes: Buffer): number {
  const text = decode(bytes);
  return lineAt(text, text.search(/^["']?roles\b/im));
}

function advise({ scope, entries }: Scan, candidate: Candidate, { draft, used }: Version, rules: AccessRules[]): void {
  warnOfMissingFiles(scope, candidate, draft);
  if (!isRestricted(draft.access) && rules.length === 0) return;
  for (const { file } of used) {
    const other = entries.get(file.path)?.served;
    if (!other) continue;
    const risk = other.draft.hasHeader ? "is an open prompt too" : "would be an open prompt without this one";
    const message = `${file.path} ${risk}; keep it in a _partials folder, where nothing is a prompt`;
    scope.report("warning", "exposed-attachment", candidate.file.path, message);
  }
}

/** Of identical copies, the one nearest the top is served, and answers to the others' names too. */
function withoutCopies({ scope }: Scan, offers: Offer[]): Offer[] {
  const byName = groupBy(offers, ({ names }) => normalName(names[0]));
  if (byName.size === offers.length) return offers;

  const copies = new Set<Offer>();
  for (const rivals of byName.values()) {
    if (rivals.length === 1) continue;
    const originals = new Map<string, Offer[]>();
    for (const offer of rivals.sort((a, b) => depthOf(a.candidate) - depthOf(b.candidate))) {
      const { draft, bytes, used } = offer.version;
      const key = JSON.stringify([draft.dialect, jointDigest(bytes, used), offer.rules]);
      const original = originals.get(key)?.find((other) => areSameFiles(other.files, offer.files));
      if (!original) {
        addTo(originals, key, offer);
        continue;
      }
      copies.add(offer);
      original.aliases = [...original.aliases, ...offer.names.slice(1), ...offer.aliases];
      scope.skip(offer.candidate.file, `the same as ${original.candidate.file.path}`);
    }
  }
  return offers.filter((offer) => !copies.has(offer));
}
