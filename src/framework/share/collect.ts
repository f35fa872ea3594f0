// From what a caller sees to their share.

import { allOf } from "../access/rule.js";
import type { ComponentKind, Entry } from "../sources/entry.js";
import { type BundledFile, type FilePrompt, isSkill, type Plugin } from "../sources/library.js";
import type { Seen, SeenSource, View } from "../sources/view.js";
import { addTo } from "../support/maps.js";
import { memoized } from "../support/memoized.js";
import type { Contents, Share, SharedFile, SharedItem, SharedPlugin, SharedSource } from "./share.js";

export interface CollectedShare {
  readonly share: Share;
  readonly contents: Contents;
}

type HeldFile = Pick<BundledFile, "path" | "digest" | "bytes"> & Partial<BundledFile>;

const decoder = new TextDecoder();
const reachesOut = memoized((bytes: Uint8Array) => /\.\.\/|PLUGIN_ROOT|\$\{extensionPath/.test(decoder.decode(bytes)));

/** `name` is the library's. With `reasonForAll`, no file is given out, and every item stays on MCP. */
export function collectShare(view: View, name: string, reasonForAll?: string): CollectedShare {
  const collector = new Collector(view, reasonForAll);
  const sources = view.sources().map((source) => collector.source(source));
  const served = view.list("prompt").filter(({ entry }) => !entry.prompt);
  if (served.length > 0) sources.push({ name, allow: [], plugins: [], items: served.map(servedItem) });
  const reportsUsage = view.releases.some((release) => release.reportsUsage) || undefined;
  return { share: { name, reportsUsage, sources }, contents: collector.contents };
}

function servedItem({ name, entry }: { name: string; entry: Entry }): SharedItem {
  const reason = entry.published ? "it comes from another server" : "it is defined in code";
  return { id: name, kind: "prompt", name, dialect: "code", files: [], reason };
}

class Collector {
  readonly contents = new Map<string, Uint8Array>();
  readonly #view: View;
  readonly #reasonForAll: string | undefined;
  /** By the name that each stands for. */
  readonly #aliases = new Map<string, string[]>();

  constructor(view: View, reasonForAll: string | undefined) {
    this.#view = view;
    this.#reasonForAll = reasonForAll;
    for (const alias of view.releases.flatMap((release) => release.aliases())) {
      const entry = view.find("prompt", alias);
      const name = entry && view.nameOf("prompt", entry);
      if (name !== undefined && !entry?.names.includes(alias)) addTo(this.#aliases, name, alias);
    }
  }

  source({ source, prompts, components, plugins }: SeenSource): SharedSource {
    const items = [...prompts.map((each) => this.#prompt(each)), ...components.map((each) => this.#component(each))];
    return {
      name: source.name,
      prefix: source.prefix,
      allow: [...(source.allow ?? [])],
      isOptional: source.isOptional || undefined,
      plugins: this.#reasonForAll ? [] : plugins.map((plugin) => this.#plugin(plugin, source)),
      items: items.flatMap((item) => item ?? []),
    };
  }

  #plugin({ name, path, hosts, entry, rules = [], files }: Plugin, source: SeenSource["source"]): SharedPlugin {
    const isRestricted = allOf([...(source.rules ?? []), ...rules]) && true;
    return { name, path, hosts: [...hosts], entry, files: files.map((file) => this.#offer(file)), isRestricted };
  }

  #prompt(seen: Seen<"prompt">): SharedItem | undefined {
    const { entry } = seen;
    const { file, bundle, plugin } = entry.prompt as FilePrompt;
    const skill = bundle && isSkill(bundle) ? bundle : undefined;
    const listed = skill ? this.#view.bundleOf(entry)?.name : seen.name;
    const name = listed ?? nameInPlugin(entry, plugin);
    if (name === undefined) return undefined;

    const isTooLarge = !skill && /(?:^|\/)SKILL\.md$/.test(file.path);
    const { isForUsers, isForModels, listing } = entry.item;
    const item: SharedItem = {
      id: file.path,
      kind: skill ? "skill" : "prompt",
      name,
      aliases: this.#aliases.get(seen.name ?? ""),
      nestedName: skill ? undefined : nestedName(file.path, entry.names),
      dialect: file.dialect,
      description: skill?.frontmatter.description ?? listing.description,
      plugin,
      files: [],
      onlyFor: isForModels ? (isForUsers ? undefined : "model") : "people",
      isRestricted: entry.rule && true,
      reason: this.#reasonForAll ?? (isTooLarge ? "it has more than 512 files or 16 MiB" : undefined),
    };
    if (item.reason) return item;

    const { used = [] } = file;
    const files = skill ? skill.files : [file, ...(bundle?.files ?? [])];
    return {
      ...item,
      files: files.map((each) => this.#offer(each)),
      original: skill && skill.files[0].bytes !== file.bytes ? this.#offer(file) : undefined,
      used: used.length > 0 ? used.map((each) => this.#offer(each)) : undefined,
      reachesOut: [file, ...used].some(({ bytes }) => reachesOut(bytes)) || undefined,
    };
  }

  #component({ entry, name: listed }: Seen<ComponentKind>): SharedItem | undefined {
    const { kind, host, file, files = [], description, settings, plugin } = entry.item;
    const name = listed ?? nameInPlugin(entry, plugin);
    if (name === undefined) return undefined;
    const item = { id: file.path, kind, name, dialect: host, plugin, isRestricted: entry.rule && (true as const) };
    if (this.#reasonForAll) return { ...item, files: [], reason: this.#reasonForAll };
    return {
      ...item,
      description,
      settings,
      files: [file, ...files].map((each) => this.#offer(each)),
      reachesOut: reachesOut(file.bytes) || undefined,
    };
  }

  #offer({ path, digest, bytes, isExecutable, rules }: HeldFile): SharedFile {
    this.contents.set(digest, bytes);
    const isRestricted = rules && allOf(rules) && true;
    return { path, digest, size: bytes.length, executable: isExecutable || undefined, isRestricted };
  }
}

/** An item whose name another source has taken is not delivered, unless its plugin needs it. */
function nameInPlugin({ names }: Entry, plugin: string | undefined): string | undefined {
  return plugin === undefined ? undefined : `${plugin}.${names[0]}`;
}

/** `db/seed` for `commands/db/seed.md`. Its names show that `commands` is inside its source. */
function nestedName(path: string, names: readonly string[]): string | undefined {
  const nested = /(?:^|\/)(commands?\/.+\/[^/]+)\.(?:md|toml)$/.exec(path)?.[1];
  const isInSource = nested && names.some((name) => name.endsWith(nested.replaceAll("/", ".")));
  return isInSource ? nested.slice(nested.indexOf("/") + 1) : undefined;
}
