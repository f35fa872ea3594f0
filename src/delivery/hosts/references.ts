// An item that leaves its plugin or its folder must still find what its text names. The files are kept where no host
// loads them, and the text is pointed there.

import type { Host } from "../../framework/hosts/host.js";
import type { JsonObject } from "../../framework/protocol/types.js";
import { ensured, groupBy } from "../../framework/support/maps.js";
import { memoized } from "../../framework/support/memoized.js";
import { ancestorsOf, isInside, parentOf, pathFrom, resolveInside } from "../../library/trees/paths.js";
import { hashInputs, occupiedPaths } from "./files.js";
import { filesFor } from "./folders.js";
import { subagentName } from "./item-names.js";
import { keepFiles, keepPlugin } from "./kept-files.js";
import type { ItemOffer } from "./offers.js";
import type { Site } from "./site.js";

/** Converting may have put a word joiner after the dollar. */
const ROOT_IN_TEXT = /\$\u2060?\{(?:CLAUDE_PLUGIN_ROOT|extensionPath)\}|\$CLAUDE_PLUGIN_ROOT\b/g;
const SKILL_FOLDER = /\$\u2060?\{CLAUDE_SKILL_DIR\}|\$CLAUDE_SKILL_DIR\b/g;
const ROOT_IN_SETTINGS = /\$\{(?:\w*PLUGIN_ROOT|extensionPath)\}|\$\w*PLUGIN_ROOT\b/g;
const CLIMBING_PATH = /(?<![\w./}-])(\$\u2060?\{CLAUDE_SKILL_DIR\}\/)?(\.\.\/[\w.@+/-]*[\w/])/g;
const QUALIFIED_NAME = /(?<![\w.-])([\w.-]+):([\w-]+(?::[\w-]+)*)/g;
const FROM_SKILL = "Paths that begin with ../../ start from the folder that this SKILL.md is in.";

export interface Pointer {
  edit(text: string): string;
  /** All that `edit` depends on. */
  inputs: unknown;
}

/** `skillFolder` is set for an item that is written as a skill: to that folder, in the record's spelling. */
export function pointerFor(site: Site, offer: ItemOffer, hosts: readonly Host[], skillFolder?: string): Pointer {
  const [host] = hosts as [Host];
  const within = skillFolder ? "skill" : "text";
  const hasOwnFiles = offer.kind === "skill" && skillFolder !== undefined;
  const kept = hasOwnFiles ? undefined : keepFiles(site, offer, hosts, within);
  const folder = hasOwnFiles ? site.spell(host, skillFolder, within) : kept;
  const root = offer.owner ? keepPlugin(site, offer, hosts, within) : folder;
  const fillsInFolder = hasOwnFiles && hosts.every((each) => filesFor(each).takesLooseSkills);

  function repoint(written: string, start: string | undefined, relative: string): string {
    const path = resolveInside(parentOf(offer.id), relative);
    if (path === undefined) return written;
    const end = relative.endsWith("/") ? "/" : "";
    const beside = hasOwnFiles && pathInNeighbour(site, offer, hosts, path);
    if (beside) return `${start ?? ""}../${beside}${end}`;
    const inPlugin = root && pathInPlugin(offer, path);
    return inPlugin ? `${root}/${inPlugin}${end}` : written;
  }

  function edit(text: string): string {
    let edited = offer.reachesOut ? text.replace(CLIMBING_PATH, repoint) : text;
    if (root) edited = edited.replace(ROOT_IN_TEXT, () => root);
    if (folder && !fillsInFolder) edited = edited.replace(SKILL_FOLDER, () => folder);
    if (kept) edited += `\n\nThe files that go with this text are in ${kept}.`;
    if (edited !== text && (root ?? folder)?.startsWith("../../")) edited += `\n\n${FROM_SKILL}`;
    return offer.owner ? withHostsNames(site, offer, host, edited) : edited;
  }
  const siblings = offer.owner || offer.reachesOut ? namesDigest(site.siblingsOf(offer)) : undefined;
  return { edit, inputs: [root, folder, siblings] };
}

const namesDigest = memoized((offers: readonly ItemOffer[]) => hashInputs(offers.map(({ id, name }) => [id, name])));

/** For each skill's folder, its place among the offers. */
const skillPositions = memoized((offers: readonly ItemOffer[]) => {
  const positions = new Map<string, number>();
  for (const [position, { kind, onlyFor, id }] of offers.entries()) {
    if (kind === "skill" && onlyFor !== "people" && parentOf(id) !== "")
      ensured(positions, parentOf(id), () => position);
  }
  return positions;
});

/** A file of a skill that lies beside this one, from the folder that has both. That skill may have a new name. */
function pathInNeighbour(site: Site, offer: ItemOffer, hosts: readonly Host[], path: string): string | undefined {
  const siblings = site.siblingsOf(offer);
  const holders = [path, ...ancestorsOf(path)].flatMap((folder) => skillPositions(siblings).get(folder) ?? []);
  // A skill may lie inside another, and then both hold the file.
  const skill = siblings[Math.min(...holders)];
  return skill && site.names.skill(skill, hosts) + path.slice(parentOf(skill.id).length);
}

/** Nothing, unless the item's plugin has such a file or folder. */
function pathInPlugin({ owner }: ItemOffer, path: string): string | undefined {
  if (!owner || !isInside(path, owner.path)) return undefined;
  const inner = pathFrom(owner.path, path);
  return inner && pathsInPlugin(owner.files).has(inner) ? inner : undefined;
}

const pathsInPlugin = memoized(occupiedPaths);

/** `kit:scout` becomes what the host calls that item, unless the host has such names itself. */
function withHostsNames(site: Site, offer: ItemOffer, host: Host, text: string): string {
  const { target } = site;
  const keepsNames = target.way === "plugin" && target.name === offer.plugin && filesFor(host).plugin?.marketplace;
  if (keepsNames || !text.includes(`${offer.plugin}:`)) return text;
  const { commands, subagents } = site.folders(host);
  return text.replace(QUALIFIED_NAME, (written, plugin: string, name: string) => {
    const meant = plugin === offer.plugin ? byNameInPlugin(site.siblingsOf(offer)).get(name)?.[0] : undefined;
    if (!meant) return written;
    if (meant.kind === "subagent" && subagents) return site.names.subagent(meant, host);
    if (meant.kind === "prompt" && commands) return site.names.command(meant, commands.nests);
    return site.names.skill(meant, [host]);
  });
}

const byNameInPlugin = memoized((offers: readonly ItemOffer[]) => groupBy(offers, nameInPlugin));

function nameInPlugin(offer: ItemOffer): string {
  return offer.kind === "subagent" ? subagentName(offer) : (offer.nestedName?.replaceAll("/", ":") ?? offer.shortName);
}

/** The hooks or MCP servers of an item, with the way to their scripts in the place of their plugin's root. */
export function pointedSettings(site: Site, offer: ItemOffer, hosts: readonly Host[]): JsonObject {
  const { settings = {} } = offer;
  const root = keepPlugin(site, offer, hosts, "settings") ?? keepFiles(site, offer, hosts, "settings");
  if (!root) return settings;
  return replaceInStrings(settings, (text) => text.replace(ROOT_IN_SETTINGS, () => root).replaceAll("${/}", "/"));
}

export function replaceInStrings(settings: JsonObject, replace: (text: string) => string): JsonObject {
  return JSON.parse(JSON.stringify(settings), (_, value: unknown) =>
    typeof value === "string" ? replace(value) : value,
  );
}
