// Whether more people, or the model, can now reach an item or one of its files.

import { allOf } from "../../../framework/access/rule.js";
import type { Entry } from "../../../framework/sources/entry.js";
import { addTo, groupBy } from "../../../framework/support/maps.js";
import { memoized } from "../../../framework/support/memoized.js";
import { digestOf } from "../../formats/digest.js";
import { NOBODY } from "../../reader/access/access.js";
import type { Snapshot } from "../../reader/snapshot.js";
import { admitsMore, describeAudience, type MaybeRule } from "./audience.js";
import { type Finding, finding, say, some } from "./change.js";
import { readDocument } from "./document.js";
import type { DiffFile, DiffItem, Side } from "./side.js";

const KEPT_BACK = allOf([NOBODY]);

/** The rules under which each file was given, by its path and by its digest. A file that was passed over is nobody's. */
const indexRules = memoized(({ items, snapshot }: Side): Map<string, MaybeRule[]> => {
  const rules = new Map<string, MaybeRule[]>();
  for (const { path, bytes, rule } of items.flatMap(({ files }) => files)) {
    addTo(rules, path, rule);
    if (bytes.length > 0) addTo(rules, digestOf(bytes), rule);
  }
  for (const { file } of snapshot.findings.skipped) {
    const bytes = snapshot.access.isExcluded(file) && readFile(file, snapshot);
    if (bytes && bytes.length > 0) addTo(rules, digestOf(bytes), KEPT_BACK);
  }
  return rules;
});

/** Without `before`, the item is new, or had an error. */
export function accessFindings(before: DiffItem | undefined, after: DiffItem, base: Side): Finding[] {
  const findings = before ? ruleFindings(before.rule, after.rule) : newItemFindings(after, base);
  // If the item itself is for more people, so are its files.
  const isSettled = findings.some(({ id, impact }) => impact || id === "access-unknown");
  if (!isSettled) findings.push(...fileFindings(before, after, base));
  if (before?.prompt && after.prompt) findings.push(...invokerFindings(before, after));
  return findings;
}

function ruleFindings(before: MaybeRule, after: MaybeRule): Finding[] {
  const message = say`now for ${describeAudience(after)}; it was for ${describeAudience(before)}`;
  if (admitsMore(after, [before])) return [finding("access-widened", message, "access")];
  return admitsMore(before, [after]) ? [finding("access-narrowed", message)] : [];
}

/** A new item widens nothing, unless its file was already there, and kept back by a filter, a source or its place. */
function newItemFindings(item: DiffItem, base: Side): Finding[] {
  const { access } = base.snapshot;
  const audience = describeAudience(item.rule);
  if (base.errorIn(item.path) && item.kind !== "plugin") {
    if (!access.isUnreadable(item.path)) return ruleFindings(allOf(access.rulesAt(item.path)), item.rule);
    const { header } = readDocument(item);
    const impact = header.has("roles") || header.has("permissions") ? undefined : "access";
    return [finding("access-unknown", say`now for ${audience}; its rule could not be read before`, impact)];
  }
  const own = item.files.find(({ role }) => role === "own");
  const had = own && earlierRules(own, base);
  if (!had || !admitsMore(item.rule, had)) return [finding("audience", say`for ${audience}`)];
  return [finding("newly-served", say`now for ${audience}; the file was for ${describeAudience(had[0])}`, "access")];
}

/** For each file that an item gives to more people than the base did. */
function fileFindings(before: DiffItem | undefined, after: DiffItem, base: Side): Finding[] {
  const earlier = new Map(before?.files.map((file) => [file.name, file]));
  const wasBroken = !before && base.errorIn(after.path) !== undefined;
  const hasNewText = before && readDocument(before).body !== readDocument(after).body;
  const files = hasNewText ? after.files : after.files.filter(({ role }) => role !== "own");
  const findings = files.flatMap((file) => {
    // In a skill that has moved, a file is known by its name.
    const namesake = earlier.get(file.name);
    const had = earlierRules(file, base, wasBroken) ?? (namesake && [namesake.rule]);
    if (!had || !admitsMore(file.rule, had)) return [];
    return { path: file.path, to: say`to ${describeAudience(file.rule)}; that was for ${describeAudience(had[0])}` };
  });
  return [...groupBy(findings, ({ to }) => to.toJSON()).values()].map((alike) => {
    const paths = some(alike.map(({ path }) => path));
    return finding("newly-served", say`gives ${paths} ${alike[0]?.to ?? ""}`, "access");
  });
}

/** Those over its content or, if that is new, over its path. Nothing, for a file that is new. */
function earlierRules({ role, path, bytes }: DiffFile, base: Side, wasBroken = false): MaybeRule[] | undefined {
  const { access } = base.snapshot;
  const known = indexRules(base);
  const rules = [...(known.get(digestOf(bytes)) ?? known.get(path) ?? [])];
  if (access.has(path) && !wasEmpty(path, base)) {
    // A partial is there to be used, and a broken item's files were meant to be served.
    rules.push(role === "partial" || wasBroken ? allOf(access.rulesAt(path)) : KEPT_BACK);
  }
  return rules.length > 0 ? rules : undefined;
}

function wasEmpty(path: string, { snapshot }: Side): boolean {
  const isBodyEmpty = snapshot.findings.skipped.some(({ file, reason }) => file === path && /\bempty\b/.test(reason));
  return isBodyEmpty || readFile(path, snapshot)?.length === 0;
}

/** Nothing, for a folder or for a git source's file. */
function readFile(path: string, { origin: { tree } }: Snapshot): Buffer | undefined {
  try {
    return tree.read(`${tree.root}/${path}`);
  } catch {
    return undefined;
  }
}

function invokerFindings(before: DiffItem, after: DiffItem): Finding[] {
  const [was, is] = [(before.entry as Entry<"prompt">).item, (after.entry as Entry<"prompt">).item];
  const findings: Finding[] = [];
  if (is.isForUsers && !was.isForUsers) findings.push(finding("invoker-added", say`people can now call it`, "access"));
  if (is.isForModels && !was.isForModels) {
    findings.push(finding("invoker-added", say`the model can now start it`, "access"));
  }
  if (was.isForUsers && !is.isForUsers) {
    findings.push(finding("invoker-removed", say`people can no longer call it`, "breaking"));
  }
  if (was.isForModels && !is.isForModels) {
    findings.push(finding("invoker-removed", say`the model can no longer start it`));
  }
  return findings;
}
