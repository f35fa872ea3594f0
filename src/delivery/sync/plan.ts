// Sets what the library holds against what sync has written, place by place. It writes nothing.

import { hash } from "node:crypto";
import type { Host } from "../../framework/hosts/host.js";
import type { SyncFile, SyncItem } from "../../framework/protocol/sync.js";
import { ensured } from "../../framework/support/maps.js";
import type { HostFolder, HostFolders } from "./folders.js";
import { commandName, distinctNames, skillName } from "./names.js";
import type { RecordedItem } from "./record.js";
import { mainPath } from "./render.js";

/** One file or folder in a host's folder. It has `before`, `wanted` or both. */
export interface Place {
  folder: HostFolder;
  name: string;
  before?: RecordedItem;
  wanted?: Wanted;
}

export interface Wanted {
  item: SyncItem;
  /** What the item is called in this folder. */
  name: string;
  /** For whose sake it is there. */
  hosts: Host[];
  inputs: string;
}

/** `version` is Cuecard's, since another may convert in another way. Entries of unknown folders get no place. */
export function placesOf(
  items: SyncItem[],
  entries: RecordedItem[],
  hosts: Host[],
  folders: HostFolders,
  version: string,
): Place[] {
  const places = new Map<string, Place>();
  const placeAt = (folder: HostFolder, name: string): Place =>
    ensured(places, pathOf({ folder, name }), () => ({ folder, name }));
  for (const entry of entries) {
    const folder = folders.named(entry.folder);
    if (folder) placeAt(folder, entry.place).before = entry;
  }

  const destinations = (["prompt", "skill"] as const).flatMap((kind) =>
    folders.destinations(kind, hosts).map((destination) => ({ kind, ...destination })),
  );
  // A host may read several folders, so a name must be distinct among all items, not only among those of one folder.
  const [commandNames, skillNames] = [commandName, skillName].map((nameOf) => distinctNames(items, nameOf));
  for (const folder of new Set(destinations.map(({ folder }) => folder))) {
    const hostsByKind = new Map(
      destinations.filter((each) => each.folder === folder).map(({ kind, hosts }) => [kind, hosts]),
    );
    const takesOriginals = hostsByKind.get("skill")?.every((host) => host.folders?.takesLooseSkills);
    for (const [listed, name] of (folder.extension ? commandNames : skillNames) ?? []) {
      if (!hostsByKind.has(listed.kind)) continue;
      const item = takesOriginals ? unmended(listed) : listed;
      const inputs = inputsOf(item, version);
      placeAt(folder, name + folder.extension).wanted = { item, name, inputs, hosts: hostsByKind.get(item.kind) ?? [] };
    }
  }
  return [...places.values()];
}

function inputsOf({ id, name, dialect, reason, files }: SyncItem, version: string): string {
  const described = files.map(({ path, digest, executable }) => `${path}\0${digest}\0${executable}`);
  return hash("sha256", [version, id, name, dialect, reason, ...described].join("\0"), "base64url");
}

function unmended(item: SyncItem): SyncItem {
  return item.original ? { ...item, files: item.files.with(0, item.original) } : item;
}

export function pathOf({ folder, name }: Pick<Place, "folder" | "name">): string {
  return `${folder.path}/${name}`;
}

/** The files that are to lie there, as far as the listing tells. Converting changes the first one's bytes. */
export function expectedFiles({ folder, wanted }: Place): SyncFile[] {
  return (wanted?.item.files ?? []).map((file, index) => ({
    ...file,
    path: index === 0 ? mainPath(folder, wanted?.name ?? "") : `${wanted?.name}/${file.path}`,
  }));
}
