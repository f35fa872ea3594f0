// What lies at an item's place in a host's folder, and whose it is. No link is ever followed.

import { lstatSync, readdirSync, readFileSync, type Stats } from "node:fs";
import type { SharedFile } from "../../framework/share/share.js";
import { codeOf } from "../../framework/support/errors.js";
import { ensured } from "../../framework/support/maps.js";
import { digestOf } from "../../library/formats/digest.js";
import { ancestorsOf } from "../../library/trees/paths.js";
import { textDigest } from "../hosts/files.js";
import { folded } from "../hosts/names.js";

export const EDITED = "it was edited since sync wrote it";
export const FOREIGN = "sync did not write it";
const IN_THE_WAY = "a file that sync did not write is in the way";

export interface WrittenFile extends SharedFile {
  /** Its digest with LF for every CRLF, if it has any. */
  textDigest?: string;
}

interface Survey {
  /** The files that sync wrote, as far as they are still there. */
  written: { file: WrittenFile; stats: Stats }[];
  /** The folders that they are in. */
  folders: { path: string; stats: Stats }[];
  /** All else, such as the user's notes or a script's cache. A folder stands for all that is in it. */
  others: string[];
}

export function statIfThere(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (codeOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

/** Tells that nothing is at a place. It lists each folder once, where a look at each new place would cost more. */
export function vacancyTest(): (folder: string, place: string) => boolean {
  const listings = new Map<string, Set<string> | "unreadable">();
  return (folder, place) => {
    const names = ensured(listings, folder, () => listFolded(folder));
    return names !== "unreadable" && !names.has(folded(place.replace(/\/.*/s, "")));
  };
}

function listFolded(folder: string): Set<string> | "unreadable" {
  try {
    return new Set(readdirSync(folder).map(folded));
  } catch (error) {
    return codeOf(error) === "ENOENT" ? new Set() : "unreadable";
  }
}

/** `written` is what sync last wrote at `place`. The folders of `coming` are looked into as well. */
export function survey(folder: string, place: string, written: WrittenFile[], coming: WrittenFile[] = []): Survey {
  const found: Survey = { written: [], folders: [], others: [] };
  // For `db/seed.md`, `db` may be a link or a file.
  const barrier = ancestorsOf(place).findLast(
    (path) => path && statIfThere(`${folder}/${path}`)?.isDirectory() === false,
  );
  if (barrier) return { ...found, others: [barrier] };
  if (!statIfThere(`${folder}/${place}`)) return found;

  const byPath = new Map(written.map((file) => [file.path, file]));
  const entered = new Set([...written, ...coming].flatMap(({ path }) => ancestorsOf(path)));
  const visit = (path: string): void => {
    const stats = statIfThere(`${folder}/${path}`);
    if (!stats) return;
    const file = byPath.get(path);
    if (file && stats.isFile()) found.written.push({ file, stats });
    else if (!entered.has(path) || !stats.isDirectory()) found.others.push(path);
    else {
      found.folders.push({ path, stats });
      for (const name of readdirSync(`${folder}/${path}`)) visit(`${path}/${name}`);
    }
  };
  visit(place);
  return found;
}

/**
 * Why `written` may not be replaced with `coming`, or with nothing. An edit that is the same as what is coming is
 * no obstacle: its author has sent it to the library.
 */
export function obstacleTo(
  folder: string,
  place: string,
  written: WrittenFile[],
  coming: WrittenFile[],
): string | undefined {
  const found = survey(folder, place, written, coming);
  if (found.written.length === 0 && found.others.length === 0) return undefined;
  const comingByPath = new Map(coming.map((file) => [file.path, file]));
  for (const { file, stats } of found.written) {
    const known = [file, comingByPath.get(file.path) ?? file];
    if (!isOneOf(known, `${folder}/${file.path}`, stats)) return EDITED;
  }
  if (found.others.length === 0) return undefined;
  if (overlaps(found.others, written)) return EDITED;
  if (overlaps(found.others, coming)) return written.length > 0 ? IN_THE_WAY : FOREIGN;
  return undefined;
}

/** Whether these very files are there. */
export function holds(folder: string, place: string, files: WrittenFile[]): boolean {
  const { written } = survey(folder, place, files);
  if (written.length < files.length) return false;
  return written.every(({ file, stats }) => isOneOf([file], `${folder}/${file.path}`, stats));
}

/**
 * A quick look, which reads no file. It is enough where nothing is to be replaced.
 * File times move in steps, so a file that is as old as `since` may have been edited after it.
 */
export function seemsUntouched(folder: string, files: WrittenFile[], since: number): boolean {
  return files.every(({ path, size }) => {
    const stats = statIfThere(`${folder}/${path}`);
    return stats?.isFile() && stats.size === size && stats.mtimeMs < since;
  });
}

/** Line ends are no edit, since git changes them at a checkout. At most, that doubles a file's size. */
function isOneOf(files: WrittenFile[], path: string, { size }: Stats): boolean {
  if (files.every((file) => size > 2 * file.size)) return false;
  const bytes = readFileSync(path);
  if (files.some(({ digest }) => digest === digestOf(bytes))) return true;
  const found = textDigest(bytes) ?? digestOf(bytes);
  return files.some((file) => found === (file.textDigest ?? file.digest));
}

/** Whether one of `paths` is one of the files, or a folder of one, or is inside one, on any kind of disk. */
function overlaps(paths: string[], files: WrittenFile[]): boolean {
  const own = new Set(files.map(({ path }) => folded(path)));
  const folders = new Set([...own].flatMap(ancestorsOf));
  const isInFile = (path: string): boolean => [path, ...ancestorsOf(path)].some((each) => own.has(each));
  return paths.map(folded).some((path) => folders.has(path) || isInFile(path));
}
