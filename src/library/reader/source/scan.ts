// The first half of reading a source: what its files hold. `offers.ts` then decides what is served.

import { homedir } from "node:os";
import { isInside, joinPath, parentOf, withSlashes } from "../../trees/paths.js";
import { type Discovery, discover } from "../folder/discover.js";
import { Folder } from "../folder/folder.js";
import { Ignored } from "../folder/ignored.js";
import { otherLibraryFinder } from "../folder/libraries.js";
import { Scope } from "../folder/scope.js";
import { HOME_FOLDERS } from "../layouts/projects.js";
import type { OpenSource } from "../manifest/open-source.js";
import type { Memory } from "../memory.js";
import { claimsOf } from "./claims.js";
import { readEntries, type SourceFile } from "./entries.js";
import { Guards } from "./guards.js";
import { type Parts, partsOf } from "./parts.js";

export interface Scan {
  source: OpenSource;
  scope: Scope;
  discovery: Discovery;
  entries: ReadonlyMap<string, SourceFile>;
  guards: Guards;
  parts: Parts;
}

export async function scanSource(
  source: OpenSource,
  earlier: readonly ReadonlyMap<string, SourceFile>[],
  { memory, thorough = false }: { memory?: Memory; thorough?: boolean },
): Promise<Scan> {
  const { tree, real, location, fences, followsLinks } = source;
  // People keep their own commands in a folder of dotfiles, and link to them from where the host looks.
  const isInHostsHome = (link: string): boolean =>
    HOME_FOLDERS.some((folder) => isInside(joinPath(location, link), `${withSlashes(homedir())}/${folder}`));
  const folder = new Folder(tree, {
    real,
    fences,
    mayLeave: (link) => followsLinks || isInHostsHome(link),
    isInOtherLibrary: otherLibraryFinder(tree, real, memory?.libraries),
  });
  const scope = new Scope(folder, location, await Ignored.of(tree, memory), memory);
  const discovery = discover(scope);
  const entries = await readEntries(scope, discovery.candidates, earlier, thorough);
  const guards = new Guards(scope, entries.values());
  const isEnclosed = ({ candidate }: SourceFile): boolean =>
    guards.of(parentOf(parentOf(candidate.file.real))).length > 0;
  const claims = claimsOf(scope, entries.values(), discovery.passedOver);
  return { source, scope, discovery, entries, guards, parts: partsOf(scope, entries, claims, isEnclosed) };
}
