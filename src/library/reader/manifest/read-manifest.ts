import { FileError } from "../../formats/report.js";
import type { FileTree } from "../../trees/tree.js";
import { MANIFEST, type Manifest, parseManifest } from "./manifest.js";

/** The manifest's name, or one that was meant to be. To pass over that would serve the folder with no rules. */
const MANIFEST_LIKE = /^[._#]?cuecard\.ya?ml/i;

/** The manifest at the top of a tree, if there is one. Throws if it cannot be read. */
export function readManifest(tree: FileTree): Manifest | undefined {
  const names = tree.list(tree.root);
  if (names.has(MANIFEST)) return parseManifest(readTopFile(tree, MANIFEST) as Buffer);
  const misnamed = [...names.keys()].find((name) => MANIFEST_LIKE.test(name));
  if (misnamed) throw new FileError("bad-manifest", `there is a '${misnamed}'; name it ${MANIFEST}, or remove it`);
  return undefined;
}

export function readTopFile(tree: FileTree, name: string): Buffer | undefined {
  if (!tree.list(tree.root).has(name)) return undefined;
  const place = tree.follow(`${tree.root}/${name}`);
  if (place?.kind !== "file") throw new FileError("bad-manifest", `${name} is ${place ? "no file" : "a broken link"}`);
  return tree.read(place.path);
}
