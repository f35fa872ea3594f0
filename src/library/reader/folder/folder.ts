// One source's folder in a tree. A path is reached by listing one folder after another, and each link is resolved as
// it is listed, so nothing that the source may not use can even be named.

import { ensured } from "../../../framework/support/maps.js";
import type { Dialect } from "../../formats/definition.js";
import { isInside, joinPath, nameOf, parentOf, pathFrom } from "../../trees/paths.js";
import type { EntryKind, FileTree, FolderListing } from "../../trees/tree.js";

/** A file or folder, as its source may see it. */
export interface FolderEntry {
  readonly name: string;
  /** From the folder, through any links. Empty for the folder itself. */
  readonly path: string;
  /** In the tree, with links resolved. */
  readonly real: string;
  /** The real paths of the links on the way to it. Their rules hold for it too. */
  readonly via: readonly string[];
  readonly kind: "file" | "folder" | "refused";
  /** Why it is refused. */
  readonly reason?: string;
  /** The dialect and name that a file's path gives. Kept here, so that a reload need not work it out again. */
  match?: { dialect: Dialect; name: string };
}

export type FolderEntries = ReadonlyMap<string, FolderEntry>;

/** Whether the link at a path of the folder may lead to this real path outside it. */
type MayLeave = (link: string, end: string) => boolean;

export const LINK_OUTSIDE = "a link that leads outside the folder";
export const BROKEN_LINK = "a broken link";
export const SUBMODULE = "a submodule";

const NO_LINKS: readonly string[] = [];
const NOTHING: FolderListing = new Map();

/** Readings share a folder's entries while its listing is the same, unless links are involved, which may have moved. */
const plainListings = new WeakMap<FolderListing, { path: string; items: FolderEntries }>();

/** It lasts for one reading of the library. */
export class Folder {
  readonly root: FolderEntry;
  /** The real paths of the folders that have been listed, or in which a link has ended. */
  readonly reached = new Set<string>();
  readonly #mayLeave: MayLeave;
  readonly #listed = new Map<string, FolderEntries>();

  constructor(
    readonly tree: FileTree,
    real: string,
    mayLeave: MayLeave,
  ) {
    this.#mayLeave = mayLeave;
    this.root = { name: nameOf(real), path: "", real, via: NO_LINKS, kind: "folder" };
  }

  /** What a folder holds, by name, in order. */
  list(folder: FolderEntry): FolderEntries {
    return ensured(this.#listed, folder.path, () => this.#itemsIn(folder));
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

  #itemsIn(folder: FolderEntry): FolderEntries {
    const listing = this.tree.list(folder.real);
    this.reached.add(folder.real);
    let isPlain = folder.via.length === 0;
    const known = plainListings.get(listing);
    if (isPlain && known?.path === folder.path) return known.items;

    const items = new Map<string, FolderEntry>();
    for (const [name, kind] of listing) {
      const item: FolderEntry = {
        name,
        path: joinPath(folder.path, name),
        real: `${folder.real}/${name}`,
        via: folder.via,
        kind: "file",
        reason: undefined,
        match: undefined,
      };
      isPlain &&= kind !== "link";
      items.set(name, kind === "link" ? this.#follow(item) : withKind(item, kind));
    }
    if (isPlain) plainListings.set(listing, { path: folder.path, items });
    return items;
  }

  #follow(link: FolderEntry): FolderEntry {
    const end = this.tree.follow(link.real);
    if (!end) return refused(link, BROKEN_LINK);
    const isHeld = isInside(end.path, this.root.real);
    if (!isHeld && !this.#mayLeave(link.path, end.path)) return refused(link, LINK_OUTSIDE);
    // Hidden folders are fair targets (`.agents/skills`, a mounted config's `..data`). Secrets such as `.env` are not.
    const isInGit = /(^|\/)\.git(\/|$)/.test(isHeld ? pathFrom(this.root.real, end.path) : end.path);
    const isHidden = end.kind === "file" && nameOf(end.path).startsWith(".") && nameOf(end.path) !== link.name;
    if (isInGit || isHidden) return refused(link, "a link to a hidden file");
    this.reached.add(parentOf(end.path));
    return withKind({ ...link, real: end.path, via: [...link.via, link.real] }, end.kind);
  }
}

/** Empty for what is no folder, and for one above the tree: whoever gives a folder by name has chosen it. */
export function listingAt(tree: FileTree, real: string): FolderListing {
  if (isAboveTree(tree, real)) return NOTHING;
  try {
    return tree.list(real);
  } catch {
    return NOTHING;
  }
}

/** What is at a real path, if anything. A link may end at a file in a folder above the tree, which has no listing. */
export function kindAt(tree: FileTree, real: string): EntryKind | undefined {
  const parent = parentOf(real);
  if (!isAboveTree(tree, parent)) return listingAt(tree, parent).get(nameOf(real));
  return tree.follow(real)?.kind === "file" ? "file" : undefined;
}

function isAboveTree({ root }: FileTree, real: string): boolean {
  return real !== root && isInside(root, real);
}

/** Where a path from a real folder really leads, or would. */
export function realPathIn(tree: FileTree, folder: string, path: string): string {
  let real = folder;
  for (const name of path.split("/").filter(Boolean)) {
    const isLink = listingAt(tree, real).get(name) === "link";
    real = (isLink && tree.follow(`${real}/${name}`)?.path) || `${real}/${name}`;
  }
  return real;
}

function withKind(item: FolderEntry, kind: EntryKind): FolderEntry {
  if (kind === "file") return item;
  if (kind === "folder") return { ...item, kind };
  return refused(item, kind === "submodule" ? SUBMODULE : "not a regular file");
}

function refused(item: FolderEntry, reason: string): FolderEntry {
  return { ...item, kind: "refused", reason };
}
