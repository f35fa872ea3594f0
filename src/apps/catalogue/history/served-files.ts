import type { Rule } from "../../../framework/access/rule.js";
import { isSkill } from "../../../framework/sources/library.js";
import type { Release } from "../../../framework/sources/release.js";
import { joinPath, parentOf } from "../../../library/trees/paths.js";

export interface ServedFile {
  rule: Rule | undefined;
  bytes: Uint8Array;
}

/** The files of prompts and skills, by their paths in the library. */
export type ServedFiles = ReadonlyMap<string, ServedFile>;

/** `folder` goes in front of each path. */
export function servedFiles(release: Release, folder = ""): ServedFiles {
  const files = new Map<string, ServedFile>();
  for (const { prompt, rule } of release.entries("prompt")) {
    if (!prompt) continue;
    const path = joinPath(folder, prompt.file.path);
    files.set(path, { rule, bytes: prompt.file.bytes });
    // A skill inside another is in both bundles, and its own rule is the one that counts.
    for (const { path: inner, bytes } of prompt.bundle && isSkill(prompt.bundle) ? prompt.bundle.files : []) {
      if (!files.has(joinPath(parentOf(path), inner))) files.set(joinPath(parentOf(path), inner), { rule, bytes });
    }
  }
  return files;
}
