// A plugin's files as one caller may have them.

import type { Contents, SharedFile } from "../../framework/share/share.js";
import { isInside, parentOf, pathFrom } from "../../library/trees/paths.js";
import { allowedPluginFiles } from "./allow.js";
import type { DeliveredFile } from "./delivery.js";
import { withBytes } from "./files.js";
import { unportablePaths } from "./names.js";
import type { OfferedPlugin } from "./offers.js";
import type { Lack } from "./site.js";

/** Plugins that share a folder each have all of its files, but not each other's items. */
export function ownFiles({ name, path, files, source }: OfferedPlugin): SharedFile[] {
  const sharers = source.plugins.filter((each) => each.path === path && each.name !== name).map((each) => each.name);
  const theirs = source.items
    .filter(({ plugin }) => plugin !== undefined && sharers.includes(plugin))
    .map(({ kind, id }) => pathFrom(path, kind === "skill" ? parentOf(id) : id))
    .filter((place) => place !== "" && !place.endsWith(".json"));
  return files.filter((file) => !theirs.some((place) => isInside(file.path, place)));
}

export async function readPlugin(
  plugin: OfferedPlugin,
  contents: Contents,
): Promise<{ files: DeliveredFile[]; lacks: Lack[] }> {
  const portable = portableFiles(ownFiles(plugin).map((file) => withBytes(file, contents)));
  const { files, lacks } = await allowedPluginFiles(portable.files, plugin);
  return { files, lacks: [...portable.lacks, ...lacks] };
}

export function portableFiles(files: DeliveredFile[]): { files: DeliveredFile[]; lacks: Lack[] } {
  const refused = new Set(unportablePaths(files.map(({ path }) => path)));
  const lacks = [...refused].map((path) => ({ lacks: `'${path}'`, reason: "not every system takes that name" }));
  return { files: files.filter(({ path }) => !refused.has(path)), lacks };
}
