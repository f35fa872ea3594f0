// Whether each call that worked still works, and still means the same.

import { asText } from "../../../framework/support/text.js";
import type { Argument } from "../../formats/definition.js";
import { type Finding, finding, joined, type Sentence, say } from "./change.js";
import type { DiffItem } from "./side.js";

export function itemArguments({ prompt }: DiffItem): Argument[] {
  return (prompt?.compiled.definition.args ?? []) as Argument[];
}

export function argumentFindings(before: readonly Argument[], after: readonly Argument[]): Finding[] {
  const find = (list: readonly Argument[], { name }: Argument): Argument | undefined =>
    list.find((other) => other.name === name);
  // A server drops a value that it does not know, so such a call goes wrong in silence.
  const findings = before
    .filter((old) => !find(after, old))
    .map(({ name }) => finding("argument-removed", say`the argument ${name} is gone`, "breaking"));
  const isAnyGone = findings.length > 0;
  for (const now of after) {
    const old = find(before, now);
    if (old) findings.push(...differences(old, now));
    else if (!isNeeded(now)) findings.push(finding("argument-added", say`the argument ${now.name} is new`));
    else findings.push(finding("argument-required", say`the argument ${now.name} is new, and required`, "breaking"));
  }
  if (!isAnyGone && before.some(({ name }, position) => after[position]?.name !== name)) {
    const order = joined(after.map(({ name }) => name));
    const message = say`the arguments are now in the order ${order}, and some hosts pass them by position`;
    findings.push(finding("argument-moved", message, "breaking"));
  }
  return findings;
}

function differences(old: Argument, now: Argument): Finding[] {
  const findings: Finding[] = [];
  const add = (id: string, what: Sentence, breaks = false): void => {
    findings.push(finding(id, say`the argument ${now.name} ${what}`, breaks ? "breaking" : undefined));
  };
  if (isNeeded(now) && !isNeeded(old)) add("argument-required", say`is now required`, true);
  if (isNeeded(old) && !isNeeded(now)) add("argument-optional", say`is now optional`);

  const [was, is] = [argumentType(old), argumentType(now)];
  const isWider = is === "string" ? was !== "array" && was !== "object" : was === "integer" && is === "number";
  if (was !== is) add("argument-type", say`is now of type ${is}; it was ${was}`, !isWider);

  const [took, takes] = [old.enum?.map(String), now.enum?.map(String)];
  const lost = (takes && took?.filter((value) => !takes.includes(value))) ?? [];
  const gained = (took && takes?.filter((value) => !took.includes(value))) ?? [];
  if (takes && !took) add("argument-values", say`now takes only ${joined(takes)}`, true);
  if (took && !takes) add("argument-values", say`now takes any value`);
  if (lost.length > 0) add("argument-values", say`no longer takes ${joined(lost)}`, true);
  if (gained.length > 0) add("argument-values", say`also takes ${joined(gained)}`);

  if (JSON.stringify(old.default) !== JSON.stringify(now.default)) {
    add("argument-default", say`has ${describeDefault(now)}; it had ${describeDefault(old)}`);
  }
  return findings;
}

function isNeeded(argument: Argument): boolean {
  return argument.required === true && argument.default === undefined;
}

function argumentType({ type, enum: values }: Argument): string {
  return type ?? typeof (values?.[0] ?? "");
}

function describeDefault({ default: value }: Argument): Sentence {
  if (value === undefined) return say`no default`;
  return say`the default ${asText(value)}`;
}
