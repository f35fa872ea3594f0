// Which names no longer give what they gave. A name is settled among the prompts that a caller sees, so one that
// several prompts claim is tried for each kind of caller.

import type { Caller } from "../../../framework/access/caller.js";
import { allOf, allows, type Rule } from "../../../framework/access/rule.js";
import { normalName } from "../../../framework/sources/entry.js";
import { addTo } from "../../../framework/support/maps.js";
import { audienceOf, leastCallers } from "./audience.js";
import { type Finding, finding, joined, type Sentence, say } from "./change.js";
import type { Pairs } from "./pairs.js";
import { distinctRules, pathOf, type Served, type Side } from "./side.js";

interface Claimant {
  served: Served;
  /** All that decides whether it wins. */
  standing: string;
}

/** By the prompt of the base that had the name. A prompt that is gone has lost all of its own, so that is not said. */
export function nameFindings(base: Side, head: Side, pairs: Pairs): Map<Served, Finding[]> {
  const findings = new Map<Served, Finding[]>();
  for (const name of base.names) {
    const [had, has] = [claimantsOf(name, base), claimantsOf(name, head)];
    const isUncontested = had.length === 1 && has.length === 1;
    if (isUncontested && pairs.get(had[0]?.served as Served) === has[0]?.served) continue;
    const reported = new Set<Served>();
    for (const caller of callersFor(had, has, pairs)) {
      const before = base.registry.viewFor(caller).find("prompt", name) as Served | undefined;
      if (!before || reported.has(before)) continue;
      const after = pairs.get(before);
      const holders = head.registry.viewFor(caller).holdersOf("prompt", name) as Served[];
      if (holders.length === 1 && holders[0] === after) continue;
      // To lose a name together with access is a matter of access.
      if (holders.length === 0 && !(after && allows(after.rule, caller))) continue;
      reported.add(before);
      addTo(findings, before, lossOf(name, holders, had.length + has.length > 2 ? whoIs(caller) : say``));
    }
  }
  return findings;
}

/** The names that each prompt answers to for the first time. */
export function gainedNames(base: Side, head: Side): Map<Served, string[]> {
  const gained = new Map<Served, string[]>();
  for (const name of head.names) {
    const holder = !base.names.has(name) && (head.registry.everything().find("prompt", name) as Served | undefined);
    if (holder) addTo(gained, holder, name);
  }
  return gained;
}

/** Those of the name itself, and those of the name that the manifest gives for it. */
function claimantsOf(name: string, { release }: Side): Claimant[] {
  const meant = release.aliasFor(name);
  return (meant ? [name, normalName(meant)] : [name]).flatMap((each, step) =>
    release.claims("prompt", each).map(({ entry, tier, depth }) => ({
      served: entry as Served,
      standing: `${step} ${tier} ${depth} ${entry.rule?.key}`,
    })),
  );
}

/**
 * A caller who is served otherwise than before sees the old holder and any new one, and one of those two has changed.
 * More roles only bring more rivals.
 */
function callersFor(had: Claimant[], has: Claimant[], pairs: Pairs): Caller[] {
  const standings = new Map<Served | undefined, string>(has.map(({ served, standing }) => [served, standing]));
  const unchanged = had.filter(({ served, standing }) => standings.get(pairs.get(served)) === standing);
  const kept = new Set(unchanged.flatMap(({ served }) => [served, pairs.get(served)]));
  const rulesOf = (claimants: Claimant[], but?: typeof kept): (Rule | undefined)[] =>
    distinctRules(claimants.flatMap(({ served }) => (but?.has(served) ? [] : served)));
  const meeting = (befores: (Rule | undefined)[], afters: (Rule | undefined)[]): Caller[] =>
    befores.flatMap((before) => afters.flatMap((after) => [...leastCallers([before, after])]));
  const callers = [
    ...meeting(rulesOf(had, kept), [undefined, ...rulesOf(has)]),
    ...meeting(rulesOf(had), rulesOf(has, kept)),
  ];
  return [...new Map(callers.map((caller) => [caller.id, caller])).values()];
}

function lossOf(name: string, holders: Served[], who: Sentence): Finding {
  const files = joined(holders.slice(0, 3).map(pathOf));
  if (holders.length === 0) return finding("name-lost", say`the name ${name} is lost${who}`, "breaking");
  if (holders.length === 1)
    return finding("name-reassigned", say`the name ${name} now gives ${files}${who}`, "breaking");
  return finding("name-ambiguous", say`the name ${name} is lost${who}: it now fits ${files}`, "breaking");
}

function whoIs({ roles, permissions }: Caller): Sentence {
  if (roles.size + permissions.size === 0) return say``;
  const held = [
    ...[...roles].map((role) => ({ roles: [role] })),
    ...[...permissions].map((one) => ({ permissions: [one] })),
  ];
  return say` for ${audienceOf(allOf(held))}`;
}
