// A library as a comparison sees it: one list of items, each with its files.

import { allOf, type Rule } from "../../../framework/access/rule.js";
import { COMPONENT_KINDS, type ComponentKind, type Entry } from "../../../framework/sources/entry.js";
import { type BundledFile, kindOf, otherFiles, type Plugin, type Source } from "../../../framework/sources/library.js";
import { Registry } from "../../../framework/sources/registry.js";
import type { Release } from "../../../framework/sources/release.js";
import { isError, type Problem } from "../../formats/report.js";
import { PLUGIN_MANIFEST } from "../../formats/runnable.js";
import type { ItemKind } from "../../reader/kinds.js";
import type { Manifest } from "../../reader/manifest/manifest.js";
import type { Snapshot } from "../../reader/snapshot.js";
import type { HeldFile } from "../../reader/source/files.js";
import type { CompiledPromptFile } from "../../reader/source/prompt-file.js";
import { isInside, parentOf } from "../../trees/paths.js";

/** The kinds that have names of their own. A skill has a prompt's. */
type NamedKind = "prompt" | ComponentKind;

export interface DiffItem {
  /** A plugin has those of its files that are no other item's. */
  kind: ItemKind | "plugin";
  /** As it is listed for a caller who sees everything. */
  name: string;
  /** Of its own file, or of a plugin's folder. */
  path: string;
  source: Source;
  rule: Rule | undefined;
  files: DiffFile[];
  entry?: Entry<NamedKind>;
  /** Set for a prompt or a skill. */
  prompt?: CompiledPromptFile;
  /** What is written of it in JSON: the hooks, the MCP servers, or a marketplace's entry for a plugin. */
  settings?: object;
}

export interface DiffFile {
  role: "own" | "partial" | "attached" | "bundled";
  /** As its item calls it. */
  name: string;
  /** In the library. */
  path: string;
  bytes: Uint8Array;
  /** Its item's, and any of its own. */
  rule: Rule | undefined;
  isExecutable?: boolean;
}

/** The library on one side of a comparison. */
export class Side {
  readonly registry = new Registry();
  readonly release: Release;
  readonly items: readonly DiffItem[];
  readonly errors: Problem[];
  readonly #errorsByFile: Map<string, Problem>;
  readonly #itemsByEntry: Map<Entry | undefined, DiffItem>;

  constructor(
    readonly snapshot: Snapshot,
    /** As it is written, whatever was read in its place. */
    readonly manifest: Manifest | undefined,
    readonly allowsAll = false,
  ) {
    this.registry.publish(this, snapshot.library);
    this.release = this.registry.everything().releases[0] as Release;
    const items = [
      ...this.release.entries("prompt").map((entry) => this.#promptItem(entry)),
      ...COMPONENT_KINDS.flatMap((kind) => this.release.entries(kind).map((entry) => this.#componentItem(entry))),
    ];
    const plugins = [...this.release.sources].flatMap(([{ source }, guarded]) =>
      guarded.map(({ item, rule }) => pluginItem(item, source, rule)),
    );
    this.items = withEachFileOnce(items, plugins);
    this.#itemsByEntry = new Map(this.items.map((item) => [item.entry, item]));
    this.errors = snapshot.findings.problems.filter(isError);
    this.#errorsByFile = new Map(this.errors.map((error) => [error.usedBy ?? error.file, error]));
  }

  /** A view's entry may be a copy that lacks some files. */
  itemFor(entry: Entry): DiffItem {
    return this.#itemsByEntry.get(entry.whole ?? entry) as DiffItem;
  }

  allowedIn({ allow = [] }: Source): NonNullable<Source["allow"]> {
    return this.allowsAll ? ["hooks", "mcp"] : allow;
  }

  /** What keeps the item in this file from being served, if anything does. */
  errorIn(path: string): Problem | undefined {
    return this.#errorsByFile.get(path);
  }

  #promptItem(entry: Entry<"prompt">): DiffItem {
    const { file, bundle } = entry.prompt as NonNullable<Entry["prompt"]>;
    const item = this.#item("prompt", entry, file);
    for (const { path, reference, bytes, isAttached } of (file as CompiledPromptFile).used) {
      item.files.push({ role: isAttached ? "attached" : "partial", name: reference, path, bytes, rule: item.rule });
    }
    item.files.push(...bundled(bundle ? otherFiles(bundle) : [], item.rule));
    return { ...item, kind: kindOf(entry.prompt), prompt: file as CompiledPromptFile };
  }

  #componentItem(entry: Entry<ComponentKind>): DiffItem {
    const { kind, file, files = [], settings } = entry.item;
    const item = this.#item(kind, entry, file);
    item.files.push(...bundled(files, item.rule).filter(({ path }) => path !== item.path));
    if (kind === "hooks") item.settings = { hooks: settings };
    if (kind === "mcp") item.settings = { mcpServers: settings };
    return item;
  }

  #item(kind: NamedKind, entry: Entry<NamedKind>, { path, bytes }: { path: string; bytes: Uint8Array }): DiffItem {
    const { rule, names, published } = entry;
    const name = this.registry.everything().nameOf(kind, entry) ?? names[0];
    const own: DiffFile = { role: "own", name: path, path, bytes, rule };
    return { kind, name, path, source: published?.source as Source, rule, files: [own], entry };
  }
}

function pluginItem({ name, path, files, entry = {} }: Plugin, source: Source, rule: Rule | undefined): DiffItem {
  return { kind: "plugin", name, path: path || ".", source, rule, files: bundled(files, rule), settings: entry };
}

function bundled(files: readonly BundledFile[], outer: Rule | undefined): DiffFile[] {
  return (files as HeldFile[]).map(({ path, origin, bytes, rules = [], isExecutable }) => ({
    role: "bundled",
    name: path,
    path: origin,
    bytes,
    rule: allOf(rules, outer),
    isExecutable,
  }));
}

/** A plugin holds its items' files too, and they hold each of its files that they name. */
function withEachFileOnce(items: DiffItem[], plugins: DiffItem[]): DiffItem[] {
  const isAtHome = (item: DiffItem, { role, path }: DiffFile): boolean =>
    role !== "bundled" || (item.kind === "skill" && isInside(path, parentOf(item.path)));
  const homes = items.flatMap((item) => item.files.filter((file) => isAtHome(item, file)));
  // What a prompt attaches may be a script that the plugin runs.
  const ofItems = new Set(homes.flatMap(({ role, path }) => (role === "attached" ? [] : path)));
  for (const plugin of plugins) {
    // Hooks may stand in a manifest, which has more than them.
    plugin.files = plugin.files.filter(({ name, path }) => !ofItems.has(path) || PLUGIN_MANIFEST.test(name));
  }
  const ofPlugins = new Set(plugins.flatMap(({ files }) => files).map(({ path }) => path));
  for (const item of items) item.files = item.files.filter((file) => isAtHome(item, file) || !ofPlugins.has(file.path));
  return [...items, ...plugins];
}

export function namedKind({ kind }: DiffItem): NamedKind | "plugin" {
  return kind === "skill" ? "prompt" : kind;
}
