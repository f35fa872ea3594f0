// Which of the hosts' folders to write, so that each host finds each item, and finds it once.

import type { Host, HostFiles } from "../../framework/hosts/host.js";
import { HOSTS } from "../../framework/hosts/hosts.js";
import type { FoldersTarget } from "./delivery.js";

/** The hosts that read a library's items from the disk. */
export const FOLDER_HOSTS: readonly Host[] = HOSTS.filter(({ folders }) => folders);

/** The hosts that take a whole library as one repository or folder. */
export const MARKETPLACE_HOSTS: readonly Host[] = HOSTS.filter(({ folders }) => folders?.plugin);

/** Where the files go that texts name, and that no host loads by itself. Outside a plugin, a dot comes in front. */
export const KEPT_PLUGINS = "cuecard/plugins";
export const KEPT_FILES = "cuecard/files";

/** Every folder, and every file of the user's, that a delivery to this host may write or once did. */
export function writtenPaths(host: Host, way: FoldersTarget["way"]): { folders: string[]; files: string[] } {
  const { commands, skills, otherSkills, subagents, instructions, plugins, former, ...rest } = filesFor(host)[way];
  const { instructionFile, mcp, permissions, hooks } = rest;
  const [hooksFile, hooksFolder] = hooks?.endsWith(".json") ? [hooks] : [undefined, hooks];
  const kept = [`.${KEPT_PLUGINS}`, `.${KEPT_FILES}`];
  const present = (paths: (string | undefined)[]): string[] => [...new Set(paths.flatMap((path) => path ?? []))];
  return {
    folders: present([
      commands?.path,
      skills,
      ...otherSkills,
      subagents,
      instructions,
      plugins,
      hooksFolder,
      ...kept,
      ...(former ?? []),
    ]),
    files: present([instructionFile, mcp?.file, permissions, hooksFile]),
  };
}

export function filesFor(host: Host): HostFiles {
  if (!host.folders) throw new Error(`${host.title} reads no files from the disk.`);
  return host.folders;
}

/**
 * The best set of folders in which each of `needy` finds a skill. The `others` are not to find it. `read` has the folders
 * in which each host finds skills, with its own first.
 */
export function chooseSkillFolders(
  needy: readonly Host[],
  others: readonly Host[],
  read: ReadonlyMap<Host, string[]>,
): string[] {
  const sets: string[][] = [[]];
  for (const folder of new Set(needy.flatMap((host) => read.get(host) ?? []))) {
    sets.push(...sets.map((set) => [...set, folder]));
  }
  const copies = (host: Host, set: string[]): number => set.filter((each) => read.get(host)?.includes(each)).length;
  const drawbacks = (set: string[]): number[] => {
    const doubled = needy.filter((host) => copies(host, set) > 1);
    const unwanted = others.filter((host) => copies(host, set) > 0);
    const shownTwice = doubled.filter((host) => !host.folders?.mergesSkills);
    const unusual = set.filter((folder) => !needy.some((host) => read.get(host)?.[0] === folder));
    return [unwanted.length + shownTwice.length, unusual.length, doubled.length, set.length];
  };
  const choices = sets.filter((set) => needy.every((host) => copies(host, set) > 0));
  return choices.reduce((best, set) => (isLess(drawbacks(set), drawbacks(best)) ? set : best));
}

/** The first number that differs decides. */
function isLess(one: number[], other: number[]): boolean {
  const at = one.findIndex((number, index) => number !== other[index]);
  return at !== -1 && (one[at] as number) < (other[at] as number);
}
