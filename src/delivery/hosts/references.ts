// An item that leaves its plugin or its folder must still find what its text names. The files are kept where no host
// loads them, and the text is pointed there.

import type { Host, PluginFolders } from "../../framework/hosts/host.js";
import type { JsonObject } from "../../framework/protocol/types.js";
import type { SharedFile } from "../../framework/share/share.js";
import { memoized } from "../../framework/support/memoized.js";
import { isScript } from "../../library/formats/runnable.js";
import { isInside, parentOf, pathFrom, resolveInside } from "../../library/trees/paths.js";
import { fingerprintOf, inFolder, withBytes } from "./files.js";
import { filesFor, KEPT_FILES, KEPT_PLUGINS } from "./folders.js";
import { subagentName } from "./item-names.js";
import type { Offer } from "./offers.js";
import { ownFiles, portableFiles, readPlugin } from "./plugin-files.js";
import type { Site } from "./site.js";

type Within = keyof PluginFolders["root"];

/** Converting may have put a word joiner after the dollar. */
export const PLUGIN_ROOT =
  /\$\u2060?(?:\{(?:(?:CLAUDE_|CURSOR_|COPILOT_)?PLUGIN_ROOT|extensionPath)\}|(?:CLAUDE_)?PLUGIN_ROOT\b)/g;
const SKILL_FOLDER = /\$\u2060?(?:\{CLAUDE_SKILL_DIR\}|CLAUDE_SKILL_DIR\b)/g;
const CLIMBING_PATH = /(?<![\w./}-])(?:\.\.\/)+[\w.@+/-]*[\w/]/g;
const QUALIFIED_NAME = /(?<![\w-])([\w.-]+):([\w-]+(?::[\w-]+)*)/g;
const FROM_SKILL = "Paths that begin with ../../ start from the folder that this SKILL.md is in.";

export interface Pointer {
  edit(text: string): string;
  /** All that `edit` depends on. */
  inputs: unknown;
}

/** `skillFolder` is set for an item that is written as a skill: to that folder, in the record's spelling. */
export function pointerFor(site: Site, offer: Offer, hosts: readonly Host[], skillFolder?: string): Pointer {
  const [host] = hosts as [Host];
  const within = skillFolder ? "skill" : "text";
  const hasOwnFiles = offer.kind === "skill" && skillFolder !== undefined;
  const kept = hasOwnFiles ? undefined : keepFiles(site, offer, hosts, within);
  const folder = hasOwnFiles ? site.spell(host, skillFolder, within) : kept;
  const root = offer.owner ? keepPlugin(site, offer, hosts, within) : folder;
  const fillsInFolder = hasOwnFiles && hosts.every((each) => filesFor(each).takesLooseSkills);

  function edit(text: string): string {
    let edited = text;
    if (offer.reachesOut)
      edited = edited.replace(CLIMBING_PATH, (path) => repoint(site, offer, hosts, path, root, hasOwnFiles));
    if (root) edited = edited.replace(PLUGIN_ROOT, () => root);
    if (folder && !fillsInFolder) edited = edited.replace(SKILL_FOLDER, () => folder);
    if (kept && !offer.owner) edited += `\n\nThe files that this text names are in ${kept}.`;
    else if (kept) edited += `\n\nIts other files are in ${kept}.`;
    if (edited !== text && (root ?? folder)?.startsWith("../../")) edited += `\n\n${FROM_SKILL}`;
    return offer.owner ? withHostsNames(site, offer, host, edited) : edited;
  }
  const siblings = offer.owner || offer.reachesOut ? namesDigest(site.siblingsOf(offer)) : undefined;
  return { edit, inputs: [root, folder, siblings] };
}

const namesDigest = memoized((offers: readonly Offer[]) => fingerprintOf(offers.map(({ id, name }) => [id, name])));

/** Keeps a copy of the item's plugin, if the item may name a file in it. Gives the way to that copy. */
export function keepPlugin(site: Site, offer: Offer, hosts: readonly Host[], within: Within): string | undefined {
  const { owner } = offer;
  if (!owner || !offer.reachesOut) return undefined;
  const [host] = hosts as [Host];
  const [path, place] = [keptFolder(site, KEPT_PLUGINS), owner.deliveredName];
  site.add({
    hosts,
    folder: site.locate(host, path),
    place,
    label: owner.label,
    items: [],
    needs: neededFiles(owner),
    inputs: [owner.source.allow, owner.unallowed],
    async write(contents) {
      const { files, lacks } = await readPlugin(owner, contents);
      return { files: inFolder(place, files), lacks, runsCommands: files.some(isScript) };
    },
  });
  return site.spell(host, `${path}/${place}`, within);
}

const neededFiles = memoized(ownFiles);

/** Keeps the files that go with an item, unless they are in its plugin's copy. Gives the way to them. */
export function keepFiles(site: Site, offer: Offer, hosts: readonly Host[], within: Within): string | undefined {
  const needs: SharedFile[] = offer.files.slice(1);
  if (needs.length === 0 || (offer.owner && offer.reachesOut && offer.kind !== "skill")) return undefined;
  const [host] = hosts as [Host];
  const [path, place] = [keptFolder(site, KEPT_FILES), site.names.command(offer)];
  site.add({
    hosts,
    folder: site.locate(host, path),
    place,
    label: offer.label,
    needs,
    inputs: undefined,
    async write(contents) {
      const { files, lacks } = portableFiles(needs.map((file) => withBytes(file, contents)));
      return { files: inFolder(place, files), lacks, runsCommands: files.some(isScript) };
    },
  });
  return site.spell(host, `${path}/${place}`, within);
}

function keptFolder(site: Site, path: string): string {
  return site.target.way === "plugin" ? path : `.${path}`;
}

/** `../other/file` follows the skill `other` to its new name. Any other file of the plugin is in its copy. */
function repoint(
  site: Site,
  offer: Offer,
  hosts: readonly Host[],
  written: string,
  root: string | undefined,
  isSkill: boolean,
): string {
  const path = resolveInside(parentOf(offer.id), written);
  if (path === undefined) return written;
  const end = written.endsWith("/") ? "/" : "";
  const holds = (each: Offer): boolean => each.kind === "skill" && isInside(path, parentOf(each.id));
  const skill = isSkill ? site.siblingsOf(offer).find((each) => holds(each) && each.onlyFor !== "people") : undefined;
  if (skill) return `../${site.names.skill(skill, hosts)}${path.slice(parentOf(skill.id).length)}${end}`;

  const { owner } = offer;
  if (!owner || !root || !isInside(path, owner.path)) return written;
  const inner = pathFrom(owner.path, path);
  return inner && owner.files.some((file) => isInside(file.path, inner)) ? `${root}/${inner}${end}` : written;
}

/** `kit:scout` becomes what the host calls that item, unless the host has such names itself. */
function withHostsNames(site: Site, offer: Offer, host: Host, text: string): string {
  const { target } = site;
  const keepsNames = target.way === "plugin" && target.name === offer.plugin && filesFor(host).plugin?.marketplace;
  if (keepsNames || !text.includes(`${offer.plugin}:`)) return text;
  const { commands, subagents } = site.folders(host);
  return text.replace(QUALIFIED_NAME, (written, plugin: string, name: string) => {
    const isMeant = (each: Offer): boolean =>
      name ===
      (each.kind === "subagent" ? subagentName(each) : (each.nestedName?.replaceAll("/", ":") ?? each.shortName));
    const meant = plugin === offer.plugin ? site.siblingsOf(offer).find(isMeant) : undefined;
    if (!meant) return written;
    if (meant.kind === "subagent" && subagents) return site.names.subagent(meant, host);
    if (meant.kind === "prompt" && commands) return site.names.command(meant, commands.nests);
    return site.names.skill(meant, [host]);
  });
}

/** The hooks or MCP servers of an item, with the way to their scripts in the place of their plugin's root. */
export function pointedSettings(site: Site, offer: Offer, hosts: readonly Host[]): JsonObject {
  const { settings = {} } = offer;
  const root = keepPlugin(site, offer, hosts, "settings") ?? keepFiles(site, offer, hosts, "settings");
  if (!root) return settings;
  return replaceInStrings(settings, (text) => text.replace(PLUGIN_ROOT, () => root).replaceAll("${/}", "/"));
}

export function replaceInStrings(settings: JsonObject, replace: (text: string) => string): JsonObject {
  return JSON.parse(JSON.stringify(settings), (_, value: unknown) =>
    typeof value === "string" ? replace(value) : value,
  );
}
