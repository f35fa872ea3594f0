// Plugins, extensions and marketplaces. Their manifests say which files a host reads; the rest are no items.

import { isObject } from "../../../framework/protocol/guards.js";
import type { JsonObject } from "../../../framework/protocol/types.js";
import { messageOf } from "../../../framework/support/errors.js";
import { parseJsonObject } from "../../formats/components.js";
import { FileError, type Problem } from "../../formats/report.js";
import { decode } from "../../formats/text.js";
import { writeYaml } from "../../formats/yaml.js";
import { joinPath, nameOf, resolveInside } from "../../trees/paths.js";
import type { Folder, FolderEntry } from "../folder/folder.js";
import { FILE_KINDS, ITEM_KINDS, type ItemKind, isSettingsKind } from "../kinds.js";
import type { ItemFolder, PluginFolder } from "./item-folder.js";

interface PluginFormat {
  manifest: string;
  host: string;
  /** The extension of the files in `commands`, if the host reads that folder. */
  commands?: string;
}

/** A plugin's manifest, or its entry in a marketplace, and the file that has it. */
interface Declaration {
  file: string;
  fields: JsonObject;
}

export interface FoundPlugins {
  plugins: PluginFolder[];
  folders: ItemFolder[];
}

const CLAUDE: PluginFormat = { manifest: ".claude-plugin/plugin.json", host: "claude", commands: ".md" };
const FORMATS: PluginFormat[] = [
  CLAUDE,
  { manifest: ".cursor-plugin/plugin.json", host: "cursor", commands: ".md" },
  { manifest: ".codex-plugin/plugin.json", host: "codex" },
  { manifest: ".github/plugin/plugin.json", host: "copilot" },
  // Agent Plugins
  { manifest: "plugin.json", host: "copilot" },
  { manifest: "gemini-extension.json", host: "gemini", commands: ".toml" },
];
const MARKETPLACES = [
  ".claude-plugin/marketplace.json",
  ".cursor-plugin/marketplace.json",
  ".github/plugin/marketplace.json",
  ".agents/plugins/marketplace.json",
];

/** The hidden files that hosts read in a plugin. */
export const PLUGIN_SETTINGS: string[] = [
  ...FORMATS.map(({ manifest }) => manifest),
  ".mcp.json",
  ".lsp.json",
  ".app.json",
];

/** What the plugin or marketplace at `top` offers. Nothing, if it is neither. */
export function readPlugins(folder: Folder, top: FolderEntry, problems: Problem[]): FoundPlugins | undefined {
  const reader = new PluginReader(folder, problems);
  const marketplaces = MARKETPLACES.map((name) => joinPath(top.path, name)).filter((path) => folder.reach(path));
  for (const path of marketplaces) reader.addMarketplace(top.path, path);
  // Claude Code's plugins need no manifest.
  const isBare = marketplaces.length === 0 && folder.list(top).has(".claude-plugin");
  const isPlugin = isBare || reader.formatsAt(top.path).length > 0;
  if (isPlugin && !reader.found.plugins.some(({ path }) => path === top.path)) reader.addPlugin(top.path);
  return isPlugin || marketplaces.length > 0 ? reader.found : undefined;
}

class PluginReader {
  readonly found: FoundPlugins = { plugins: [], folders: [] };
  readonly #folder: Folder;
  readonly #problems: Problem[];

  constructor(folder: Folder, problems: Problem[]) {
    this.#folder = folder;
    this.#problems = problems;
  }

  formatsAt(path: string): PluginFormat[] {
    return FORMATS.filter(({ manifest }) => this.#folder.find(joinPath(path, manifest)));
  }

  /** Only the plugins in the marketplace's own folder. Those in other repositories are sources to be named. */
  addMarketplace(top: string, file: string): void {
    const { plugins, metadata } = this.#read(file) ?? {};
    const bareNamesIn = isObject(metadata) && typeof metadata.pluginRoot === "string" ? metadata.pluginRoot : ".";
    for (const fields of (Array.isArray(plugins) ? plugins : []).filter(isObject)) {
      const source = localSource(fields.source);
      if (source === undefined) continue;
      const path = resolveInside(top, /^\.|\//.test(source) ? source : `${bareNamesIn}/${source}`);
      if (path !== undefined) this.addPlugin(path, { file, fields }, path === top);
    }
  }

  /** Plugins that share a marketplace's top each name their own skills. */
  addPlugin(path: string, entry?: Declaration, sharesTop = false): void {
    const present = this.formatsAt(path);
    const manifests = present.flatMap((format) => {
      const file = joinPath(path, format.manifest);
      const fields = this.#read(file);
      return fields ? { format, file, fields } : [];
    });
    if (present.length === 0) manifests.push({ format: CLAUDE, file: "", fields: {} });
    const written = [entry, ...manifests]
      .map((each) => each?.fields.name)
      .find((each) => typeof each === "string" && each);
    const name = String(written ?? nameOf(this.#folder.find(path)?.real ?? path));
    // A repository may have a marketplace for each host, and all list the same plugin.
    const isKnown = this.found.plugins.some((other) => other.path === path && other.name === name);
    if (manifests.length === 0 || isKnown) return;

    const hosts = [...new Set(manifests.map(({ format }) => format.host))];
    const plugin: PluginFolder = { name, path, hosts, entry: entry?.fields };
    this.found.plugins.push(plugin);
    for (const manifest of manifests) {
      for (const kind of ITEM_KINDS) {
        const hasOwnSkills = kind === "skill" && sharesTop && entry?.fields.skills !== undefined;
        const usual = hasOwnSkills ? [] : this.#usualPaths(kind, plugin, manifest.format, manifest.fields);
        const paths = [
          ...usual.map((inner) => ({ path: joinPath(path, inner) })),
          ...namedIn(manifest, kind, path),
          ...(entry ? namedIn(entry, kind, path) : []),
        ];
        this.#addFolders(paths, kind, plugin, manifest.format);
      }
    }
  }

  #addFolders(
    paths: NamedPath[],
    holds: ItemKind,
    plugin: PluginFolder,
    { host, commands = ".md" }: PluginFormat,
  ): void {
    const extension = holds === "prompt" ? commands : undefined;
    for (const path of paths) this.found.folders.push({ ...path, holds, host, plugin, extension });
  }

  #usualPaths(kind: ItemKind, { path, hosts }: PluginFolder, format: PluginFormat, fields: JsonObject): string[] {
    const { paths, pluginPaths = [], manifestKey, isReplaceable } = FILE_KINDS[kind];
    const has = (name: string): boolean => this.#folder.find(joinPath(path, name)) !== undefined;
    if (kind === "skill") return !has("skills") && has("SKILL.md") ? [""] : [...paths];
    if ((isReplaceable && fields[manifestKey] !== undefined) || (kind === "prompt" && !format.commands)) return [];
    // A plugin for several hosts has its GEMINI.md only to say what a hook says on the others, so it is no instruction.
    const isGeminis = kind === "instruction" && String(hosts) === "gemini";
    const context = isGeminis ? [fields.contextFileName ?? "GEMINI.md"].flat().map(String) : [];
    return [...paths, ...pluginPaths, ...context.flatMap((name) => resolveInside("", name) ?? [])];
  }

  #read(path: string): JsonObject | undefined {
    try {
      const file = this.#folder.reach(path) as FolderEntry;
      if (file.kind !== "file") throw new Error(`it is ${file.reason ?? "a folder"}`);
      return parseJsonObject(decode(this.#folder.read(file)));
    } catch (error) {
      const message = `nothing that this file lists is served: ${messageOf(error)}`;
      const line = error instanceof FileError ? error.line : 1;
      this.#problems.push({ id: "bad-plugin", file: path, line, severity: "error", message });
      return undefined;
    }
  }
}

/** A path, or Codex's `{ source: "local", path }` and `{ source: "url", url: "./" }`. */
function localSource(source: unknown): string | undefined {
  if (!isObject(source)) return typeof source === "string" ? source : undefined;
  if (source.source === "local" && typeof source.path === "string") return source.path;
  return typeof source.url === "string" && /^\.(?:\/|$)/.test(source.url) ? source.url : undefined;
}

type NamedPath = Pick<ItemFolder, "path" | "name" | "inline">;

/** A manifest may give paths, settings in place, or a map from each command's name to its file or its text. */
function namedIn({ file, fields }: Declaration, kind: ItemKind, plugin: string): NamedPath[] {
  const at = (written: unknown, name?: string): NamedPath[] => {
    const inner = typeof written === "string" ? resolveInside("", written) : undefined;
    return inner === undefined ? [] : [{ path: joinPath(plugin, inner), name }];
  };
  const command = ([name, value]: [string, unknown]): NamedPath[] => {
    if (!isObject(value) || typeof value.content !== "string") return at(isObject(value) && value.source, name);
    const { description, argumentHint, allowedTools } = value;
    const header = writeYaml({ name, description, "argument-hint": argumentHint, "allowed-tools": allowedTools });
    return [{ path: file, name, inline: `---\n${header}---\n\n${value.content}\n` }];
  };
  return [fields[FILE_KINDS[kind].manifestKey]].flat().flatMap((value) => {
    if (!isObject(value)) return at(value);
    if (isSettingsKind(kind)) return [{ path: file, name: kind, inline: JSON.stringify(value, null, 2) }];
    return kind === "prompt" ? Object.entries(value).flatMap(command) : [];
  });
}
