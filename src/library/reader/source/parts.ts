import { matchFile } from "../../formats/dialects/index.js";
import type { FolderEntry } from "../folder/folder.js";
import { seemsToAttach } from "../folder/loose-references.js";
import { contentOf } from "../folder/references.js";
import type { Scope } from "../folder/scope.js";
import type { Part } from "../memory.js";
import type { Claim } from "./claims.js";
import type { SourceFile } from "./entries.js";

export interface Parts {
  /** The real paths of the files that a prompt attaches, or would if it could be read. */
  attached: Set<string>;
  /** The files that restricted prompts have, or may be meant to have. */
  claims: ReadonlyMap<string, Claim>;
  /** For the memory: the parts that could come to look like prompts. Empty unless there is one. */
  remembered: Map<string, Part>;
}

/** Finds the files that are part of a prompt or skill. `isEnclosed` tells whether a skill lies in a restricted one. */
export function partsOf(
  scope: Scope,
  entries: ReadonlyMap<string, SourceFile>,
  claims: ReadonlyMap<string, Claim>,
  isEnclosed: (entry: SourceFile) => boolean,
): Parts {
  const parts: Parts = { attached: new Set(), claims, remembered: new Map() };
  const remember = (file: FolderEntry, role: string): void => {
    const own = entries.get(file.path);
    // With a header, a file that is attached is a prompt as well. So is a skill in a skill, unless it needs that one's rule.
    const isPrompt = own && (own.candidate.own ? !isEnclosed(own) : own.served?.draft.hasHeader);
    const bytes = scope.memory && !isPrompt && matchFile(file.name) ? contentOf(scope, file) : undefined;
    if (bytes) parts.remembered.set(scope.keyOf(file.real), { bytes, role });
  };

  for (const { candidate, compiled, served } of entries.values()) {
    const { file, own } = candidate;
    const claim = claims.get(file.real);
    if (claim && !claim.isGuess && claim.owner !== file.path) {
      parts.attached.add(file.real);
      remember(file, `attached by ${claim.owner}`);
    }
    for (const used of served?.used ?? []) {
      if (used.isAttached) parts.attached.add(used.file.real);
      remember(used.file, `${used.isAttached ? "attached" : "rendered"} by ${file.path}`);
    }
    for (const item of compiled.bytes && compiled.mayAttachMore
      ? seemsToAttach(scope, file, compiled.bytes).files
      : []) {
      parts.attached.add(item.real);
      remember(item, `attached by ${file.path}`);
    }
    if (!own || !scope.memory) continue;
    const role = `part of ${file.path}`;
    if (file.name !== "system.md") scope.memory.ownedFolders.set(scope.keyOf(own.folder.real), role);
    for (const [, item] of own.files) remember(item, role);
  }
  return parts;
}
