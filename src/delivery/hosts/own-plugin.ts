// A plugin in a host that it was written for: its own name, and its own bytes.

import type { Host, PluginFolders } from "../../framework/hosts/host.js";
import { isObject } from "../../framework/protocol/guards.js";
import type { JsonObject } from "../../framework/protocol/types.js";
import { type Contents, itemFiles } from "../../framework/share/share.js";
import { messageOf } from "../../framework/support/errors.js";
import { groupBy } from "../../framework/support/maps.js";
import { memoized } from "../../framework/support/memoized.js";
import { isScript } from "../../library/formats/runnable.js";
import { decode } from "../../library/formats/text.js";
import { nameOf, parentOf, pathFrom, resolveInside } from "../../library/trees/paths.js";
import { allowedSettings } from "./allow.js";
import { convert } from "./convert.js";
import type { Callable } from "./delivery.js";
import { hashFiles, inFolder, jsonFile, occupiedPaths } from "./files.js";
import { filesFor } from "./folders.js";
import { subagentName } from "./item-names.js";
import { runsByItself } from "./labels.js";
import { callable, type ItemOffer, type OfferedPlugin } from "./offers.js";
import { ownFiles, readPlugin } from "./plugin-files.js";
import type { Draft, Written } from "./site.js";

/** What a marketplace's entry may add to a manifest. */
const COMPONENT_KEYS = ["commands", "agents", "skills", "outputStyles", "hooks", "mcpServers", "lspServers"];
/** The dialects of the commands that each host loads from a plugin. */
const COMMAND_DIALECTS: Record<string, string[]> = {
  claude: ["command", "cuecard"],
  copilot: ["command", "cuecard"],
  gemini: ["gemini"],
};

export function isOwnHost({ hosts }: OfferedPlugin, { id }: Host): boolean {
  return hosts.includes(id);
}

/** Whether a host that loads the whole plugin then has this item, or its own twin of it. */
export function comesWithPlugin(offer: ItemOffer, host: Host, siblings: readonly ItemOffer[]): boolean {
  const { id } = host;
  const { kind, dialect } = offer;
  if (offer.isAlias) return false;
  if (kind === "skill" || offer.id.endsWith("/SKILL.md")) return true;
  if (kind === "prompt") {
    // `fix.md` and `fix.toml` are one command, written for two hosts.
    const twins = [offer, ...(promptsByStem(siblings).get(withoutExtension(offer.id)) ?? [])];
    return twins.some((each) => COMMAND_DIALECTS[id]?.includes(each.dialect));
  }
  if (kind === "subagent") return id !== "codex" && (dialect === id || (id === "copilot" && dialect === "claude"));
  if (kind === "instruction") return id === "gemini" && dialect === id;
  if (kind === "hooks" || id === "gemini") return dialect === id;
  return dialect === id || nameOf(offer.id) === ".mcp.json";
}

const promptsByStem = memoized((offers: readonly ItemOffer[]) => {
  const prompts = offers.filter(({ kind }) => kind === "prompt");
  return groupBy(prompts, ({ id }) => withoutExtension(id));
});

function withoutExtension(path: string): string {
  return path.replace(/\.\w+$/, "");
}

interface PluginPlace {
  host: Host;
  folder: string;
  place: string;
  /** Set where the host would not look again at a plugin whose `version` has not changed. */
  stampsVersion?: boolean;
}

/** `offers` are the items that come with it. */
export function draftOwnPlugin(plugin: OfferedPlugin, offers: readonly ItemOffer[], destination: PluginPlace): Draft {
  const { host, folder, place, stampsVersion } = destination;
  const { source, label, deliveredName, entry, unallowed } = plugin;
  const templates = offers.filter(({ dialect, reason }) => dialect === "cuecard" && !reason);
  return {
    hosts: [host],
    folder,
    place,
    label,
    items: offers.map((offer) => offer.label),
    callables: offers.flatMap(ownCallables).map((each) => ({ ...each, plugin: deliveredName })),
    needs: [...ownFiles(plugin), ...templates.flatMap(itemFiles)],
    inputs: [source.allow, unallowed, deliveredName, entry, stampsVersion],
    async write(contents) {
      const written = await withPlainPrompts(await readPlugin(plugin, contents), plugin, offers, contents);
      const { files, lacks } = withManifest(written, plugin, destination);
      const hasSettings = offers.some(({ kind }) => runsByItself(kind));
      return {
        files: inFolder(place, files),
        lacks,
        runsCommands: written.runsCommands || hasSettings || files.some(isScript),
      };
    },
  };
}

/** Hosts differ in whether an item goes by its header's name or by its file's, so it has both. */
function ownCallables(offer: ItemOffer): Callable[] {
  const { id, kind, nestedName, shortName } = offer;
  const byFile = id.endsWith("/SKILL.md") ? nameOf(parentOf(id)) : nameOf(id).replace(/(?:\.agent)?\.\w+$/, "");
  const names = nestedName
    ? [nestedName.replaceAll("/", ":")]
    : [byFile, kind === "subagent" ? subagentName(offer) : shortName];
  return [...new Set(names)].flatMap((name) => callable(offer, kind === "subagent" ? kind : "skill", name));
}

/** No host reads Liquid, so a template is written out, or else stays on MCP. */
async function withPlainPrompts(
  given: Written,
  plugin: OfferedPlugin,
  offers: readonly ItemOffer[],
  contents: Contents,
): Promise<Written> {
  const files = new Map(given.files.map((file) => [file.path, file]));
  const lacks = [...(given.lacks ?? [])];
  let runsCommands = false;
  for (const offer of offers.filter(({ kind, reason }) => (kind === "prompt" || kind === "skill") && !reason)) {
    const path = pathFrom(plugin.path, offer.id);
    const bytes = files.get(path)?.bytes;
    if (!bytes) continue;
    const isSkill = offer.kind === "skill";
    const target = isSkill ? "skill" : offer.dialect === "gemini" ? "gemini" : "command";
    try {
      const name = isSkill ? nameOf(parentOf(offer.id)) || offer.shortName : offer.shortName;
      const converted = await convert(offer, { name, bytes }, target, contents);
      runsCommands ||= converted.runsCommands;
      if (offer.dialect === "cuecard") files.set(path, { ...converted.file, path });
    } catch (error) {
      if (offer.dialect !== "cuecard") continue;
      files.delete(path);
      lacks.push({ label: offer.label, reason: messageOf(error) });
    }
  }
  return { files: [...files.values()], lacks, runsCommands };
}

/** The manifest is rewritten only if it is missing, or has to say something else. */
function withManifest(
  { files, lacks = [] }: Written,
  plugin: OfferedPlugin,
  { host, stampsVersion }: PluginPlace,
): Written {
  const { manifest: path } = filesFor(host).plugin as PluginFolders;
  const file = files.find((each) => each.path === path);
  // Only Claude Code's plugins need no manifest. Copilot CLI's may be in another place.
  if (!file && host.id !== "claude") return { files, lacks };
  const own: JsonObject = file ? JSON.parse(decode(file.bytes)) : { description: plugin.entry?.description };
  const entry = allowedSettings(plugin.entry ?? {}, plugin.source.allow);
  const manifest: JsonObject = { ...own, name: plugin.deliveredName };
  const present = occupiedPaths(files);
  for (const key of COMPONENT_KEYS) {
    const value = withoutMissingPaths(merged(own[key], entry.settings[key]), present);
    if (value !== undefined) manifest[key] = value;
  }
  if (stampsVersion && own.version !== undefined) {
    manifest.version = `${String(own.version).replace(/\+.*/, "")}+${hashFiles(files)}`;
  }
  const isSame = file && JSON.stringify(manifest) === JSON.stringify(own);
  const others = files.filter((each) => each !== file);
  return { files: isSame ? files : [jsonFile(path, manifest), ...others], lacks: [...lacks, ...entry.lacks] };
}

function merged(own: unknown, added: unknown): unknown {
  if (own === undefined || added === undefined) return own ?? added;
  return isObject(own) && isObject(added) ? { ...own, ...added } : [...new Set([own, added].flat())];
}

/** A caller who cannot see a file is not to learn its name, nor their host to miss it. */
function withoutMissingPaths(value: unknown, present: ReadonlySet<string>): unknown {
  const isMissing = (each: unknown): boolean => {
    const written = isObject(each) ? each.source : each;
    const path = typeof written === "string" && written.startsWith("./") ? resolveInside("", written) : undefined;
    return path !== undefined && !present.has(path);
  };
  if (Array.isArray(value)) return value.filter((each) => !isMissing(each));
  if (isObject(value)) return Object.fromEntries(Object.entries(value).filter(([, each]) => !isMissing(each)));
  return isMissing(value) ? [] : value;
}
