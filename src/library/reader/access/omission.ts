// Nothing is open by omission: once anything is said of access, each source must say whom it is for.

import { isRestricted } from "../../../framework/access/rule.js";
import { errorIn, FileError, type Problem } from "../../formats/report.js";
import type { FileTree } from "../../trees/tree.js";
import { MANIFEST, type Manifest } from "../manifest/manifest.js";
import { readManifest } from "../manifest/read-manifest.js";
import type { LibraryOptions, SourceOptions } from "../options.js";

export const OPEN_BY_OMISSION =
  `nothing is served, since this server has keys or OAuth, and no ${MANIFEST} says whom the folder is for. If that has been ` +
  "deleted, bring it back. Only if every file is for everybody, add --public (in code, 'public: true')";
const PUBLIC_BESIDE_MANIFEST =
  "--public, or the option 'public', is for a folder with no manifest; remove it, and add 'public: true' to each open source";

/** With a `failure`, nothing is served. */
export function readNeededManifest(
  tree: FileTree,
  whole: LibraryOptions,
  hasSignIn: boolean,
): { manifest?: Manifest; failure?: Problem } {
  // A folder that is gone is the tree's failure, and not the manifest's.
  void tree.root;
  try {
    const manifest = readManifest(tree);
    if (manifest && whole.public) throw new FileError("bad-manifest", PUBLIC_BESIDE_MANIFEST);
    if (manifest || !hasSignIn || saysWhomItIsFor(whole)) return { manifest };
    return { failure: errorIn(".", new FileError("missing-rule", OPEN_BY_OMISSION)) };
  } catch (error) {
    return { failure: errorIn(MANIFEST, error) };
  }
}

export function speaksOfAccess(manifest: Manifest | undefined, whole: LibraryOptions): boolean {
  const speaks = (settings: SourceOptions): boolean =>
    isRestricted(settings) || settings.restrict !== undefined || settings.public !== undefined;
  const { roles, people, sources = {} } = manifest ?? {};
  return [roles, people, whole.people].some(Boolean) || [whole, ...Object.values(sources)].some(speaks);
}

export function saysWhomItIsFor(settings: SourceOptions): boolean {
  return settings.public === true || isRestricted(settings);
}
