// A share as a repository that a host subscribes to: a marketplace of plugins, or one extension.

import type { Host, PluginFolders } from "../../framework/hosts/host.js";
import type { Share, SharedSource } from "../../framework/share/share.js";
import { groupBy } from "../../framework/support/maps.js";
import type { DeliveryPlan, Label, ListedPlugin, MarketplaceTarget, Parcel } from "./delivery.js";
import { jsonFile } from "./files.js";
import { filesFor } from "./folders.js";
import { addSharedInstructionHook } from "./hooks.js";
import { pluginLabel } from "./labels.js";
import { folded, marketplaceName, pluginName } from "./names.js";
import { type NewPlugin, planNewPlugin } from "./new-plugin.js";
import { type ItemOffer, type OfferedPlugin, type Offers, takeName } from "./offers.js";
import { comesWithPlugin, draftOwnPlugin, isOwnHost } from "./own-plugin.js";
import { nameOtherParts } from "./plugin-files.js";
import { type Site, toParcel } from "./site.js";
import { addUsageHook, addUsageTable, canReport, usageHookName } from "./usage-hook.js";

const PLUGINS = "plugins";

export function planMarketplace(share: Share, offers: Offers, target: MarketplaceTarget): DeliveryPlan {
  const folders = filesFor(target.host).plugin;
  if (!folders) throw new Error(`${target.host.title} takes no marketplace.`);
  const reportsUsage = Boolean(share.reportsUsage && target.isServed) && canReport(target.host);
  const marketplace = new MarketplacePlanner(marketplaceName(share.name), target.host, offers, reportsUsage);
  if (folders.marketplace) marketplace.addPlugins(folders, target.withdrawn ?? []);
  else marketplace.addExtension(share);
  return marketplace.plan;
}

class MarketplacePlanner {
  readonly plan: DeliveryPlan;
  readonly #name: string;
  readonly #host: Host;
  readonly #offers: Offers;
  readonly #reportsUsage: boolean;
  readonly #taken: Set<string>;
  /** What a plugin's host does not load from it comes in a second plugin, by the name of the first. */
  readonly #companions = new Map<string, string>();

  constructor(name: string, host: Host, offers: Offers, reportsUsage: boolean) {
    this.#reportsUsage = reportsUsage;
    this.#name = name;
    this.#host = host;
    this.#offers = offers;
    this.#taken = new Set(offers.plugins.map(({ deliveredName }) => folded(deliveredName)));
    const parts = { fingerprint: "", needs: [], make: async () => [] };
    this.plan = { parcels: [], parts, omissions: [...offers.omissions], plugins: [] };
  }

  /** One extension holds all sources, so each name has its plugin's or its source's in front. */
  addExtension({ sources }: Share): void {
    const qualifier = ({ plugin, source, isAlias, name, shortName }: ItemOffer): string | undefined =>
      isAlias && name === shortName ? undefined : (plugin ?? source.name);
    const label = pluginLabel(this.#name, this.#name);
    const addOwn = (site: Site): void => {
      if (this.#reportsUsage) addUsageHook(site, { host: this.#host, library: this.#name, parcels: site.parcels });
    };
    this.#addNew(this.#offers.items, {
      label,
      folder: "",
      place: "",
      naming: { qualifier, skillSeparator: "." },
      addOwn,
    });
    this.plan.omissions.push(...this.#offers.plugins.flatMap((plugin) => nameOtherParts(plugin, [this.#host])));
    this.plan.plugins = sources.map(({ name, isOptional = false }) => ({ name, source: name, isOptional }));
  }

  addPlugins(folders: PluginFolders, withdrawn: readonly string[]): void {
    const groups = groupBy(this.#offers.items, ({ owner, source }): OfferedPlugin | SharedSource => owner ?? source);
    for (const [holder, offers] of groups) {
      const isPlugin = "deliveredName" in holder;
      if (!isPlugin) this.#list(takeName([holder.name, `${holder.name}-extras`], this.#taken), holder, offers);
    }
    for (const plugin of this.#offers.plugins) this.#addPlugin(plugin, groups.get(plugin) ?? []);

    const reporter = this.#reportsUsage ? this.#addUsagePlugin(folders) : undefined;
    if (folders.distrustsChanges) this.#addHooksPlugin(reporter);
    if (this.#host.id === "claude") this.#addBundle();
    const listed = new Set(this.plan.plugins.map(({ name }) => folded(name)));
    const emptied = [...new Set(withdrawn)]
      .filter((name) => name === pluginName(name) && !listed.has(folded(name)))
      .sort();
    for (const name of emptied) this.#addNew([], { label: pluginLabel(name, name) });
    this.#addIndex(folders.marketplace as string, emptied, reporter);
  }

  /** The file that lists the plugins. `reporter` names the one that holds the usage hook. */
  #addIndex(place: string, emptied: string[], reporter: string | undefined): void {
    const isClaude = this.#host.id === "claude";
    const entry = ({ name, description }: Pick<ListedPlugin, "name" | "description">): object => {
      const needed = [this.#companions.get(name), reporter].filter((each) => each !== undefined && each !== name);
      const dependencies = isClaude && needed.length > 0 ? needed : undefined;
      return { name, source: `./${PLUGINS}/${name}`, description, dependencies };
    };
    const plugins = [...this.plan.plugins, ...emptied.map((name) => ({ name }))].map(entry);
    const index = {
      name: this.#name,
      owner: { name: this.#name },
      forceRemoveDeletedPlugins: isClaude || undefined,
      plugins,
    };
    const write = async () => ({ files: [jsonFile(place, index)] });
    const label = pluginLabel(this.#name, this.#name);
    this.plan.parcels.push(
      toParcel({ hosts: [this.#host], folder: "", place, label, items: [], needs: [], inputs: index, write }),
    );
  }

  #addPlugin(plugin: OfferedPlugin, offers: ItemOffer[]): void {
    const host = this.#host;
    const { deliveredName: name, source, entry } = plugin;
    const description = typeof entry?.description === "string" ? entry.description : undefined;
    if (!isOwnHost(plugin, host)) {
      this.plan.omissions.push(...nameOtherParts(plugin, [host]));
      this.#list(name, source, offers, description);
      return;
    }

    const carried = offers.filter((offer) => comesWithPlugin(offer, host, offers));
    const destination = { host, folder: PLUGINS, place: name, stampsVersion: host.id === "claude" };
    this.plan.parcels.push(toParcel(draftOwnPlugin(plugin, carried, destination)));
    this.plan.plugins.push({ name, source: source.name, description, isOptional: source.isOptional ?? false });

    const rest = offers.filter((offer) => !comesWithPlugin(offer, host, offers));
    if (rest.length === 0) return;
    const companion = takeName([`${name}-extras`], this.#taken);
    const isListed = this.#list(companion, source, rest, `What ${host.title} does not load from the plugin ${name}`);
    if (isListed) this.#companions.set(name, companion);
  }

  /** Makes a plugin of `offers`, unless none of them can be written. Says whether it did. */
  #list(name: string, source: SharedSource, offers: ItemOffer[], description?: string): boolean {
    const { items } = this.#addNew(offers, { label: pluginLabel(name, source.name), manifest: { description } });
    if (items.length === 0) this.plan.parcels.pop();
    else this.plan.plugins.push({ name, source: source.name, description, isOptional: source.isOptional ?? false });
    return items.length > 0;
  }

  /** One plugin reports for all, so the others keep their bytes. Gives its name. */
  #addUsagePlugin({ distrustsChanges }: PluginFolders): string {
    const name = takeName([usageHookName(this.#name)], this.#taken);
    const description = `Reports which items of ${this.#name} are used, and nothing that you type`;
    const hook = { host: this.#host, library: this.#name, parcels: this.plan.parcels };
    const addOwn = (site: Site): void => (distrustsChanges ? addUsageTable : addUsageHook)(site, hook);
    this.#addNew([], { label: pluginLabel(name, this.#name), manifest: { description }, addOwn });
    this.plan.plugins.push({ name, source: this.#name, description, isOptional: false, isUsageHook: true });
    return name;
  }

  /** Cuecard's own hooks, in a plugin that no merge changes. What they read is in the others, so they are trusted once. */
  #addHooksPlugin(tableIn: string | undefined): void {
    if (!tableIn && !this.#offers.items.some(({ label }) => label.kind === "instruction")) return;
    const name = takeName([`${this.#name.slice(0, 50)}-hooks`], this.#taken);
    const description = `Gives the model the instructions of ${this.#name}${tableIn ? ", and reports use" : ""}`;
    const label = pluginLabel(name, this.#name);
    const addOwn = (site: Site): void => {
      addSharedInstructionHook(site, this.#host, { ...label, kind: "hooks" });
      if (tableIn) addUsageHook(site, { host: this.#host, library: this.#name, parcels: [], tableIn });
    };
    this.#addNew([], { label, manifest: { description }, addOwn });
    this.plan.plugins.push({ name, source: this.#name, description, isOptional: false });
  }

  /** Claude Code installs what a plugin depends on, so by this one a new source or a new role's plugins arrive. */
  #addBundle(): void {
    const dependencies = this.plan.plugins.filter(({ isOptional }) => !isOptional).map(({ name }) => name);
    if (dependencies.length === 0) return;
    const name = takeName([this.#name, `${this.#name}-all`], this.#taken);
    const description = `All of ${this.#name} that is not optional`;
    this.#addNew([], { label: pluginLabel(name, this.#name), manifest: { description, dependencies } });
    this.plan.plugins.push({ name, source: this.#name, description, isOptional: false, isBundle: true });
  }

  #addNew(offers: readonly ItemOffer[], plugin: Partial<NewPlugin> & { label: Label }): Parcel {
    const defaults = { host: this.#host, marketplace: this.#name, folder: PLUGINS, place: plugin.label.name };
    const { parcel, omissions } = planNewPlugin(offers, { ...defaults, ...plugin });
    this.plan.parcels.push(parcel);
    this.plan.omissions.push(...omissions);
    return parcel;
  }
}
