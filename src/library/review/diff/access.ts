// Whether more people, or the model, can now reach a prompt.

import type { Rule } from "../../../framework/access/rule.js";
import { addTo } from "../../../framework/support/maps.js";
import { memoized } from "../../../framework/support/memoized.js";
import { isRestricted, mentionsRule } from "../../formats/header/access.js";
import { admitsMore, audienceOf } from "./audience.js";
import { type Finding, finding, say } from "./change.js";
import { contentsOf, pathOf, type Served, type Side } from "./side.js";
import type { Withheld } from "./withheld.js";

/** The prompts that hold each file. In a commit, files with the same content are one buffer. */
const holdersOf = memoized((base: Side): Map<Uint8Array, Served[]> => {
  const holders = new Map<Uint8Array, Served[]>();
  for (const served of base.served) for (const bytes of contentsOf(served, base)) addTo(holders, bytes, served);
  return holders;
});

export function ruleFindings(before: Rule | undefined, after: Rule | undefined): Finding[] {
  const message = say`now for ${audienceOf(after)}; it was for ${audienceOf(before)}`;
  if (admitsMore(after, [before])) return [finding("access-widened", message, "access")];
  return admitsMore(before, [after]) ? [finding("access-narrowed", message)] : [];
}

export function invokerFindings({ item: before }: Served, { item: after }: Served): Finding[] {
  const findings: Finding[] = [];
  if (after.isForUsers && !before.isForUsers)
    findings.push(finding("invoker-added", say`people can now call it`, "access"));
  if (after.isForModels && !before.isForModels) {
    findings.push(finding("invoker-added", say`the model can now start it`, "access"));
  }
  if (before.isForUsers && !after.isForUsers) {
    findings.push(finding("invoker-removed", say`people can no longer call it`, "breaking"));
  }
  if (before.isForModels && !after.isForModels) {
    findings.push(finding("invoker-removed", say`the model can no longer start it`));
  }
  return findings;
}

/** For a prompt whose file had an error. It is judged by the rule that the file then asked for. */
export function mendedFindings(after: Served, base: Side, head: Side): Finding[] {
  const { access } = base.find(pathOf(after));
  if (access) return ruleFindings(access.rule, after.rule);
  const message = say`now for ${audienceOf(after.rule)}; its rule could not be read before`;
  return [finding("access-unknown", message, isRestricted(head.versionOf(after).draft.access) ? undefined : "access")];
}

/** A new prompt widens nothing, unless its file was already there, and kept back by a filter, a source or its place. */
export function addedFindings(after: Served, base: Side): Finding[] {
  const { bytes, isSkipped } = base.find(pathOf(after));
  const audience = audienceOf(after.rule);
  const rules = (bytes && holdersOf(base).get(bytes))?.map(({ rule }) => rule) ?? [];
  if (!bytes || isSkipped || !admitsMore(after.rule, rules)) return [finding("audience", say`for ${audience}`)];
  const was = rules.length > 0 ? say`for ${audienceOf(rules[0])}` : say`there, and was not served`;
  return [finding("newly-served", say`now for ${audience}; the file was ${was}`, "access")];
}

/** For each file that a prompt now gives, and that the base kept back. A partial with no rule is there to be used. */
export function givenFileFindings(after: Served, head: Side, withheld: Withheld): Finding[] {
  const placed = head.placed(after);
  const partials = new Set<unknown>(placed.used.filter(({ isAttached }) => !isAttached));
  return placed.given.flatMap((given) => {
    const original = withheld.originalOf(placed, given);
    if (!original || (partials.has(given) && !mentionsRule(original))) return [];
    const message = say`gives ${given.file.path} to ${audienceOf(after.rule)}; the file was there, and was not served`;
    return finding("newly-served", message, "access");
  });
}
