// Whether more people, or the model, can now reach a prompt.

import { allOf, type Rule } from "../../../framework/access/rule.js";
import { addTo } from "../../../framework/support/maps.js";
import { memoized } from "../../../framework/support/memoized.js";
import { admitsMore, audienceOf } from "./audience.js";
import { type Finding, finding, say } from "./change.js";
import { givenFiles, pathOf, type Served, type Side } from "./side.js";

/** The rules under which each file was given, by its path and by its content. In a commit, equal files are one buffer. */
const rulesOfFiles = memoized((base: Side): Map<string | Uint8Array, (Rule | undefined)[]> => {
  const rules = new Map<string | Uint8Array, (Rule | undefined)[]>();
  for (const served of base.served) {
    for (const { path, bytes, rule } of givenFiles(served)) for (const key of [path, bytes]) addTo(rules, key, rule);
  }
  return rules;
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
export function mendedFindings(after: Served, { snapshot: { access } }: Side): Finding[] {
  if (!access.isUnreadable(pathOf(after))) return ruleFindings(allOf(access.rulesAt(pathOf(after))), after.rule);
  const message = say`now for ${audienceOf(after.rule)}; its rule could not be read before`;
  return [finding("access-unknown", message, after.prompt.file.compiled.rule ? undefined : "access")];
}

/** A new prompt widens nothing, unless its file was already there, and kept back by a filter, a source or its place. */
export function addedFindings(after: Served, base: Side): Finding[] {
  const path = pathOf(after);
  const audience = audienceOf(after.rule);
  const rules = rulesOfFiles(base).get(path) ?? rulesOfFiles(base).get(after.prompt.file.bytes) ?? [];
  const wasEmpty = base.snapshot.findings.skipped.some(
    ({ file, reason }) => file === path && reason === "an empty body",
  );
  if (!base.read(path) || wasEmpty || !admitsMore(after.rule, rules))
    return [finding("audience", say`for ${audience}`)];
  const was = rules.length > 0 ? say`for ${audienceOf(rules[0])}` : say`there, and was not served`;
  return [finding("newly-served", say`now for ${audience}; the file was ${was}`, "access")];
}

/** For each file that a prompt gives to more people than the base did. A partial with no rule is there to be used. */
export function givenFileFindings(after: Served, base: Side): Finding[] {
  const { access } = base.snapshot;
  const known = rulesOfFiles(base);
  return givenFiles(after)
    .slice(1)
    .flatMap(({ path, bytes, rule, isPartial }) => {
      const rules = [...(known.get(path) ?? []), ...(known.get(bytes) ?? [])];
      if (isPartial && access.has(path)) rules.push(allOf(access.rulesAt(path)));
      if ((rules.length === 0 && !base.read(path)?.length) || !admitsMore(rule, rules)) return [];
      const was = rules.length > 0 ? say`for ${audienceOf(rules[0])}` : say`there, and was not served`;
      return finding("newly-served", say`gives ${path} to ${audienceOf(rule)}; the file was ${was}`, "access");
    });
}
