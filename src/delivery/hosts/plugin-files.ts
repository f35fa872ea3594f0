// A plugin's files as one caller may have them.

import type { Host } from "../../framework/hosts/host.js";
import type { Contents, SharedFile, SharedSource } from "../../framework/share/share.js";
import { groupBy } from "../../framework/support/maps.js";
import { memoized } from "../../framework/support/memoized.js";
import { ancestorsOf, parentOf, pathFrom } from "../../library/trees/paths.js";
import { allowedPluginFiles } from "./allow.js";
import type { DeliveredFile, Omission } from "./delivery.js";
import { withBytes } from "./files.js";
import { unportablePaths } from "./names.js";
import { itemsInPlugin, type OfferedPlugin } from "./offers.js";
import type { Filtered } from "./site.js";

const pluginsByFolder = memoized(({ plugins }: SharedSource) => groupBy(plugins, ({ path }) => path));

/** Plugins that share a folder each have all of its files, but not each other's items. */
export const ownFiles = memoized(({ name, path, files, source }: OfferedPlugin): SharedFile[] => {
  const sharers =
    pluginsByFolder(source)
      .get(path)
      ?.filter((each) => each.name !== name) ?? [];
  const theirs = new Set(
    sharers
      .flatMap((sharer) => itemsInPlugin(source, sharer.name))
      .map(({ kind, id }) => pathFrom(path, kind === "skill" ? parentOf(id) : id))
      .filter((place) => place !== "" && !place.endsWith(".json")),
  );
  return files.filter((file) => ![file.path, ...ancestorsOf(file.path)].some((place) => theirs.has(place)));
});

/** What only a host that loads the whole plugin makes use of. */
const NO_ITEMS = /^(?:output-styles|themes|monitors|policies|workflows|bin)(?=\/)|^\.?(?:lsp|app)\.json$/;

/** For hosts that get a plugin item by item: what it has besides its items. */
export function nameOtherParts({ name, label, files, entry, source }: OfferedPlugin, hosts: Host[]): Omission[] {
  if (hosts.length === 0) return [];
  const hasItems = itemsInPlugin(source, name).length > 0;
  if (!hasItems) return [{ label, hosts, reason: "it has nothing that can be converted" }];
  const parts = new Set(files.flatMap(({ path }) => NO_ITEMS.exec(path)?.[0] ?? []));
  if (entry?.lspServers) parts.add("lspServers");
  return [...parts].map((part) => ({ label, hosts, lacks: `its '${part}'`, reason: "only its items are converted" }));
}

export async function readPlugin(plugin: OfferedPlugin, contents: Contents): Promise<Filtered> {
  const portable = portableFiles(ownFiles(plugin).map((file) => withBytes(file, contents)));
  const { files, lacks } = await allowedPluginFiles(portable.files, plugin);
  return { files, lacks: [...portable.lacks, ...lacks] };
}

export function portableFiles(files: DeliveredFile[]): Filtered {
  const refused = new Set(unportablePaths(files.map(({ path }) => path)));
  const lacks = [...refused].map((path) => ({ lacks: `'${path}'`, reason: "not every system takes that name" }));
  return { files: files.filter(({ path }) => !refused.has(path)), lacks };
}
