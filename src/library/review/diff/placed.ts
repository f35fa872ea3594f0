import type { AccessRules } from "../../../framework/access/rule.js";
import { normalName } from "../../../framework/sources/entry.js";
import { type FilePrompt, otherFiles, type Source } from "../../../framework/sources/library.js";
import { memoized } from "../../../framework/support/memoized.js";
import { digestOf } from "../../formats/digest.js";
import { isRestricted } from "../../formats/header/access.js";
import { splitMarkdown } from "../../formats/header/split.js";
import { decode } from "../../formats/text.js";
import type { FolderEntry } from "../../reader/folder/folder.js";
import type { Used } from "../../reader/folder/references.js";
import { keyOf } from "../../reader/library.js";
import type { OpenSource } from "../../reader/manifest/open-source.js";
import type { Snapshot } from "../../reader/snapshot.js";
import type { SourcedFile } from "../../reader/source/bundle.js";
import type { SourceFile } from "../../reader/source/entries.js";

/** The rules over something in a release. There are none if it is open. */
export interface Guard {
  /** For people: a file's path, or a source's name. */
  readonly subject: string;
  readonly rules: readonly AccessRules[];
}

export interface GivenFile {
  readonly file: FolderEntry;
  readonly bytes: Uint8Array;
}

/** A prompt in its release. */
export class PlacedPrompt implements Guard {
  readonly rules: readonly AccessRules[];

  constructor(
    readonly prompt: FilePrompt,
    readonly source: Source,
    readonly open: OpenSource,
    readonly entry: SourceFile,
  ) {
    const own = entry.served?.draft.access ?? {};
    this.rules = [...(source.rules ?? []), ...(prompt.rules ?? []), own].filter(isRestricted);
  }

  get subject(): string {
    return this.prompt.file.path;
  }

  /** Its repository and its path there, whichever source it is served by. */
  get place(): string {
    return this.placeOf(this.entry.candidate.file.real);
  }

  get shortName(): string {
    return normalName(this.prompt.names[0]);
  }

  get fullNames(): string[] {
    const { names, aliases = [] } = this.prompt;
    return [...names, ...aliases].map((name) =>
      normalName(this.source.prefix ? `${this.source.prefix}.${name}` : name),
    );
  }

  get text(): string {
    return textOf(this.prompt.file.bytes);
  }

  /** Its own text, and that of each file that it renders, attaches or has beside it. */
  get texts(): string[] {
    const files = [this.prompt.file, ...this.used, ...(this.prompt.bundle?.files ?? [])];
    return files.map(({ bytes }) => textOf(bytes)).filter(Boolean);
  }

  /** The files that go with it. */
  get bundled(): readonly SourcedFile[] {
    return this.prompt.bundle ? (otherFiles(this.prompt.bundle) as SourcedFile[]) : [];
  }

  /** The files that it renders or attaches. */
  get used(): readonly Used[] {
    return this.entry.served?.used ?? [];
  }

  get given(): GivenFile[] {
    return [...this.used, ...this.bundled];
  }

  /** The places of the other files that it uses or has in its folder. */
  get parts(): string[] {
    const used = this.used.map(({ file }) => file);
    const beside = this.entry.candidate.own?.files.map(([, file]) => file) ?? [];
    return [...used, ...beside].map(({ real }) => this.placeOf(real));
  }

  placeOf(real: string): string {
    return this.open.tree.location + real;
  }
}

export function promptsOf({ library, origin, cache }: Snapshot): PlacedPrompt[] {
  return origin.open.flatMap((open, index) => {
    const { entries, prompts = [] } = cache.sources.get(keyOf(open)) ?? {};
    const source = library.sources[index] as Source;
    return [...prompts].map(
      ([path, prompt]) => new PlacedPrompt(prompt, source, open, entries?.get(path) as SourceFile),
    );
  });
}

/** A digest that leaves out the header, where the rule is. It is empty for an empty file. */
export const textOf: (bytes: Uint8Array) => string = memoized((bytes: Uint8Array): string => {
  const body = bodyIn(bytes);
  return body.length > 0 ? digestOf(body) : "";
});

export function bodyIn(bytes: Uint8Array): Uint8Array {
  try {
    return Buffer.from(splitMarkdown(decode(bytes)).body);
  } catch {
    return bytes;
  }
}
