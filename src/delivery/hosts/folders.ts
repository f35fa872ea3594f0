// Which of the hosts' folders to write, so that each host finds each item, and finds it once.

import type { Host, HostFolders } from "../../framework/hosts/host.js";
import { HOSTS } from "../../framework/hosts/hosts.js";
import type { FoldersTarget } from "./delivery.js";

/** The hosts that read a library's items from the disk. */
export const FOLDER_HOSTS: readonly Host[] = HOSTS.filter(({ folders }) => folders);

/** Every folder, and every file of the user's, that a delivery to this host may write or once did. */
export function writtenPaths(host: Host, way: FoldersTarget["way"]): { folders: string[]; files: string[] } {
  const { commands, skills, otherSkills } = foldersIn(host, way);
  return { folders: [commands?.path ?? [], skills, otherSkills].flat(), files: [] };
}

export function foldersIn(host: Host, way: FoldersTarget["way"]): HostFolders {
  if (!host.folders) throw new Error(`${host.title} reads no files from the disk.`);
  return host.folders[way];
}

/** The folders in which a host finds skills. Its own comes first. */
export function skillFolders(host: Host, { way, locate }: FoldersTarget): string[] {
  const { skills, otherSkills } = foldersIn(host, way);
  return [...new Set([skills, ...otherSkills].map((path) => locate?.(host, path) ?? path))];
}

/** The best set of folders in which each of `needy` finds a skill. The `others` are not to find it. */
export function chooseSkillFolders(needy: readonly Host[], others: readonly Host[], target: FoldersTarget): string[] {
  const read = new Map([...needy, ...others].map((host) => [host, skillFolders(host, target)]));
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
