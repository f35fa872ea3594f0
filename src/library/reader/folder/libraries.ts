// A folder with a manifest is a library of its own. Its rules cover all that really lies in it, so a source that was
// not opened through that manifest keeps out, whichever path, link or reference leads there.

import { memoized } from "../../../framework/support/memoized.js";
import { isInside, parentOf } from "../../trees/paths.js";
import type { FileTree, Listing } from "../../trees/tree.js";

export const MANIFEST = "cuecard.yaml";
/** The manifest's name, or one that was meant to be. To pass over that would serve the folder with no rules. */
export const MANIFEST_LIKE = /^[._#]?cuecard\.ya?ml/i;

const hasManifest = memoized((listing: Listing): boolean => {
  for (const name of listing.keys()) if (MANIFEST_LIKE.test(name)) return true;
  return false;
});

/** A real path as people know it. That lasts when the library's folder is swapped for another. */
export function locationOf({ root, location }: FileTree, real: string): string {
  return isInside(real, root) ? location + real.slice(root.length) : real;
}

/** Whoever gives a folder by name has chosen it, so what lies above that one has no say. */
export function isAboveTree({ root }: FileTree, real: string): boolean {
  return real !== root && isInside(root, real);
}

/** Whether a real folder lies in a library other than those around `source`. One that is `remembered` stays a library. */
export function otherLibraryFinder(
  tree: FileTree,
  source: string,
  remembered: Set<string> | undefined,
): (folder: string) => boolean {
  const { root } = tree;
  const isLibrary = (folder: string): boolean => {
    if (isInside(source, folder) || isInside(root, folder)) return false;
    if (!hasManifest(listingOf(tree, folder))) return !!remembered?.size && remembered.has(locationOf(tree, folder));
    remembered?.add(locationOf(tree, folder));
    return true;
  };
  const known = new Map([["", false]]);
  const isInLibrary = (folder: string): boolean => {
    if (!known.has(folder)) known.set(folder, isInLibrary(parentOf(folder)) || isLibrary(folder));
    return known.get(folder) as boolean;
  };
  return isInLibrary;
}

/** On the way to where a link ends, a folder may be passed through and yet not be listed. */
export function listingOf(tree: FileTree, folder: string): Listing {
  try {
    return tree.list(folder);
  } catch {
    return new Map(tree.follow(`${folder}/${MANIFEST}`) ? [[MANIFEST, "file"]] : []);
  }
}
