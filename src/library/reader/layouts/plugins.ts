// Plugins, extensions and marketplaces. Their manifests say which folders a host reads; the rest is not prompts.

import { isObject } from "../../../framework/protocol/guards.js";
import type { JsonObject } from "../../../framework/protocol/types.js";
import { messageOf } from "../../../framework/support/errors.js";
import type { Problem } from "../../formats/report.js";
import { decode } from "../../formats/text.js";
import { joinPath, nameOf, resolveInside } from "../../trees/paths.js";
import type { Folder, FolderEntry } from "../folder/folder.js";
import type { PromptFolder } from "./prompt-folder.js";

interface PluginFormat {
  manifest: string;
  /** The extension of the files in `commands`, if the host reads that folder. */
  commands?: string;
}

const CLAUDE: PluginFormat = { manifest: ".claude-plugin/plugin.json", commands: ".md" };
const FORMATS: PluginFormat[] = [
  CLAUDE,
  { manifest: ".cursor-plugin/plugin.json", commands: ".md" },
  { manifest: ".codex-plugin/plugin.json" },
  { manifest: ".github/plugin/plugin.json" },
  // Agent Plugins
  { manifest: "plugin.json" },
  { manifest: "gemini-extension.json", commands: ".toml" },
];
const MARKETPLACES = [
  ".claude-plugin/marketplace.json",
  ".cursor-plugin/marketplace.json",
  ".github/plugin/marketplace.json",
];

/** What the plugin or marketplace at `top` offers. Nothing, if it is neither. */
export function pluginFolders(folder: Folder, top: FolderEntry, problems: Problem[]): PromptFolder[] | undefined {
  const reader = new PluginReader(folder, problems);
  const marketplaces = MARKETPLACES.map((name) => joinPath(top.path, name)).filter((path) => folder.reach(path));
  const listed = marketplaces.flatMap((path) => reader.marketplace(top.path, path));
  if (listed.some(({ plugin }) => plugin?.path === top.path)) return listed;
  if (reader.formatsAt(top.path).length > 0) return [...reader.plugin(top.path), ...listed];
  if (marketplaces.length > 0) return listed;
  // Claude Code's plugins need no manifest.
  return folder.list(top).has(".claude-plugin") ? reader.plugin(top.path) : undefined;
}

class PluginReader {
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
  marketplace(top: string, path: string): PromptFolder[] {
    const { plugins, metadata } = this.#read(path) ?? {};
    const bareNamesIn = isObject(metadata) && typeof metadata.pluginRoot === "string" ? metadata.pluginRoot : ".";
    return (Array.isArray(plugins) ? plugins : []).filter(isObject).flatMap((entry) => {
      const { source } = entry;
      if (typeof source !== "string") return [];
      const place = resolveInside(top, /^\.|\//.test(source) ? source : `${bareNamesIn}/${source}`);
      return place === undefined ? [] : this.plugin(place, entry, place === top);
    });
  }

  /** `entry` is what a marketplace says of the plugin. Plugins that share its top each name their own skills. */
  plugin(path: string, entry: JsonObject = {}, sharesTop = false): PromptFolder[] {
    const present = this.formatsAt(path);
    return (present.length > 0 ? present : [CLAUDE]).flatMap((format) => {
      const own = present.length > 0 ? this.#read(joinPath(path, format.manifest)) : {};
      if (!own) return [];
      const name = [entry.name, own.name].find((each) => typeof each === "string" && each !== "");
      const plugin = { name: String(name ?? nameOf(this.#folder.find(path)?.real ?? path)), path };
      const named = (key: string): string[] =>
        [own[key], entry[key]]
          .flat()
          .flatMap((written) => (typeof written === "string" ? (resolveInside("", written) ?? []) : []));

      const commands = own.commands === undefined && format.commands ? ["commands"] : [];
      const isOneSkill = !this.#folder.find(joinPath(path, "skills")) && this.#folder.find(joinPath(path, "SKILL.md"));
      const skills = sharesTop && entry.skills !== undefined ? [] : [isOneSkill ? "" : "skills"];
      const at = (holds: PromptFolder["holds"], extension?: string) => (inner: string) => ({
        path: joinPath(path, inner),
        holds,
        extension,
        plugin,
      });
      return [
        ...[...commands, ...named("commands")].map(at("commands", format.commands ?? ".md")),
        ...[...skills, ...named("skills")].map(at("skills")),
      ];
    });
  }

  #read(path: string): JsonObject | undefined {
    try {
      const file = this.#folder.reach(path) as FolderEntry;
      if (file.kind !== "file") throw new Error(`it is ${file.reason ?? "a folder"}`);
      const value: unknown = JSON.parse(decode(this.#folder.read(file)));
      if (isObject(value)) return value;
      throw new Error("it is not a JSON object");
    } catch (error) {
      const message = `nothing that this file lists is served: ${messageOf(error)}`;
      this.#problems.push({ id: "bad-plugin", file: path, line: 1, severity: "error", message });
      return undefined;
    }
  }
}
