import { allOf, type Rule } from "../../../framework/access/rule.js";
import type { Entry } from "../../../framework/sources/entry.js";
import { type FilePrompt, otherFiles } from "../../../framework/sources/library.js";
import { Registry } from "../../../framework/sources/registry.js";
import type { Release } from "../../../framework/sources/release.js";
import type { Problem } from "../../formats/report.js";
import type { Snapshot } from "../../reader/snapshot.js";
import type { HeldFile } from "../../reader/source/files.js";
import type { CompiledPromptFile } from "../../reader/source/prompt-file.js";
import type { FileTree } from "../../trees/tree.js";

/** A prompt or skill that a library serves. */
export interface Served extends Entry<"prompt"> {
  readonly prompt: FilePrompt & { readonly file: CompiledPromptFile };
}

/** The library on one side of a comparison. */
export class Side {
  readonly registry = new Registry();
  readonly release: Release;
  readonly served: readonly Served[];
  /** Every name that a prompt claims, and the manifest's aliases. */
  readonly names: ReadonlySet<string>;
  readonly errors: Problem[];
  readonly #errorsByFile: Map<string, Problem>;

  constructor(
    readonly tree: FileTree,
    readonly snapshot: Snapshot,
  ) {
    const { library, findings } = snapshot;
    this.registry.publish(this, library);
    this.release = this.registry.everything().releases[0] as Release;
    this.served = this.release.entries("prompt") as readonly Served[];
    this.names = new Set(this.release.promptNames());
    this.errors = findings.problems.filter(({ severity }) => severity === "error");
    this.#errorsByFile = new Map(this.errors.map((error) => [error.usedBy ?? error.file, error]));
  }

  /** As it is listed for a caller who sees everything. */
  nameOf(served: Served): string {
    return this.registry.everything().nameOf("prompt", served) ?? served.names[0];
  }

  /** What keeps the prompt in this file from being served, if anything does. */
  errorIn(path: string): Problem | undefined {
    return this.#errorsByFile.get(path);
  }

  /** Whether or not it is served. */
  read(path: string): Buffer | undefined {
    try {
      return this.tree.read(`${this.tree.root}/${path}`);
    } catch {
      return undefined;
    }
  }
}

export function pathOf({ prompt }: Served): string {
  return prompt.file.path;
}

/** The content of its file, of those that it renders or attaches, and of those that go with it. */
export function contentsOf({ prompt: { file, bundle } }: Served): Uint8Array[] {
  return [file, ...file.used, ...(bundle?.files ?? [])].map(({ bytes }) => bytes);
}

export function distinctRules(served: readonly { rule: Rule | undefined }[]): (Rule | undefined)[] {
  return [...new Map(served.map(({ rule }) => [rule?.key, rule])).values()];
}

export interface GivenFile {
  /** In the library. */
  path: string;
  bytes: Uint8Array;
  rule: Rule | undefined;
  isPartial?: boolean;
}

/** A prompt's own file first, and then each that it renders, attaches or brings along. */
export function givenFiles({ prompt: { file, bundle }, rule }: Served): GivenFile[] {
  const bundled = (bundle ? otherFiles(bundle) : []) as HeldFile[];
  return [
    { path: file.path, bytes: file.bytes, rule },
    ...file.used.map(({ path, bytes, isAttached }) => ({ path, bytes, rule, isPartial: !isAttached })),
    ...bundled.map(({ origin, bytes, rules = [] }) => ({ path: origin, bytes, rule: allOf(rules, rule) })),
  ];
}
