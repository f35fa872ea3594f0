import { allOf, type Rule } from "../../../framework/access/rule.js";
import type { Entry } from "../../../framework/sources/entry.js";
import type { FilePrompt } from "../../../framework/sources/library.js";
import { Registry } from "../../../framework/sources/registry.js";
import type { Release } from "../../../framework/sources/release.js";
import type { Problem } from "../../formats/report.js";
import { keyOf } from "../../reader/library.js";
import type { Snapshot } from "../../reader/snapshot.js";
import type { Version } from "../../reader/source/entries.js";
import { isInside, pathFrom } from "../../trees/paths.js";
import type { FileTree } from "../../trees/tree.js";
import { type PlacedPrompt, promptsOf } from "./placed.js";

/** A prompt or skill that a library serves. */
export interface Served extends Entry<"prompt"> {
  readonly prompt: FilePrompt;
}

/** A file, whether or not it is served. */
interface Found {
  bytes?: Buffer;
  /** Set if it is in a prompt's place, and holds none, as an empty file does. */
  isSkipped?: boolean;
  /** Set if its rule could be read: to that rule, within its source's. */
  access?: { rule: Rule | undefined };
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
  readonly #placed: Map<FilePrompt, PlacedPrompt>;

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
    this.#placed = new Map(promptsOf(snapshot).map((placed) => [placed.prompt, placed]));
  }

  /** As it is listed for a caller who sees everything. */
  nameOf(served: Served): string {
    return this.registry.everything().nameOf("prompt", served) ?? served.names[0];
  }

  placed({ prompt }: Served): PlacedPrompt {
    return this.#placed.get(prompt) as PlacedPrompt;
  }

  versionOf(served: Served): Version {
    return this.placed(served).entry.served as Version;
  }

  /** What keeps the prompt in this file from being served, if anything does. */
  errorIn(path: string): Problem | undefined {
    return this.#errorsByFile.get(path);
  }

  find(path: string): Found {
    const { origin, cache } = this.snapshot;
    for (const source of origin.open.filter((open) => isInside(path, open.path))) {
      const entry = cache.sources.get(keyOf(source))?.entries.get(pathFrom(source.path, path));
      if (!entry) continue;
      const { bytes, reading } = entry.compiled;
      const access = reading.access && { rule: allOf([...source.rules, reading.access]) };
      return { bytes, isSkipped: reading.skipped !== undefined, access };
    }
    return { bytes: this.#read(path) };
  }

  #read(path: string): Buffer | undefined {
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
export function contentsOf(served: Served, side: Side): Uint8Array[] {
  const { bytes, used } = side.versionOf(served);
  return [bytes, ...[...used, ...(served.prompt.bundle?.files ?? [])].map((file) => file.bytes)];
}

export function distinctRules(served: readonly Served[]): (Rule | undefined)[] {
  return [...new Map(served.map(({ rule }) => [rule?.key, rule])).values()];
}
