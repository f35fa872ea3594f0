// The manifest of one folder, and the rules that the manifests above a source have over it.

import { isDeepStrictEqual } from "node:util";
import { isRestricted } from "../../formats/header/access.js";
import { describeProblem, errorIn, FileError } from "../../formats/report.js";
import { isCutShort } from "../../formats/text.js";
import { ancestorsOf, isInside, joinPath, pathFrom } from "../../trees/paths.js";
import { Folder } from "../folder/folder.js";
import { isAboveTree, listingOf, locationOf, MANIFEST, MANIFEST_LIKE } from "../folder/libraries.js";
import type { Memory } from "../memory.js";
import { addressOfSpec, realOf, type Site } from "./address.js";
import { type Manifest, parseManifest, type SourceSpec } from "./manifest.js";
import type { OpenSource } from "./open-source.js";

/** Throws for a manifest that cannot be read, or whose rules may have been lost. */
export async function manifestIn(folder: Folder, memory: Memory | undefined): Promise<Manifest | undefined> {
  const { tree, root } = folder;
  const names = listingOf(tree, root.real);
  const item = names.has(MANIFEST) ? folder.find(MANIFEST) : undefined;
  if (item && item.kind !== "file") throw new FileError("bad-manifest", `it is ${item.reason ?? "a folder"}`);
  const misnamed = item ? undefined : [...names.keys()].find((name) => MANIFEST_LIKE.test(name));
  if (misnamed) throw new FileError("bad-manifest", `there is a '${misnamed}'; name it ${MANIFEST}, or remove it`);

  const bytes = item && folder.read(item);
  const manifest = bytes && (await parseManifest(bytes));
  const location = locationOf(tree, root.real);
  const before = memory?.manifests.get(location);
  if (!bytes || !manifest?.sources) {
    if (!before) return manifest;
    const message = "the sources are gone, so nothing is served; bring them back, or restart the server";
    throw new FileError("bad-manifest", message);
  }
  const isCut = before && !tree.commit && isCutShort(bytes, before.bytes);
  const opened = isCut && loosenedSource({ tree, real: root.real }, before.manifest, manifest);
  if (opened) {
    const message = `the file now stops short of what limited the source '${opened}', as if half saved; if that is meant, end the file with a comment`;
    throw new FileError("cut-short", message, manifest.lineOf("sources", opened));
  }
  memory?.manifests.set(location, { bytes, manifest });
  return manifest;
}

/** The name of a source that may serve more, or to more people, than it did. */
function loosenedSource(home: Site, { sources: old = {} }: Manifest, { sources = {} }: Manifest): string | undefined {
  const lostRules = Object.entries(old)
    .filter(([name, spec]) => !Object.hasOwn(sources, name) && isRestricted(spec))
    .map(([, spec]) => addressOfSpec(home, spec));
  const limitsOf = ({ prefix, ignore, links, ...limits }: SourceSpec = {}): SourceSpec => limits;
  return Object.entries(sources).find(
    ([name, spec]) =>
      !isDeepStrictEqual(limitsOf(spec), limitsOf(old[name])) ||
      lostRules.some((address) => isInside(addressOfSpec(home, spec), address)),
  )?.[0];
}

/** A `path` may lead into another library, past its manifest. That one's rules and filters hold all the same. */
export async function underManifestsAbove(
  source: OpenSource,
  parent: Site,
  memory: Memory | undefined,
): Promise<OpenSource> {
  const { tree, real } = source;
  const [rules, filters, fences] = [[...source.rules], [...source.filters], [...source.fences]];
  for (const above of ancestorsOf(real)) {
    if (isAboveTree(tree, above) || (tree === parent.tree && isInside(parent.real, above))) continue;
    const folder = new Folder(tree, { real: above, fences: [], mayLeave: () => source.followsLinks });
    const file = joinPath(locationOf(tree, above), MANIFEST);
    const manifest = await manifestIn(folder, memory).catch((error) => {
      throw new Error(describeProblem(errorIn(file, error)));
    });
    for (const spec of Object.values(manifest?.sources ?? {})) {
      if (spec.git !== undefined) continue;
      const { roles, permissions, include, exclude } = spec;
      const other = realOf({ tree, real: above }, spec);
      if (isRestricted(spec) && !tree.follow(other))
        throw new Error(`${file} has a rule for '${spec.path}', which is missing`);
      if (isInside(real, other)) {
        if (isRestricted(spec)) rules.push({ roles, permissions });
        const innerPrefix = pathFrom(other, real).replaceAll("/", ".");
        if (include || exclude) filters.unshift({ include, exclude, innerPrefix });
      } else if (isRestricted(spec) || include || exclude) fences.push(other);
    }
  }
  return { ...source, rules, filters, fences };
}
