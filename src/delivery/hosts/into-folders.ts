// A share in the hosts' own folders, in a home or a project.

import type { Host } from "../../framework/hosts/host.js";
import type { Share } from "../../framework/share/share.js";
import { addTo, groupBy } from "../../framework/support/maps.js";
import type { DeliveryPlan, FilePart, FoldersTarget, Parcel, Pending } from "./delivery.js";
import { hashInputs } from "./files.js";
import { filesFor } from "./folders.js";
import { placeItem } from "./kinds.js";
import { pluginLabel, runsByItself } from "./labels.js";
import { folded, marketplaceName, skillName } from "./names.js";
import { planNewPlugin } from "./new-plugin.js";
import type { ItemOffer, OfferedPlugin, Offers } from "./offers.js";
import { comesWithPlugin, draftOwnPlugin, isOwnHost } from "./own-plugin.js";
import { nameOtherParts } from "./plugin-files.js";
import { hideSkill } from "./prompts.js";
import { Site, toParcel } from "./site.js";
import { addUsageHook, canReport, usageHookName } from "./usage-hook.js";

/** Gives a free place for a plugin of that name in a host's folder of plugins. */
type PlacePlugin = (host: Host, name: string) => { folder: string; place: string };

export function planFolders(share: Share, offers: Offers, target: FoldersTarget): DeliveryPlan {
  // Under the same name, an onlooker's own copy of a skill hides the plugin's.
  const qualifier = (offer: ItemOffer): string | undefined => {
    const isSeenInPlugin = offer.kind === "skill" && !offer.isAlias && findOnlookers(offer.owner, target).length > 0;
    return isSeenInPlugin ? undefined : listedQualifier(offer);
  };
  const site = new Site(target, offers.items, { qualifier, skillSeparator: "-" });
  const settings = placeItems(site, offers.items, target);
  const placePlugin = pluginPlaces(site);
  const plugins = [...planOwnPlugins(site, offers, target, placePlugin), ...planSettings(site, settings, placePlugin)];

  const { hosts, reporting } = target;
  const library = marketplaceName(share.name);
  for (const host of share.reportsUsage && reporting ? hosts.filter(canReport) : []) {
    const hook = { host, library, parcels: [...site.parcels, ...plugins], reporting };
    const addOwn = (place: Site): void => addUsageHook(place, hook);
    const label = pluginLabel(usageHookName(library), library);
    if (site.folders(host).hooks) addOwn(site);
    else
      plugins.push(
        planNewPlugin([], { host, label, marketplace: "", addOwn, ...placePlugin(host, label.name) }).parcel,
      );
  }
  return {
    parcels: [...site.parcels, ...plugins],
    parts: joined(site.parts),
    omissions: [...offers.omissions, ...site.omissions],
    plugins: [],
  };
}

/** Places each item that goes by itself. Gives, for each host, the hooks and MCP servers that need a plugin made. */
function placeItems(site: Site, items: ItemOffer[], target: FoldersTarget): Map<Host, ItemOffer[]> {
  const settings = new Map<Host, ItemOffer[]>();
  for (const offer of items) {
    const served = findLoaders(offer.owner, target).filter((host) =>
      comesWithPlugin(offer, host, site.siblingsOf(offer)),
    );
    const unserved = target.hosts.filter((host) => !served.includes(host));
    const wrapped = unserved.filter((host) => needsPlugin(site, offer, host));
    const rest = unserved.filter((host) => !wrapped.includes(host));
    placeItem(site, offer, rest, served);
    for (const host of wrapped) addTo(settings, host, offer);
    if (offer.kind === "skill" && offer.onlyFor === "people") {
      hideSkill(site, offer, findOnlookers(offer.owner, target), offer.shortName);
    }
  }
  return settings;
}

/** Each of the library's plugins, for each host that loads it whole. */
function planOwnPlugins(site: Site, offers: Offers, target: FoldersTarget, placePlugin: PlacePlugin): Parcel[] {
  const byPlugin = groupBy(offers.items, ({ owner }) => owner);
  return offers.plugins.flatMap((plugin) => {
    const loaders = findLoaders(plugin, target);
    const others = target.hosts.filter((host) => !loaders.includes(host));
    site.omissions.push(...nameOtherParts(plugin, others));
    return loaders.map((host) => {
      const carried =
        byPlugin.get(plugin)?.filter((offer) => comesWithPlugin(offer, host, site.siblingsOf(offer))) ?? [];
      return toParcel(draftOwnPlugin(plugin, carried, { host, ...placePlugin(host, plugin.deliveredName) }));
    });
  });
}

/** A plugin for each host and source, which holds that source's hooks and MCP servers. */
function planSettings(site: Site, settings: Map<Host, ItemOffer[]>, placePlugin: PlacePlugin): Parcel[] {
  const parcels: Parcel[] = [];
  for (const [host, offers] of settings) {
    for (const [source, group] of groupBy(offers, (offer) => offer.source.name)) {
      const label = pluginLabel(skillName(`${source}-settings`, "strict"), source);
      const planned = planNewPlugin(group, { host, label, marketplace: "", ...placePlugin(host, label.name) });
      if (planned.parcel.items.length > 0) parcels.push(planned.parcel);
      site.omissions.push(...planned.omissions);
    }
  }
  return parcels;
}

/** The hosts that load a plugin whole. */
function findLoaders(plugin: OfferedPlugin | undefined, { hosts, way }: FoldersTarget): Host[] {
  return plugin ? hosts.filter((host) => isOwnHost(plugin, host) && filesFor(host)[way].plugins) : [];
}

/** The hosts that find a plugin's skills, because another host's plugins lie where they look for skills. */
function findOnlookers(plugin: OfferedPlugin | undefined, target: FoldersTarget): Host[] {
  const folders = findLoaders(plugin, target).map((host) => filesFor(host)[target.way].plugins);
  const looksThere = (host: Host): boolean =>
    filesFor(host)[target.way].otherSkills.some((path) => folders.includes(path));
  return folders.length > 0 ? target.hosts.filter((host) => filesFor(host).findsNestedSkills && looksThere(host)) : [];
}

/** Claude Code's plugins lie among its skills, so a plugin's folder gives way. Its name is in its manifest. */
function pluginPlaces(site: Site): PlacePlugin {
  const taken = new Set(site.parcels.map(({ folder, place }) => folded(`${folder}/${place}`)));
  return (host, name) => {
    const folder = site.locate(host, site.folders(host).plugins as string);
    let place = name;
    while (taken.has(folded(`${folder}/${place}`))) place += "-plugin";
    taken.add(folded(`${folder}/${place}`));
    return { folder, place };
  };
}

function joined(parts: Pending<FilePart>[]): Pending<FilePart[]> {
  return {
    fingerprint: hashInputs(parts.map(({ fingerprint }) => fingerprint)),
    needs: parts.flatMap(({ needs }) => needs),
    make: (contents) => Promise.all(parts.map((part) => part.make(contents))),
  };
}

/** All that stands before its short name in the caller's lists. */
function listedQualifier({ name, shortName }: ItemOffer): string | undefined {
  return name.slice(0, -shortName.length - 1) || undefined;
}

/** A host that loads plugins from a folder gets hooks and MCP servers in one, which leaves the user's settings alone. */
function needsPlugin(site: Site, { kind }: ItemOffer, host: Host): boolean {
  const folders = site.folders(host);
  return runsByItself(kind) && !folders[kind] && folders.plugins !== undefined;
}
