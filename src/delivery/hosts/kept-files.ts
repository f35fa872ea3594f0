// Copies of the files that an item's text names, in a folder from which no host loads anything.

import type { Host, PluginFolders } from "../../framework/hosts/host.js";
import type { Contents } from "../../framework/share/share.js";
import { isScript } from "../../library/formats/runnable.js";
import { inFolder, withBytes } from "./files.js";
import { KEPT_FILES, KEPT_PLUGINS } from "./folders.js";
import type { ItemOffer } from "./offers.js";
import { ownFiles, portableFiles, readPlugin } from "./plugin-files.js";
import type { Draft, Site } from "./site.js";

/** The kind of file that will name the copy. Each spells a plugin's root in its own way. */
type Within = keyof PluginFolders["root"];

/** Keeps a copy of the item's plugin, if the item may name a file in it. Gives the way to that copy. */
export function keepPlugin(site: Site, offer: ItemOffer, hosts: readonly Host[], within: Within): string | undefined {
  const { owner } = offer;
  if (!owner || !offer.reachesOut) return undefined;
  return keep(site, within, {
    hosts,
    folder: KEPT_PLUGINS,
    place: owner.deliveredName,
    label: owner.label,
    items: [],
    needs: ownFiles(owner),
    inputs: [owner.source.allow, owner.unallowed],
    write: (contents) => readPlugin(owner, contents),
  });
}

/** Keeps the files that go with an item, unless they are in its plugin's copy. Gives the way to them. */
export function keepFiles(site: Site, offer: ItemOffer, hosts: readonly Host[], within: Within): string | undefined {
  const needs = offer.files.slice(1);
  if (needs.length === 0 || (offer.owner && offer.reachesOut && offer.kind !== "skill")) return undefined;
  return keep(site, within, {
    hosts,
    folder: KEPT_FILES,
    place: site.names.command(offer),
    label: offer.label,
    needs,
    inputs: undefined,
    write: async (contents) => portableFiles(needs.map((file) => withBytes(file, contents))),
  });
}

/** The copy's `folder` is spelt as in a plugin, and its files' paths start from its `place`. */
function keep(site: Site, within: Within, copy: Draft): string {
  const [host] = copy.hosts as [Host];
  const folder = site.target.way === "plugin" ? copy.folder : `.${copy.folder}`;
  const write = async (contents: Contents) => {
    const { files, lacks } = await copy.write(contents);
    return { files: inFolder(copy.place, files), lacks, runsCommands: files.some(isScript) };
  };
  site.add({ ...copy, folder: site.locate(host, folder), write });
  return site.spell(host, `${folder}/${copy.place}`, within);
}
