// A plugin or an extension that Cuecard makes: of a source's items, or of those of another host's plugin.

import type { Host, PluginFolders } from "../../framework/hosts/host.js";
import type { JsonObject } from "../../framework/protocol/types.js";
import type { Contents } from "../../framework/share/share.js";
import { groupBy } from "../../framework/support/maps.js";
import type { DeliveredFile, FilePart, Label, Made, Omission, Parcel } from "./delivery.js";
import { hashFiles, hashInputs, inFolder, jsonFile, newFile } from "./files.js";
import { filesFor } from "./folders.js";
import { instructionHook } from "./hooks.js";
import { HOOK_INSTRUCTIONS } from "./instructions.js";
import type { NamingRules } from "./item-names.js";
import { placeItem } from "./kinds.js";
import { runsByItself } from "./labels.js";
import type { ItemOffer } from "./offers.js";
import { Site } from "./site.js";

export interface NewPlugin {
  host: Host;
  /** Its `name` is the plugin's. */
  label: Label;
  marketplace: string;
  folder: string;
  /** Empty if the plugin is a whole repository. */
  place: string;
  /** More keys for its manifest. */
  manifest?: JsonObject;
  naming?: NamingRules;
  /** Adds what is no item of the library, once those are placed. */
  addOwn?(site: Site): void;
}

const SHORT_NAMES: NamingRules = { qualifier: () => undefined, skillSeparator: "-" };

export function planNewPlugin(
  offers: readonly ItemOffer[],
  plugin: NewPlugin,
): { parcel: Parcel; omissions: Omission[] } {
  const { host, label, marketplace, folder, place, naming = SHORT_NAMES } = plugin;
  const site = new Site({ way: "plugin", hosts: [host], name: label.name, marketplace }, offers, naming);
  for (const offer of offers) placeItem(site, offer, [host]);
  plugin.addOwn?.(site);

  const pending = [...site.parcels, ...site.parts];
  const leftOut = new Set(site.omissions.flatMap((each) => (each.lacks ? [] : each.label)));
  const parcel: Parcel = {
    folder,
    place,
    label,
    items: [...new Set(offers.map((offer) => offer.label))].filter((each) => !leftOut.has(each)),
    callables: site.parcels.flatMap(({ callables }) => callables).map((each) => ({ ...each, plugin: label.name })),
    hosts: [host],
    namesakes: [],
    needs: pending.flatMap(({ needs }) => needs),
    fingerprint: hashInputs([label, plugin.manifest, pending.map(({ fingerprint }) => fingerprint)]),
    make: (contents) => assemble(site, plugin, contents),
  };
  return { parcel, omissions: site.omissions };
}

async function assemble(site: Site, plugin: NewPlugin, contents: Contents): Promise<Made> {
  const made: Made = { files: [], omissions: [], runsCommands: false };
  for (const parcel of site.parcels) {
    const { files, omissions, runsCommands } = await parcel.make(contents);
    made.files.push(...inFolder(parcel.folder, files));
    made.omissions.push(...omissions);
    made.runsCommands ||= runsCommands;
  }
  const parts = await Promise.all(site.parts.map((part) => part.make(contents)));
  made.runsCommands ||= parts.some(({ label }) => runsByItself(label.kind));
  const files = [...made.files, ...filesOfParts(site, plugin, parts, made.files)];
  return { ...made, files: inFolder(plugin.place, files) };
}

/** Here no file is the user's, so the parts are all that each file holds. */
function filesOfParts(site: Site, plugin: NewPlugin, parts: FilePart[], others: DeliveredFile[]): DeliveredFile[] {
  const { host, label } = plugin;
  const { format } = filesFor(host);
  const folders = site.folders(host) as PluginFolders;
  const hooksFile = folders.hooks as string;
  const files: DeliveredFile[] = [];
  /** What each JSON file holds, by its path. */
  const settings: JsonObject = Object.create(null);
  settings[folders.manifest] = format === "opencode" ? {} : { name: label.name, ...plugin.manifest };

  for (const [path, group] of groupBy(parts, ({ file }) => file)) {
    const text = group.flatMap((part) => (part.format === "markdown" ? part.text : [])).join("\n\n");
    if (path === HOOK_INSTRUCTIONS) {
      const hook = instructionHook(site, host, text);
      files.push(...hook.files);
      for (const [event, entries] of Object.entries(hook.hooks)) append(settings, [hooksFile, "hooks", event], entries);
    } else if (text) files.push(newFile(path, `${text}\n`));
    for (const part of group) {
      if ("value" in part) set(settings, [path, ...part.path], part.value);
      else if ("append" in part) append(settings, [path, ...part.path], part.append);
    }
  }
  if (format === "copilot" && settings[hooksFile]) set(settings, [hooksFile, "version"], 1);

  const settingsFiles = (): DeliveredFile[] => Object.entries(settings).map(([path, value]) => jsonFile(path, value));
  // Gemini CLI needs a version, and calls an extension up to date if that has not changed.
  if (format === "gemini") {
    const version = `0.0.0+${hashFiles([...others, ...files, ...settingsFiles()])}`;
    set(settings, [folders.manifest, "version"], version);
  }
  return [...files, ...settingsFiles()];
}

function set(top: JsonObject, path: string[], value: unknown): void {
  ensureHolder(top, path)[path.at(-1) as string] = value;
}

function append(top: JsonObject, path: string[], added: unknown): void {
  const before = ensureHolder(top, path)[path.at(-1) as string] ?? [];
  set(top, path, [before, added].flat());
}

function ensureHolder(top: JsonObject, path: string[]): JsonObject {
  let holder = top;
  for (const key of path.slice(0, -1)) {
    holder[key] ??= Object.create(null);
    holder = holder[key] as JsonObject;
  }
  return holder;
}
