// One source's folder in a tree. A path is reached by listing one folder after another, and each link is resolved as
// it is listed, so nothing that the source may not use can even be named.

import { ensured } from "../../../framework/support/maps.js";
import type { Dialect } from "../../formats/definition.js";
import { isInside, joinPath, nameOf, parentOf, pathFrom } from "../../trees/paths.js";
import type { FileTree, Listing, Place } from "../../trees/tree.js";

/** A file or folder, as its source may see it. */
export interface FolderEntry {
  readonly name: string;
  /** From the folder, through any links. Empty for the folder itself. */
  readonly path: string;
  /** In the tree, with links resolved. */
  readonly real: string;
  readonly kind: "file" | "folder" | "refused";
  /** Why it is refused. */
  readonly reason?: string;
  /** What its path says of a file. Discovery notes it here, since an item outlasts a reading. */
  match?: { dialect: Dialect; name: string };
}

export type FolderEntries = ReadonlyMap<string, FolderEntry>;

interface Bounds {
  /** The folder, in the tree. */
  real: string;
  /** Whether the link at this path may lead out of the folder. */
  mayLeave(link: string): boolean;
  /** The folders of other sources, whose rules this one must not get around. */
  fences: readonly string[];
  /** Whether a real folder is under a manifest whose rules this source does not have. */
  isInOtherLibrary?(folder: string): boolean;
}

export const LINK_OUTSIDE = "a link that leads outside the folder";
export const BROKEN_LINK = "a broken link";
export const IN_OTHER_LIBRARY = "in a folder with a manifest of its own";

/** A listing with no links gives the same items each time. */
const plainListings = new WeakMap<Listing, { path: string; items: FolderEntries }>();

/** It lasts for one reading of the library. */
export class Folder {
  readonly root: FolderEntry;
  readonly #bounds: Bounds;
  readonly #listed = new Map<string, FolderEntries>();

  constructor(
    readonly tree: FileTree,
    bounds: Bounds,
  ) {
    this.#bounds = bounds;
    this.root = { name: nameOf(bounds.real), path: "", real: bounds.real, kind: "folder" };
  }

  /** What a folder holds, by name, in order. */
  list(folder: FolderEntry): FolderEntries {
    return ensured(this.#listed, folder.path, () => this.#itemsOf(folder));
  }

  find(path: string): FolderEntry | undefined {
    if (path === "") return this.root;
    const parent = this.find(parentOf(path));
    return parent?.kind === "folder" ? this.list(parent).get(nameOf(path)) : undefined;
  }

  /** The item at a path or, if the way there is refused, the one that refuses it. */
  reach(path: string): FolderEntry | undefined {
    const item = this.find(path);
    if (item) return item;
    const above = this.reach(parentOf(path));
    return above?.kind === "refused" ? above : undefined;
  }

  read(file: FolderEntry): Buffer {
    return this.tree.read(file.real);
  }

  isInOtherLibrary(folder: FolderEntry): boolean {
    return this.#bounds.isInOtherLibrary?.(folder.real) ?? false;
  }

  holds(real: string): boolean {
    return isInside(real, this.root.real);
  }

  #itemsOf(folder: FolderEntry): FolderEntries {
    const listing = this.tree.list(folder.real);
    const foreign = this.isInOtherLibrary(folder) ? IN_OTHER_LIBRARY : undefined;
    let isPlain = !foreign && !this.#bounds.fences.some((fence) => parentOf(fence) === folder.real);
    const known = plainListings.get(listing);
    if (isPlain && known?.path === folder.path) return known.items;

    const items = new Map<string, FolderEntry>();
    for (const [name, kind] of listing) {
      const [path, real] = [joinPath(folder.path, name), `${folder.real}/${name}`];
      const place = kind === "link" ? this.#follow(path, real) : { path: real, kind };
      const reason = typeof place === "string" ? place : (foreign ?? this.#refusal(place));
      isPlain &&= kind !== "link";
      items.set(
        name,
        typeof place === "string" || reason
          ? { name, path, real, kind: "refused", reason }
          : { name, path, real: place.path, kind: place.kind as FolderEntry["kind"], reason, match: undefined },
      );
    }
    if (isPlain) plainListings.set(listing, { path: folder.path, items });
    return items;
  }

  #refusal({ path, kind }: Place): string | undefined {
    if (kind === "other") return "not a regular file";
    return this.#bounds.fences.some((fence) => isInside(path, fence)) ? "part of another source" : undefined;
  }

  /** Where a link ends, or why it is not followed. */
  #follow(path: string, link: string): Place | string {
    const place = this.tree.follow(link);
    if (!place) return BROKEN_LINK;
    const isHeld = this.holds(place.path);
    if (!isHeld && !this.#bounds.mayLeave(path)) return LINK_OUTSIDE;
    if (place.kind === "file" && this.#bounds.isInOtherLibrary?.(parentOf(place.path))) return IN_OTHER_LIBRARY;
    // Hidden folders are fair targets (`.agents/skills`, a mounted config's `..data`). Secrets such as `.env` are not.
    const isInGit = /(^|\/)\.git(\/|$)/.test(isHeld ? pathFrom(this.root.real, place.path) : place.path);
    return isInGit || (place.kind === "file" && nameOf(place.path).startsWith(".")) ? "a link to a hidden file" : place;
  }
}
