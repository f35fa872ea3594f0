// What `check --for` says of a library's way into hosts: what does not arrive, and what a host has no room to list.

import { Caller } from "../../framework/access/caller.js";
import { partsOf } from "../../framework/access/rule.js";
import type { Host } from "../../framework/hosts/host.js";
import { type CollectedShare, collectShare } from "../../framework/share/collect.js";
import type { Share, SharedItem } from "../../framework/share/share.js";
import { Registry } from "../../framework/sources/registry.js";
import { groupBy } from "../../framework/support/maps.js";
import type { Adviser } from "../../library/check.js";
import { isForPeopleOnly } from "../../library/formats/convert.js";
import type { Problem } from "../../library/formats/report.js";
import { deliver } from "./deliver.js";
import type { DeliveryTarget, Omission } from "./delivery.js";
import { NOUNS } from "./labels.js";

type Warning = Problem & { source?: string };

/** What a list spends on each entry besides its name and description. */
const CHARACTERS_AROUND = 5;
const MOST_SOURCES = 3;

export function deliveryAdviser(hosts: readonly Host[]): Adviser {
  return async ({ name = "", sources, aliases }) => {
    const registry = new Registry();
    registry.publish(registry, { sources, aliases });
    const everything = collectShare(registry.everything(), name);
    const shares = new Map(sharesByRole(registry, name));

    const warnings: Warning[] = [];
    for (const host of hosts) {
      warnings.push(...(await adviseOfOmissions(everything, host)), ...adviseOfBudget(shares, host));
    }
    return warnings;
  };
}

/** The share of a person with no role, under the empty name, and then that of each role that a rule names. */
export function* sharesByRole(registry: Registry, name: string): Generator<[role: string, share: Share]> {
  const roles = new Set(registry.rules.flatMap(partsOf).flatMap((rule) => rule.roles ?? []));
  for (const role of ["", ...roles]) {
    const view = registry.viewFor(Caller.local({ roles: role ? [role] : [] }));
    yield [role, collectShare(view, name).share];
  }
}

/** A warning for each item or part of one that does not reach `host`, by sync or by its marketplace. */
async function adviseOfOmissions({ share, contents }: CollectedShare, host: Host): Promise<Warning[]> {
  const chosen = share.sources.map(({ name }) => name);
  const targets = new Map<string, DeliveryTarget>();
  if (host.folders) targets.set("sync", { way: "user", hosts: [host], with: chosen });
  if (host.folders?.plugin) targets.set("marketplace", { way: "marketplace", host, with: chosen });

  const found: { way: string; omission: Omission }[] = [];
  for (const [way, target] of targets) {
    const { omissions } = await deliver(share, contents, target);
    for (const omission of omissions) found.push({ way, omission });
  }
  const groups = groupBy(found, ({ omission: { label, reason, lacks } }) => JSON.stringify([label, reason, lacks]));
  return [...groups.values()].map((group) => {
    const [{ way, omission }] = group as [(typeof found)[number]];
    const isOneWay = targets.size > 1 && group.every((each) => each.way === way);
    const message = describe(omission, isOneWay ? `${host.title} by ${way}` : host.title);
    const { id, source } = omission.label;
    return { id: "not-delivered", source, file: id || ".", line: 1, severity: "warning", message };
  });
}

function describe({ label, reason, lacks, staysOnMcp }: Omission, destination: string): string {
  const item = `the ${NOUNS[label.kind]} '${label.name}'${label.plugin ? ` of the plugin '${label.plugin}'` : ""}`;
  if (lacks) return `${item} reaches ${destination} without ${lacks}, because ${reason}`;
  return `${item} does not reach ${destination}${staysOnMcp ? " as a file, only over MCP" : ""}, because ${reason}`;
}

/** `shares` has each role's, and under the empty name that of a person with none. */
function adviseOfBudget(shares: ReadonlyMap<string, Share>, host: Host): Problem[] {
  const budget = host.folders?.skillListBudget;
  if (budget === undefined) return [];
  const problems: Problem[] = [];
  const everybody = sum(skillListCosts(shares.get("")).map(({ cost }) => cost));
  for (const [role, share] of shares) {
    const costs = skillListCosts(share);
    const total = sum(costs.map(({ cost }) => cost));
    if (total <= budget || (role && total === everybody)) continue;
    const heaviest = costs.slice(0, MOST_SOURCES).map(({ source, cost }) => `'${source}' (${withCommas(cost)})`);
    const who = role ? `the role '${role}'` : "everybody";
    const message =
      `the skills and commands of ${who} take ${withCommas(total)} characters to list, ` +
      `and ${host.title} has room for about ${withCommas(budget)}, so it cuts their descriptions; ` +
      `most come from ${heaviest.join(", ")}, which could be 'optional'`;
    problems.push({ id: "host-budget", file: ".", line: 1, severity: "warning", message });
  }
  return problems;
}

/** The characters that each source takes in the list that a host gives its model, the heaviest first. */
export function skillListCosts(share: Share | undefined): { source: string; cost: number }[] {
  const installed = share?.sources.filter(({ isOptional }) => !isOptional) ?? [];
  const costs = installed.map(({ name, items }) => ({ source: name, cost: sum(items.map(listedLength)) }));
  return costs.filter(({ cost }) => cost > 0).sort((a, b) => b.cost - a.cost);
}

function listedLength({ kind, name, aliases = [], description = "", dialect, onlyFor, reason }: SharedItem): number {
  const isListed =
    (kind === "prompt" || kind === "skill") && !reason && onlyFor !== "people" && !isForPeopleOnly(dialect);
  return isListed ? sum([name, ...aliases].map((each) => each.length + description.length + CHARACTERS_AROUND)) : 0;
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}

function withCommas(amount: number): string {
  return amount.toLocaleString("en-US");
}
