// What `check` says of a whole library, beyond what reading it has found.

import type { Library } from "../../../framework/sources/library.js";
import type { ProblemId } from "../../formats/problem-ids.js";
import type { Problem } from "../../formats/report.js";
import { mayBePrompt } from "../../reader/folder/documents.js";
import { Folder, type FolderEntry } from "../../reader/folder/folder.js";
import { Ignored } from "../../reader/folder/ignored.js";
import { whyClosed } from "../../reader/folder/scope.js";
import { MANIFEST } from "../../reader/manifest/manifest.js";
import type { Snapshot } from "../../reader/snapshot.js";
import { isInside, resolveInside } from "../../trees/paths.js";

/** A warning, with the name of the source that it is about, if it is about one. */
export type Advice = Problem & { source?: string };

/** These say how MCP changes a prompt. A plugin reaches its host as it is written. */
const ABOUT_MCP: readonly ProblemId[] = ["name-clash", "host-variable", "unfilled-number", "skill-header"];
const NOT_FOR_PROMPTS = ["docs", "test", "tests", "_partials"];

export function withoutPluginAdvice(problems: Problem[], { sources }: Library): Problem[] {
  const prompts = sources.flatMap((source) => source.prompts);
  const inPlugins = new Set(prompts.flatMap(({ plugin, file }) => (plugin === undefined ? [] : file.path)));
  return problems.filter(({ id, file }) => !ABOUT_MCP.includes(id) || !inPlugins.has(file));
}

/** The folders that seem to hold prompts, and lie outside every source. */
export async function findUnserved({ origin: { tree, manifest } }: Snapshot): Promise<Advice[]> {
  const local = Object.values(manifest?.sources ?? {}).filter(({ git }) => git === undefined);
  // A link may serve a file from anywhere.
  if (!manifest?.sources || local.some(({ links }) => links)) return [];
  const served = local.map(({ path = "" }) => resolveInside("", path) as string);
  const folder = new Folder(tree, tree.root, () => false);
  const ignored = await Ignored.of(tree);

  const inside = (parent: FolderEntry): FolderEntry[] =>
    [...folder.list(parent).values()].filter(
      (entry) => !whyClosed(entry) && entry.via.length === 0 && !ignored.has(entry, folder.root),
    );
  const hasPrompts = (entry: FolderEntry): boolean => {
    if (entry.kind !== "folder") return mayBePrompt(entry);
    return !NOT_FOR_PROMPTS.includes(entry.name) && !folder.list(entry).has(MANIFEST) && inside(entry).some(hasPrompts);
  };
  const outermost = (entry: FolderEntry): FolderEntry[] => {
    if (entry.kind !== "folder" || served.includes(entry.path)) return [];
    const holdsSource = entry === folder.root || served.some((path) => isInside(path, entry.path));
    return holdsSource ? inside(entry).flatMap(outermost) : [entry].filter(hasPrompts);
  };
  return outermost(folder.root).map(({ path }) => ({
    id: "no-source",
    file: path,
    line: 1,
    severity: "warning",
    message: `no source has this folder, so it is not served; move it into one, add one to ${MANIFEST}, or add 'ignore: [no-source]' there`,
  }));
}
