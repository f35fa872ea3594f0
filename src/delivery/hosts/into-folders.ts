// A share in the hosts' own folders, in a home or a project.

import type { Host } from "../../framework/hosts/host.js";
import { addTo, groupBy } from "../../framework/support/maps.js";
import type { FoldersTarget, Label, Parcel, Plan } from "./delivery.js";
import { fingerprintOf } from "./files.js";
import { filesFor } from "./folders.js";
import { placeItem } from "./kinds.js";
import { folded, skillName } from "./names.js";
import { planNewPlugin } from "./new-plugin.js";
import type { Offer, OfferedPlugin, Offers } from "./offers.js";
import { comesWithPlugin, draftOwnPlugin, isOwnHost } from "./own-plugin.js";
import { hideSkill } from "./prompts.js";
import { Site } from "./site.js";

export function planFolders({ items, plugins, omissions }: Offers, target: FoldersTarget): Plan {
  const { hosts, way } = target;
  const loadersOf = (plugin: OfferedPlugin | undefined): Host[] =>
    hosts.filter((host) => plugin && isOwnHost(plugin, host) && filesFor(host)[way].plugins !== undefined);
  /** Those who find the skills of a plugin that was written for another host. */
  const onlookersOf = (plugin: OfferedPlugin | undefined): Host[] => {
    const folders = loadersOf(plugin).map((host) => filesFor(host)[way].plugins as string);
    const looksIn = (host: Host): boolean => filesFor(host)[way].otherSkills.some((path) => folders.includes(path));
    return hosts.filter((host) => filesFor(host).findsNestedSkills && looksIn(host));
  };
  // Under the same name, an onlooker's own copy hides the plugin's.
  const qualifier = (offer: Offer): string | undefined =>
    offer.kind === "skill" && !offer.isAlias && onlookersOf(offer.owner).length > 0 ? undefined : qualifierOf(offer);
  const site = new Site(target, items, { qualifier, skillSeparator: "-" });

  const carried = new Map(hosts.map((host) => [host, new Map<OfferedPlugin | undefined, Offer[]>()]));
  const settings = new Map<Host, Offer[]>();
  for (const offer of items) {
    const served = loadersOf(offer.owner).filter((host) => comesWithPlugin(offer, host, site.siblingsOf(offer)));
    for (const host of served) addTo(carried.get(host) as Map<OfferedPlugin | undefined, Offer[]>, offer.owner, offer);
    if (offer.kind === "skill" && offer.onlyFor === "people")
      hideSkill(site, offer, onlookersOf(offer.owner), offer.shortName);

    const rest = hosts.filter((host) => !served.includes(host));
    const wrapped = rest.filter((host) => needsPlugin(site, offer, host));
    for (const host of wrapped) addTo(settings, host, offer);
    placeItem(
      site,
      offer,
      rest.filter((host) => !wrapped.includes(host)),
      served,
    );
  }

  const taken = new Set(site.parcels.map(({ folder, place }) => folded(`${folder}/${place}`)));
  /** Claude Code's plugins lie among its skills. It takes a plugin's name from its manifest. */
  const placeFor = (host: Host, name: string): { folder: string; place: string } => {
    const folder = site.locate(host, site.folders(host).plugins as string);
    let place = name;
    while (taken.has(folded(`${folder}/${place}`))) place += "-plugin";
    taken.add(folded(`${folder}/${place}`));
    return { folder, place };
  };
  for (const plugin of plugins) {
    for (const host of loadersOf(plugin)) {
      site.add(
        draftOwnPlugin(plugin, carried.get(host)?.get(plugin) ?? [], { host, ...placeFor(host, plugin.deliveredName) }),
      );
    }
  }

  const parcels: Parcel[] = site.parcels;
  for (const [host, offers] of settings) {
    for (const [source, group] of groupBy(offers, (offer) => offer.source.name)) {
      const name = skillName(`${source}-settings`, "strict");
      const label: Label = { id: name, kind: "plugin", name, source };
      const planned = planNewPlugin(group, { host, label, marketplace: "", ...placeFor(host, name) });
      if (planned.parcel.items.length > 0) parcels.push(planned.parcel);
      site.omissions.push(...planned.omissions);
    }
  }
  const parts: Plan["parts"] = {
    fingerprint: fingerprintOf(site.parts.map(({ fingerprint }) => fingerprint)),
    needs: site.parts.flatMap(({ needs }) => needs),
    make: (contents) => Promise.all(site.parts.map((part) => part.make(contents))),
  };
  return { parcels, parts, omissions: [...omissions, ...site.omissions], plugins: [] };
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
