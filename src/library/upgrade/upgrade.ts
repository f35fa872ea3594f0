// Brings a library that was written for commit 13cf26f under today's rules of access, so that people go on seeing what they saw.

import { readFileSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { replaceFile } from "../../framework/storage/stored.js";
import { describeProblem, type Problem } from "../formats/report.js";
import { decode } from "../formats/text.js";
import { writeFlowYaml } from "../formats/yaml.js";
import type { MissingEntry } from "../reader/access/header-errors.js";
import { saysWhomItIsFor } from "../reader/access/omission.js";
import { Folder, realPathIn } from "../reader/folder/folder.js";
import { layoutOfSource } from "../reader/layouts/layout.js";
import { MANIFEST, parseManifest, type SourceSpec } from "../reader/manifest/manifest.js";
import { readTarget } from "../reader/read-target.js";
import type { Snapshot } from "../reader/snapshot.js";
import type { CompiledPromptFile } from "../reader/source/prompt-file.js";
import type { MirrorOptions } from "../trees/git/options.js";
import { joinPath, parentOf, pathFrom, resolveInside } from "../trees/paths.js";
import type { FileTree } from "../trees/tree.js";
import { listDifferences } from "./differences.js";
import { withKey } from "./edit-yaml.js";

export interface Upgrade {
  /** What has been added to the manifest, a line each. */
  added: string[];
  /** What people may now get otherwise than before. */
  differences: string[];
  errors: Problem[];
  hasManifest: boolean;
}

/** It stands for a library's own folder, once that must be named. */
export const OWN_FOLDER: SourceSpec = { path: ".", prefix: false };

export async function upgradeLibrary(folder: string, options: MirrorOptions): Promise<Upgrade> {
  const read = async (): Promise<Snapshot> => (await readTarget(folder, { ...options, thorough: true })).snapshot;
  const first = await read();
  const { manifest, failure, tree } = first.origin;
  const missingEntries = [...first.origin.missingEntries, ...findMisnamedSkills(first)];
  if (failure) throw new Error(describeProblem({ ...failure, file: join(folder, failure.file) }));

  const added: string[] = [];
  if (manifest || missingEntries.length > 0) {
    const path = join(folder, MANIFEST);
    const written = manifest ? readFileSync(path, "utf8") : "";
    let text = decode(Buffer.from(written));
    const add = (keys: string[], key: string, value: unknown): void => {
      text = withKey(text, keys, key, value);
      added.push(`${[...keys, key].join(".")}: ${writeFlowYaml(value)}`);
    };

    const ownName = /^\p{L}[\p{L}\p{N}_-]*$/u.exec(first.library.sources[0]?.name ?? "")?.[0] ?? "all";
    if (!manifest) text = `sources:\n  ${writeFlowYaml([ownName]).slice(1, -1)}:\n    path: .\n    prefix: false\n`;
    else if (!manifest.sources) add([], "sources", { [ownName]: OWN_FOLDER });
    for (const [name, spec] of Object.entries(manifest?.sources ?? { [ownName]: OWN_FOLDER })) {
      const keys = ["sources", name];
      if (!saysWhomItIsFor(spec) && spec.public === undefined) add(keys, "public", true);
      const include = findProjectFolders(tree, spec);
      if (include) add(keys, "include", include);
      const entries = missingEntries.filter(({ source }) => source === name || !manifest?.sources);
      if (spec.restrict) for (const { path, rule } of entries) add([...keys, "restrict"], path, rule);
      else if (entries.length > 0)
        add(keys, "restrict", Object.fromEntries(entries.map(({ path, rule }) => [path, rule])));
    }

    parseManifest(Buffer.from(text));
    const saved =
      (written.startsWith("\uFEFF") ? "\uFEFF" : "") +
      (written.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);
    if (!manifest) replaceFile(path, saved);
    else if (added.length > 0) replaceFile(realpathSync(path), saved, statSync(path).mode);
  }

  const snapshot = added.length > 0 ? await read() : first;
  const errors = snapshot.report.problems.filter(({ severity }) => severity === "error");
  return { added, differences: listDifferences(snapshot), errors, hasManifest: snapshot.origin.manifest !== undefined };
}

/** The rule of a lower-case `skill.md` in a subfolder used to cover that folder. */
function findMisnamedSkills({ library, origin }: Snapshot): Pick<MissingEntry, "source" | "path" | "rule">[] {
  return library.sources.flatMap(({ name, prompts }) => {
    const { git, path: written = "", restrict = {} } = origin.manifest?.sources?.[name] ?? {};
    const top = joinPath(git === undefined ? "" : `[${name}]`, resolveInside("", written) as string);
    return prompts.flatMap(({ file }) => {
      const { rule, skillFile } = (file as CompiledPromptFile).compiled;
      const path = pathFrom(top, parentOf(file.path));
      const isMisnamed = !skillFile && /\/skill\.md$/i.test(file.path) && path !== "";
      return rule && isMisnamed && !Object.hasOwn(restrict, path) ? { source: name, path, rule } : [];
    });
  });
}

/** A project's documents were not prompts. If its manifest now has it read whole, these are the folders to keep to. */
export function findProjectFolders(tree: FileTree, { path = "", git, include }: SourceSpec): string[] | undefined {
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
