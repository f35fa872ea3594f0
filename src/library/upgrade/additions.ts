// What a source that was written for Cuecard 0.1 needs in the manifest, so that people go on seeing what they saw.

import type { MissingEntry } from "../reader/access/header-errors.js";
import { saysWhomItIsFor } from "../reader/access/omission.js";
import { Folder, realPathIn } from "../reader/folder/folder.js";
import { layoutOfSource } from "../reader/layouts/layout.js";
import type { SourceSpec } from "../reader/manifest/manifest.js";
import type { Snapshot } from "../reader/snapshot.js";
import type { CompiledPromptFile } from "../reader/source/prompt-file.js";
import { joinPath, parentOf, pathFrom, resolveInside } from "../trees/paths.js";
import type { FileTree } from "../trees/tree.js";

export type RestrictEntry = Pick<MissingEntry, "source" | "path" | "rule">;

type Additions = Pick<SourceSpec, "public" | "include" | "restrict">;

/** The source that stands for a library's own folder, once that must be named. */
export const OWN_FOLDER: SourceSpec = { path: ".", prefix: false };

/** `entries` are those that this source lacks. */
export function findAdditions(tree: FileTree, spec: SourceSpec, entries: readonly RestrictEntry[]): Additions {
  const additions: Additions = {};
  if (!saysWhomItIsFor(spec) && spec.public === undefined) additions.public = true;
  const include = findProjectFolders(tree, spec);
  if (include) additions.include = include;
  if (entries.length > 0) additions.restrict = Object.fromEntries(entries.map(({ path, rule }) => [path, rule]));
  return additions;
}

/** The rule of a lower-case `skill.md` in a subfolder used to cover that folder. */
export function findMisnamedSkills({ library, origin }: Snapshot): RestrictEntry[] {
  return library.sources.flatMap(({ name, prompts }) => {
    const spec = origin.manifest?.sources?.[name] ?? {};
    const top = sourceFolder(name, spec);
    return prompts.flatMap(({ file }) => {
      const { rule, skillFile } = (file as CompiledPromptFile).compiled;
      const path = pathFrom(top, parentOf(file.path));
      const isMisnamed = !skillFile && /\/skill\.md$/i.test(file.path) && path !== "";
      return rule && isMisnamed && !Object.hasOwn(spec.restrict ?? {}, path) ? { source: name, path, rule } : [];
    });
  });
}

/** As the library's paths have it: `team/prompts`, or `[kit]/prompts` for a git source. */
export function sourceFolder(name: string, { git, path = "" }: SourceSpec): string {
  return joinPath(git === undefined ? "" : `[${name}]`, resolveInside("", path) ?? "");
}

/** A project's documents were not prompts. If its manifest now has it read whole, these are the folders to keep to. */
function findProjectFolders(tree: FileTree, { path = "", git, include }: SourceSpec): string[] | undefined {
  if (git !== undefined || include) return undefined;
  const inside = resolveInside("", path) as string;
  const folder = new Folder(tree, realPathIn(tree, tree.root, inside), () => true);
  const location = joinPath(tree.location, inside);
  try {
    const before = layoutOfSource(folder, location, "unknown", []);
    const now = layoutOfSource(folder, location, inside === "" ? "has manifest" : "named", []);
    if (before.kind !== "project" || now.kind !== "whole") return undefined;
    return before.folders.map((each) => each.path).filter((each) => folder.find(each));
  } catch {
    // The source has an error of its own.
    return undefined;
  }
}
