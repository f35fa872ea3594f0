// Prompts and skills, as a host's commands and skills. Other kinds come here too, where a host has nothing nearer.

import type { Host, HostFolders } from "../../framework/hosts/host.js";
import type { JsonObject } from "../../framework/protocol/types.js";
import type { Contents, SharedFile } from "../../framework/share/share.js";
import { MOST_SKILL_BYTES, MOST_SKILL_FILES } from "../../framework/sources/library.js";
import { shorten } from "../../framework/support/text.js";
import { isScript } from "../../library/formats/runnable.js";
import { decode } from "../../library/formats/text.js";
import { parseYaml, writeYaml } from "../../library/formats/yaml.js";
import { allowedItemFiles } from "./allow.js";
import { convert } from "./convert.js";
import type { DeliveredFile, Parcel } from "./delivery.js";
import { inFolder, newFile, withBytes } from "./files.js";
import { filesFor } from "./folders.js";
import { unportablePaths } from "./names.js";
import { callable, type ItemOffer } from "./offers.js";
import { pointerFor } from "./references.js";
import type { Site, Written } from "./site.js";

const POLICY_FILE = "agents/openai.yaml";

/** What is written for an item of another kind. */
export interface StandIn {
  onlyFor?: ItemOffer["onlyFor"];
  /** A SKILL.md. */
  write(name: string, contents: Contents): Promise<string>;
}

/** The hosts in `served` have the item in another way, and are not to find it again. */
export function placePrompt(
  site: Site,
  offer: ItemOffer,
  hosts: readonly Host[],
  served: readonly Host[],
  standIn?: StandIn,
): void {
  const unfit = unfitness(offer);
  if (unfit) {
    site.leaveOut(offer.label, hosts, unfit);
    return;
  }
  const { onlyFor } = standIn ?? offer;
  const takesCommand = (host: Host): boolean => {
    const { hidesSkillsBy } = filesFor(host);
    if (offer.kind !== "prompt") return onlyFor === "people" && !hidesSkillsBy;
    return onlyFor !== "model" || site.folders(host).commands?.dialect === "command";
  };
  const groups = site.byPlace(hosts.filter(takesCommand), ({ commands }) => commands?.path);
  groups.delete(undefined);
  const commandHosts: Host[] = [];
  for (const group of groups.values()) {
    // Those who read another host's commands do not look in its subfolders.
    const readers = offer.nestedName ? group.slice(0, 1) : group;
    placeCommand(site, offer, readers, standIn);
    commandHosts.push(...readers);
  }

  const needy = hosts.filter((host) => !commandHosts.includes(host));
  const others = [...served, ...commandHosts];
  for (const folder of site.chooseSkillFolders(needy, others)) {
    const reads = (host: Host): boolean => site.skillFolders(host).includes(folder);
    const name = placeSkill(site, offer, needy.filter(reads), folder, standIn);
    if (onlyFor === "people") hideSkill(site, offer, others.filter(reads), name);
  }
}

/** For a host that finds a skill which was written for another, and that ignores `disable-model-invocation`. */
export function hideSkill(site: Site, { label }: ItemOffer, hosts: readonly Host[], name: string): void {
  for (const host of hosts) {
    const { permissions } = site.folders(host);
    const path = ["permission", "skill", name];
    if (permissions)
      site.addPart({ file: site.locate(host, permissions), label, hosts: [host], format: "json", path, value: "deny" });
  }
}

function placeCommand(site: Site, offer: ItemOffer, hosts: Host[], standIn: StandIn | undefined): void {
  const [host] = hosts as [Host];
  const { path, extension, dialect, nests } = site.folders(host).commands as NonNullable<HostFolders["commands"]>;
  const name = site.names.command(offer, nests);
  const folder = site.locate(host, path);
  const { edit, inputs } = pointerFor(site, offer, hosts);
  const [main] = offer.files as [SharedFile];
  site.add({
    hosts,
    folder,
    place: name + extension,
    callables: callable(offer, "skill", name.replaceAll("/", ":")),
    label: offer.label,
    namesakes: listNamesakes(site, hosts, name, folder),
    needs: [main, ...(offer.used ?? [])],
    inputs: [inputs, offer.dialect, offer.source.allow],
    async write(contents) {
      const bytes = standIn ? Buffer.from(await standIn.write(name, contents)) : withBytes(main, contents).bytes;
      const { file, runsCommands } = await convert(offer, { name, bytes, edit }, dialect, contents);
      return { ...(await allowedItemFiles([file], offer.source.allow)), runsCommands };
    },
  });
}

/** Gives the skill's name. */
function placeSkill(site: Site, offer: ItemOffer, hosts: Host[], folder: string, standIn: StandIn | undefined): string {
  const [host] = hosts as [Host];
  const name = site.names.skill(offer, hosts);
  const { skills, otherSkills } = site.folders(host);
  const path = [skills, ...otherSkills].find((each) => site.locate(host, each) === folder);
  const { edit, inputs } = pointerFor(site, offer, hosts, `${path}/${name}`);
  const [served, ...rest] = offer.files as [SharedFile, ...SharedFile[]];
  const takesOriginal = hosts.every((each) => filesFor(each).takesLooseSkills);
  const main = takesOriginal ? (offer.original ?? served) : served;
  const others = offer.kind === "skill" ? rest : [];
  const needsPolicy =
    (standIn ?? offer).onlyFor === "people" && hosts.some((each) => filesFor(each).hidesSkillsBy === "policy file");

  async function write(contents: Contents): Promise<Written> {
    const bytes = standIn ? Buffer.from(await standIn.write(name, contents)) : withBytes(main, contents).bytes;
    const { file, runsCommands } = await convert(offer, { name, bytes, edit }, "skill", contents);
    const own = others.map((each) => withBytes(each, contents));
    const all = [file, ...inFolder(name, needsPolicy ? await withPolicy(own) : own)];
    return { ...(await allowedItemFiles(all, offer.source.allow)), runsCommands: runsCommands || own.some(isScript) };
  }
  site.add({
    hosts,
    folder,
    place: name,
    callables: callable(offer, "skill", name),
    label: offer.label,
    namesakes: listNamesakes(site, hosts, name, folder),
    needs: [main, ...others, ...(offer.used ?? [])],
    inputs: [inputs, offer.dialect, offer.source.allow],
    write,
  });
  return name;
}

/** Codex ignores `disable-model-invocation`, and reads this instead. */
async function withPolicy(files: DeliveredFile[]): Promise<DeliveredFile[]> {
  const own = files.find(({ path }) => path === POLICY_FILE);
  const settings = Object(own && parseYaml(decode(own.bytes))) as JsonObject;
  const policy = { ...Object(settings.policy), allow_implicit_invocation: false };
  const written = newFile(POLICY_FILE, writeYaml({ ...settings, policy }, { isUnfolded: true }));
  return [...files.filter((file) => file !== own), written];
}

/** A host keeps its commands and skills under one set of names, whichever folder each is in. */
function listNamesakes(site: Site, hosts: Host[], name: string, own: string): Parcel["namesakes"] {
  const places = hosts.flatMap((host) => {
    const { commands } = site.folders(host);
    const asSkills = site.skillFolders(host).map((folder) => ({ folder, place: name }));
    return commands
      ? [{ folder: site.locate(host, commands.path), place: name + commands.extension }, ...asSkills]
      : asSkills;
  });
  return places.filter(({ folder }) => folder !== own);
}

function unfitness(offer: ItemOffer): string | undefined {
  const { kind, files } = offer;
  if (kind !== "skill") return undefined;
  const size = files.reduce((sum, file) => sum + file.size, 0);
  if (files.length > MOST_SKILL_FILES || size > MOST_SKILL_BYTES) return "it has more than 512 files or 16 MiB";
  const [path] = unportablePaths(files.map(({ path }) => path));
  return path && `'${shorten(path)}' is not a file name that every system takes`;
}
