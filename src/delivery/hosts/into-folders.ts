// A share in the hosts' own folders, in a home or a project.

import type { Host } from "../../framework/hosts/host.js";
import type { Share } from "../../framework/share/share.js";
import { addTo, groupBy } from "../../framework/support/maps.js";
import type { FoldersTarget, Label, Parcel, Part, Pending, Plan } from "./delivery.js";
import { fingerprintOf } from "./files.js";
import { filesFor } from "./folders.js";
import { placeItem } from "./kinds.js";
import { marketplaceName } from "./marketplace.js";
import { folded, skillName } from "./names.js";
import { planNewPlugin } from "./new-plugin.js";
import type { Offer, OfferedPlugin, Offers } from "./offers.js";
import { comesWithPlugin, draftOwnPlugin, isOwnHost } from "./own-plugin.js";
import { nameOtherParts } from "./plugin-files.js";
import { hideSkill } from "./prompts.js";
import { Site, toParcel } from "./site.js";
import { addUsageHook, canReport, usageHookName } from "./usage-hook.js";

export function planFolders(share: Share, { items, plugins, omissions }: Offers, target: FoldersTarget): Plan {
  const { hosts } = target;
  // Under the same name, an onlooker's own copy of a skill hides the plugin's.
  const qualifier = (offer: Offer): string | undefined => {
    const isSeenInPlugin = offer.kind === "skill" && !offer.isAlias && onlookersOf(offer.owner, target).length > 0;
    return isSeenInPlugin ? undefined : qualifierOf(offer);
  };
  const site = new Site(target, items, { qualifier, skillSeparator: "-" });
  const isCarried = (offer: Offer, host: Host): boolean => comesWithPlugin(offer, host, site.siblingsOf(offer));

  const settings = new Map<Host, Offer[]>();
  for (const offer of items) {
    const served = loadersOf(offer.owner, target).filter((host) => isCarried(offer, host));
    const wrapped = hosts.filter((host) => !served.includes(host) && needsPlugin(site, offer, host));
    const rest = hosts.filter((host) => !served.includes(host) && !wrapped.includes(host));
    placeItem(site, offer, rest, served);
    for (const host of wrapped) addTo(settings, host, offer);
    if (offer.kind === "skill" && offer.onlyFor === "people") {
      hideSkill(site, offer, onlookersOf(offer.owner, target), offer.shortName);
    }
  }

  const parcels: Parcel[] = [];
  const placeFor = pluginPlaces(site);
  const byPlugin = groupBy(items, ({ owner }) => owner);
  for (const plugin of plugins) {
    const loaders = loadersOf(plugin, target);
    for (const host of loaders) {
      const carried = (byPlugin.get(plugin) ?? []).filter((offer) => isCarried(offer, host));
      parcels.push(toParcel(draftOwnPlugin(plugin, carried, { host, ...placeFor(host, plugin.deliveredName) })));
    }
    const others = hosts.filter((host) => !loaders.includes(host));
    site.omissions.push(...nameOtherParts(plugin, others));
  }

  for (const [host, offers] of settings) {
    for (const [source, group] of groupBy(offers, (offer) => offer.source.name)) {
      const name = skillName(`${source}-settings`, "strict");
      const label: Label = { id: name, kind: "plugin", name, source };
      const planned = planNewPlugin(group, { host, label, marketplace: "", ...placeFor(host, name) });
      if (planned.parcel.items.length > 0) parcels.push(planned.parcel);
      site.omissions.push(...planned.omissions);
    }
  }

  const { reporting } = target;
  for (const host of share.reportsUsage && reporting ? hosts.filter(canReport) : []) {
    const library = marketplaceName(share);
    const hook = { host, library, parcels: [...site.parcels, ...parcels], reporting };
    const addOwn = (place: Site): void => addUsageHook(place, hook);
    const name = usageHookName(library);
    const label: Label = { id: name, kind: "plugin", name, source: library };
    if (site.folders(host).hooks) addOwn(site);
    else parcels.push(planNewPlugin([], { host, label, marketplace: "", addOwn, ...placeFor(host, name) }).parcel);
  }
  return {
    parcels: [...site.parcels, ...parcels],
    parts: joined(site.parts),
    omissions: [...omissions, ...site.omissions],
    plugins: [],
  };
}

/** The hosts that load a plugin whole. */
function loadersOf(plugin: OfferedPlugin | undefined, { hosts, way }: FoldersTarget): Host[] {
  return plugin ? hosts.filter((host) => isOwnHost(plugin, host) && filesFor(host)[way].plugins) : [];
}

/** The hosts that find a plugin's skills, because another host's plugins lie where they look for skills. */
function onlookersOf(plugin: OfferedPlugin | undefined, target: FoldersTarget): Host[] {
  const folders = loadersOf(plugin, target).map((host) => filesFor(host)[target.way].plugins);
  const looksThere = (host: Host): boolean =>
    filesFor(host)[target.way].otherSkills.some((path) => folders.includes(path));
  return folders.length > 0 ? target.hosts.filter((host) => filesFor(host).findsNestedSkills && looksThere(host)) : [];
}

/** Claude Code's plugins lie among its skills, so a plugin's folder gives way. Its name is in its manifest. */
function pluginPlaces(site: Site): (host: Host, name: string) => { folder: string; place: string } {
  const taken = new Set(site.parcels.map(({ folder, place }) => folded(`${folder}/${place}`)));
  return (host, name) => {
    const folder = site.locate(host, site.folders(host).plugins as string);
    let place = name;
    while (taken.has(folded(`${folder}/${place}`))) place += "-plugin";
    taken.add(folded(`${folder}/${place}`));
    return { folder, place };
  };
}

function joined(parts: Pending<Part>[]): Pending<Part[]> {
  return {
    fingerprint: fingerprintOf(parts.map(({ fingerprint }) => fingerprint)),
    needs: parts.flatMap(({ needs }) => needs),
    make: (contents) => Promise.all(parts.map((part) => part.make(contents))),
  };
}

/** All that stands before its short name in the caller's lists. */
function qualifierOf({ name, shortName }: Offer): string | undefined {
  return name.slice(0, -shortName.length - 1) || undefined;
}

/** A host that loads plugins from a folder gets hooks and MCP servers in one, which leaves the user's settings alone. */
function needsPlugin(site: Site, { kind }: Offer, host: Host): boolean {
  const folders = site.folders(host);
  return (kind === "hooks" || kind === "mcp") && !folders[kind] && folders.plugins !== undefined;
}
