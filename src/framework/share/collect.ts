// From what a caller sees to their share.

import type { Entry, Listed } from "../sources/entry.js";
import { type BundledFile, type FilePrompt, isSkill, kindOf, type Source } from "../sources/library.js";
import type { View } from "../sources/view.js";
import { ensured } from "../support/maps.js";
import type { Contents, Share, SharedFile, SharedItem, SharedSource } from "./share.js";

export interface CollectedShare {
  readonly share: Share;
  readonly contents: Contents;
}

/** `name` is the library's. With `reasonForAll`, no file is given out, and every item stays on MCP. */
export function collectShare(view: View, name: string, reasonForAll?: string): CollectedShare {
  const collector = new Collector(name, reasonForAll);
  for (const listed of view.list("prompt")) collector.addPrompt(listed);
  for (const listed of view.list("bundle")) collector.addSkill(listed);
  return { share: { name, sources: [...collector.sources.values()] }, contents: collector.contents };
}

type HeldFile = Pick<BundledFile, "path" | "digest" | "bytes"> & Partial<BundledFile>;

class Collector {
  /** Prompts in code have no source. */
  readonly sources = new Map<Source | undefined, SharedSource>();
  readonly contents = new Map<string, Uint8Array>();
  readonly #name: string;
  readonly #reasonForAll: string | undefined;

  constructor(name: string, reasonForAll: string | undefined) {
    this.#name = name;
    this.#reasonForAll = reasonForAll;
  }

  addPrompt({ name, entry }: Listed<"prompt">): void {
    const { prompt } = entry;
    if (!prompt) {
      this.#add(entry, { id: name, kind: "prompt", name, dialect: "code", files: [], reason: "it is defined in code" });
    } else if (kindOf(prompt) === "prompt") {
      const { file } = prompt;
      const reason = needsFiles(prompt) ? NEEDS_FILES : this.#reasonForAll;
      const files = reason ? [] : [this.#offer(file)];
      this.#add(entry, { id: file.path, kind: "prompt", name, dialect: file.dialect, files, reason });
    }
  }

  addSkill({ name, entry }: Listed<"bundle">): void {
    if (!isSkill(entry.item)) return;
    const file = entry.published?.source.prompts.find(({ bundle }) => bundle === entry.item)?.file;
    const reason = file?.usesOtherFiles ? NEEDS_FILES : this.#reasonForAll;
    const files = reason ? [] : entry.item.files.map((each) => this.#offer(each));
    const original = file && files[0] && files[0].digest !== file.digest ? this.#offer(file) : undefined;
    this.#add(entry, { id: file?.path ?? name, kind: "skill", name, dialect: "skill", files, original, reason });
  }

  #add({ published, rule }: Entry, item: SharedItem): void {
    const source = published?.source;
    const shared = ensured(this.sources, source, () => ({
      name: source?.name ?? this.#name,
      prefix: source?.prefix,
      allow: [...(source?.allow ?? [])],
      isOptional: source?.isOptional || undefined,
      plugins: [],
      items: [],
    }));
    shared.items.push({ ...item, isRestricted: rule ? true : undefined });
  }

  #offer({ path, digest, bytes, isExecutable }: HeldFile): SharedFile {
    this.contents.set(digest, bytes);
    return { path, digest, size: bytes.length, executable: isExecutable || undefined };
  }
}

const NEEDS_FILES = "it needs other files of the library";

/** A SKILL.md that has no bundle is of a skill too large to have one. */
function needsFiles({ file, bundle }: FilePrompt): boolean {
  return file.usesOtherFiles || bundle !== undefined || /(?:^|\/)SKILL\.md$/.test(file.path);
}
