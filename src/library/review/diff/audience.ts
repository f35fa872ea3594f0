// Who passes a rule. More roles never hide a prompt, so it is enough to try the callers who hold no more than they must.

import { Caller } from "../../../framework/access/caller.js";
import { allows, partsOf, RULE_KEYS, type Rule } from "../../../framework/access/rule.js";
import { joined, type Sentence, say } from "./change.js";

export type MaybeRule = Rule | undefined;

/** A caller needs one of these names. */
interface Demand {
  kind: "roles" | "permissions";
  names: readonly string[];
}

/** The callers who meet all these rules with nothing to spare. Those that `isSettled` are left out, with all who hold more. */
export function leastCallers(rules: MaybeRule[], isSettled = (_: Caller): boolean => false): Generator<Caller> {
  const demands = rules.flatMap(demandsIn);
  function* extend(held: Record<Demand["kind"], string[]>): Generator<Caller> {
    const caller = Caller.local(held);
    if (isSettled(caller)) return;
    const unmet = demands.find(({ kind, names }) => !names.some((name) => caller[kind].has(name)));
    if (!unmet) yield caller;
    else for (const name of unmet.names) yield* extend({ ...held, [unmet.kind]: [...held[unmet.kind], name] });
  }
  return extend({ roles: [], permissions: [] });
}

/** Whether `rule` admits anybody whom none of the `others` does. */
export function admitsMore(rule: MaybeRule, others: readonly MaybeRule[]): boolean {
  if (others.some((other) => other?.key === rule?.key)) return false;
  return !leastCallers([rule], (caller) => others.some((other) => allows(other, caller))).next().done;
}

/** Such as "everyone", or "role 'a' or 'b' with permission 'c'". */
export function describeAudience(rule: MaybeRule): Sentence {
  const demands = distinctBy(demandsIn(rule), (demand) => JSON.stringify(demand));
  if (demands.length === 0) return say`everyone`;
  if (demands.some(({ names }) => names.length === 0)) return say`nobody`;
  const clauses = demands.map(({ kind, names }) =>
    kind === "roles" ? say`role ${joined(names, " or ")}` : say`permission ${joined(names, " or ")}`,
  );
  return joined(clauses, " with ");
}

function demandsIn(rule: MaybeRule): Demand[] {
  return partsOf(rule).flatMap((part) => RULE_KEYS.flatMap((kind) => (part[kind] ? { kind, names: part[kind] } : [])));
}

export function distinctRules(guarded: readonly { rule: MaybeRule }[]): MaybeRule[] {
  return distinctBy(guarded, ({ rule }) => rule?.key).map(({ rule }) => rule);
}

export function distinctBy<Value>(values: readonly Value[], key: (value: Value) => unknown): Value[] {
  return [...new Map(values.map((value) => [key(value), value])).values()];
}
