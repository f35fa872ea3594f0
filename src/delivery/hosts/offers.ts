// Which of a share's items a target may have at all, whatever its hosts can take.

import type { Share, SharedFile, SharedItem, SharedPlugin, SharedSource } from "../../framework/share/share.js";
import { groupBy } from "../../framework/support/maps.js";
import { memoized } from "../../framework/support/memoized.js";
import { isForPeopleOnly } from "../../library/formats/convert.js";
import type { Callable, DeliveryTarget, Label, Omission } from "./delivery.js";
import { filesFor } from "./folders.js";
import { runsByItself } from "./labels.js";
import { folded, pluginName, withSuffix } from "./names.js";

/** An item on its way to a host. */
export interface ItemOffer extends SharedItem {
  label: Label;
  source: SharedSource;
  owner?: OfferedPlugin;
  /** Without its source's prefix or its plugin's name. */
  shortName: string;
  /** Set for a second copy of an item, under another name. */
  isAlias?: true;
}

export interface OfferedPlugin extends SharedPlugin {
  label: Label;
  source: SharedSource;
  /** Its own name, unless an earlier plugin has that. */
  deliveredName: string;
  /** Those of its files that hold hooks or MCP settings which its source does not allow. */
  unallowed: string[];
}

export interface Offers {
  items: ItemOffer[];
  plugins: OfferedPlugin[];
  omissions: Omission[];
}

const IS_RESTRICTED = "it has a rule, and all who can read the project could read it";

export function gatherOffers(share: Share, target: DeliveryTarget): Offers {
  const hosts = target.way === "marketplace" ? [target.host] : [...target.hosts];
  const offers: Offers = { items: [], plugins: [], omissions: [] };
  const pluginNames = new Set<string>();

  /** Whatever has a rule stays out of a project: the whole of it, or some of its files. */
  function withoutRestricted<Held extends { label: Label; files: SharedFile[]; isRestricted?: true }>(
    held: Held,
  ): Held | undefined {
    if (target.way !== "project") return held;
    const { label } = held;
    if (held.isRestricted) {
      offers.omissions.push({ label, hosts, reason: IS_RESTRICTED });
      return undefined;
    }
    const files = held.files.filter(({ isRestricted }) => !isRestricted);
    const lacks = held.files.flatMap(({ path, isRestricted }) => (isRestricted ? `'${path}'` : [])).join(", ");
    if (lacks) offers.omissions.push({ label, hosts, reason: IS_RESTRICTED, lacks });
    return { ...held, files };
  }

  for (const source of share.sources.filter((each) => isWanted(each, target))) {
    const plugins = source.plugins.flatMap(
      (plugin) => withoutRestricted(offerPlugin(plugin, source, pluginNames)) ?? [],
    );
    offers.plugins.push(...plugins);
    const pluginsByName = groupBy(plugins, ({ name }): string | undefined => name);
    for (const item of source.items) {
      const owner = pluginsByName.get(item.plugin)?.[0];
      const offer = withoutRestricted(offerItem(item, source, owner));
      if (!offer) continue;
      if (isAllowed(item, source)) offers.items.push(offer, ...offerAliases(offer));
      else offers.omissions.push({ label: offer.label, hosts, reason: notAllowed(item.kind) });
    }
  }
  return offers;
}

const itemsByPlugin = memoized(({ items }: SharedSource) => groupBy(items, ({ plugin }) => plugin));

export function itemsInPlugin(source: SharedSource, name: string): readonly SharedItem[] {
  return itemsByPlugin(source).get(name) ?? [];
}

/** Nothing, for a kind whose use is not counted. */
export function callable({ label, original, files }: ItemOffer, as: Callable["as"], name: string): Callable[] {
  const version = (original ?? files[0])?.digest;
  return version && ["prompt", "skill", "subagent"].includes(label.kind) ? [{ as, name, label, version }] : [];
}

export function notAllowed(kind: string): string {
  return `its source does not have 'allow: [${kind}]'`;
}

/** A marketplace offers an optional source by itself. */
function isWanted({ name, isOptional }: SharedSource, target: DeliveryTarget): boolean {
  if (!isOptional || target.with?.includes(name)) return true;
  return target.way === "marketplace" && filesFor(target.host).plugin?.marketplace !== undefined;
}

function isAllowed({ kind }: SharedItem, { allow }: SharedSource): boolean {
  return !runsByItself(kind) || allow.includes(kind);
}

function offerPlugin(plugin: SharedPlugin, source: SharedSource, taken: Set<string>): OfferedPlugin {
  const { name, path } = plugin;
  const deliveredName = takeName([name, `${source.name}-${name}`], taken);
  const unallowed = itemsInPlugin(source, name).filter((item) => !isAllowed(item, source));
  const label: Label = { id: path, kind: "plugin", name, source: source.name };
  return { ...plugin, label, source, deliveredName, unallowed: unallowed.map(({ id }) => id) };
}

/** The first of `choices` that no other plugin has. */
export function takeName(choices: [string, ...string[]], taken: Set<string>): string {
  const free = choices.map(pluginName).find((name) => !taken.has(folded(name)));
  const name = free ?? withSuffix(pluginName(choices[0]), String(taken.size));
  taken.add(folded(name));
  return name;
}

function offerItem(item: SharedItem, source: SharedSource, owner: OfferedPlugin | undefined): ItemOffer {
  const { id, kind, name, plugin } = item;
  return {
    ...item,
    onlyFor: item.onlyFor ?? (kind === "prompt" && isForPeopleOnly(item.dialect) ? "people" : undefined),
    label: { id, kind, name, source: source.name, plugin },
    source,
    owner,
    shortName: withoutStart(withoutStart(name, source.prefix), plugin),
  };
}

function offerAliases(offer: ItemOffer): ItemOffer[] {
  if (offer.reason) return [];
  return (offer.aliases ?? []).map((name) => ({
    ...offer,
    name,
    nestedName: undefined,
    shortName: withoutStart(name, offer.source.prefix),
    isAlias: true,
  }));
}

function withoutStart(name: string, start: string | undefined): string {
  const hasStart = start && (name.startsWith(`${start}.`) || name.startsWith(`${start}/`));
  return hasStart ? name.slice(start.length + 1) : name;
}
