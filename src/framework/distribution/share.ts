import type { SharedFile, SharedItem } from "../share/share.js";
import { type Listed, wholeEntry } from "../sources/entry.js";
import { type BundledFile, type FilePrompt, isSkill, kindOf, type PromptFile } from "../sources/library.js";
import { sha256 } from "../support/hashes.js";

/** All that one caller may have as files. */
export interface Share {
  readonly items: SharedItem[];
  /** Equal for equal items, on any replica. */
  readonly tag: Promise<string>;
  readonly bytesByDigest: ReadonlyMap<string, Uint8Array>;
}

const NEEDS_FILES = "it needs other files of the library";

/** With `reasonForAll`, every item stays on MCP. */
export function shareOf(
  prompts: readonly Listed<"prompt">[],
  bundles: readonly Listed<"bundle">[],
  reasonForAll?: string,
): Share {
  const items: SharedItem[] = [];
  const bytesByDigest = new Map<string, Uint8Array>();
  const offer = (file: PromptFile | BundledFile): SharedFile => {
    const { path, digest, bytes } = file;
    bytesByDigest.set(digest, bytes);
    return {
      path,
      digest,
      size: bytes.length,
      ...("isExecutable" in file && file.isExecutable && { executable: true }),
    };
  };

  for (const { name, entry } of prompts) {
    const { prompt } = entry;
    if (!prompt)
      items.push({ id: name, kind: "prompt", name, dialect: "code", files: [], reason: "it is defined in code" });
    else if (kindOf(prompt) === "prompt") {
      const { file } = prompt;
      const reason = needsFiles(prompt) ? NEEDS_FILES : reasonForAll;
      items.push({
        id: file.path,
        kind: "prompt",
        name,
        dialect: file.dialect,
        files: reason ? [] : [offer(file)],
        reason,
      });
    }
  }

  const sources = new Set(bundles.flatMap(({ entry }) => entry.published?.source ?? []));
  const filesOfBundles = new Map(
    [...sources].flatMap(({ prompts }) => prompts.map(({ bundle, file }) => [bundle, file])),
  );
  for (const { name, entry } of bundles) {
    if (!isSkill(entry.item)) continue;
    const file = filesOfBundles.get(wholeEntry(entry).item);
    const reason = file?.usesOtherFiles ? NEEDS_FILES : reasonForAll;
    const files = reason ? [] : entry.item.files.map(offer);
    const original = file && files[0] && files[0].digest !== file.digest ? offer(file) : undefined;
    items.push({ id: file?.path ?? name, kind: "skill", name, dialect: "skill", files, original, reason });
  }
  return { items, tag: sha256(JSON.stringify(items)), bytesByDigest };
}

/** A SKILL.md that has no bundle is of a skill too large to have one. */
function needsFiles({ file, bundle }: FilePrompt): boolean {
  return file.usesOtherFiles || bundle !== undefined || /(?:^|\/)SKILL\.md$/.test(file.path);
}
