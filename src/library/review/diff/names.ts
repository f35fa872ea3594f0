// Which names no longer give what they gave. Only those that people see count: listed ones, and aliases. A name is
// settled among the items that a caller sees, so one that several claim is tried for each kind of caller.

import type { Caller } from "../../../framework/access/caller.js";
import { allOf, allows } from "../../../framework/access/rule.js";
import { type Entry, normalName } from "../../../framework/sources/entry.js";
import type { Named, Source } from "../../../framework/sources/library.js";
import { addTo } from "../../../framework/support/maps.js";
import { describeAudience, distinctBy, distinctRules, leastCallers, type MaybeRule } from "./audience.js";
import { type Finding, finding, type Sentence, say, some } from "./change.js";
import { readDocument } from "./document.js";
import type { Pairs } from "./pairs.js";
import { type DiffItem, namedKind, type Side } from "./side.js";

/** People and other texts ask for these by name. */
const CALLED_KINDS = ["prompt", "subagent"] as const;
type CalledKind = (typeof CALLED_KINDS)[number];

interface Claimant {
  item: DiffItem;
  /** All that decides whether it wins. */
  standing: string;
}

export function isCalled(item: DiffItem): boolean {
  return CALLED_KINDS.includes(namedKind(item) as CalledKind);
}

/** By the item of the base that had the name. An item that is gone has lost all of its own, so that is not said. */
export function nameFindings(base: Side, head: Side, pairs: Pairs): Map<DiffItem, Finding[]> {
  const findings = new Map<DiffItem, Finding[]>();
  for (const [kind, name] of namesIn(base)) {
    const [had, has] = [findClaimants(kind, name, base), findClaimants(kind, name, head)];
    const isUncontested = had.length === 1 && has.length === 1;
    if (isUncontested && pairs.get(had[0]?.item as DiffItem) === has[0]?.item) continue;
    const reported = new Set<DiffItem>();
    for (const caller of callersFor(had, has, pairs)) {
      const found = base.registry.viewFor(caller).find(kind, name);
      const before = found && base.itemFor(found);
      if (!before || reported.has(before) || !isSeen(name, before, base, caller)) continue;
      const after = pairs.get(before);
      const entries = head.registry.viewFor(caller).holdersOf(kind, name);
      const holders = entries.map((entry) => head.itemFor(entry));
      if (holders.length === 1 && holders[0] === after) continue;
      // To lose a name together with access is a matter of access.
      if (holders.length === 0 && !(after && allows(after.rule, caller))) continue;
      reported.add(before);
      addTo(findings, before, lostNameFinding(name, holders, had.length + has.length > 2 ? whoIs(caller) : say``));
    }
  }
  return findings;
}

function namesIn({ release }: Side): [CalledKind, string][] {
  return CALLED_KINDS.flatMap((kind) => {
    const entries: readonly Entry[] = release.entries(kind);
    const claimed = entries.flatMap((entry) => [...entry.names, ...prefixedAliases(entry)]);
    const names = new Set([...claimed.map(normalName), ...(kind === "prompt" ? release.aliases() : [])]);
    return [...names].map((name): [CalledKind, string] => [kind, name]);
  });
}

function prefixedAliases({ prompt, item, published }: Entry): string[] {
  const { aliases = [] } = prompt ?? (item as Named);
  return aliases.map((alias) => prefixed(alias, published?.source));
}

function prefixed(name: string, source: Source | undefined): string {
  return source?.prefix ? `${source.prefix}.${name}` : name;
}

/** `db.seed` gives `db/seed.md`, but nobody is shown that name while `seed` is free. */
function isSeen(name: string, item: DiffItem, { registry, release }: Side, caller: Caller): boolean {
  const listed = registry.viewFor(caller).nameOf(namedKind(item) as CalledKind, item.entry as Entry<CalledKind>);
  const inHeader = readDocument(item).header.text("name");
  const names = [listed, item.name, inHeader && prefixed(inHeader, item.source)];
  return release.aliasFor(name) !== undefined || names.some((each) => each && normalName(each) === name);
}

/** Those of the name itself, and those of the name that the manifest gives for it. */
function findClaimants(kind: CalledKind, name: string, side: Side): Claimant[] {
  const meant = kind === "prompt" && side.release.aliasFor(name);
  return (meant ? [name, normalName(meant)] : [name]).flatMap((each, step) =>
    side.release.claims(kind, each).map(({ entry, tier, depth }) => ({
      item: side.itemFor(entry),
      standing: `${step} ${tier} ${depth} ${entry.rule?.key}`,
    })),
  );
}

/**
 * A caller who is served otherwise than before sees the old holder and any new one, and one of those two has changed.
 * More roles only bring more rivals.
 */
function callersFor(had: Claimant[], has: Claimant[], pairs: Pairs): Caller[] {
  const standings = new Map<DiffItem | undefined, string>(has.map(({ item, standing }) => [item, standing]));
  const unchanged = had.filter(({ item, standing }) => standings.get(pairs.get(item)) === standing);
  const kept = new Set(unchanged.flatMap(({ item }) => [item, pairs.get(item)]));
  const rulesAmong = (claimants: Claimant[], but?: typeof kept): MaybeRule[] =>
    distinctRules(claimants.flatMap(({ item }) => (but?.has(item) ? [] : item)));
  const meeting = (befores: MaybeRule[], afters: MaybeRule[]): Caller[] =>
    befores.flatMap((before) => afters.flatMap((after) => [...leastCallers([before, after])]));
  const callers = [
    ...meeting(rulesAmong(had, kept), [undefined, ...rulesAmong(has)]),
    ...meeting(rulesAmong(had), rulesAmong(has, kept)),
  ];
  return distinctBy(callers, ({ id }) => id);
}

function lostNameFinding(name: string, holders: DiffItem[], who: Sentence): Finding {
  const files = some(holders.map(({ path }) => path));
  if (holders.length === 0) return finding("name-lost", say`the name ${name} is lost${who}`, "breaking");
  if (holders.length === 1) {
    return finding("name-reassigned", say`the name ${name} now gives ${files}${who}`, "breaking");
  }
  return finding("name-ambiguous", say`the name ${name} is lost${who}: it now fits ${files}`, "breaking");
}

function whoIs({ roles, permissions }: Caller): Sentence {
  if (roles.size + permissions.size === 0) return say``;
  const held = [
    ...[...roles].map((role) => ({ roles: [role] })),
    ...[...permissions].map((one) => ({ permissions: [one] })),
  ];
  return say` for ${describeAudience(allOf(held))}`;
}
