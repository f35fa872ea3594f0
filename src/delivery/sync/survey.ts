// What lies at an item's place in a host's folder, and whose it is. No link is ever followed.

import { lstatSync, readdirSync, readFileSync, type Stats } from "node:fs";
import type { SyncFile } from "../../framework/protocol/sync.js";
import { codeOf } from "../../framework/support/errors.js";
import { digestOf } from "../../library/formats/digest.js";
import { ancestorsOf } from "../../library/trees/paths.js";
import { folded } from "./names.js";

const EDITED = "it was edited since sync wrote it";
const FOREIGN = "sync did not write it";

interface Survey {
  /** The files that sync wrote, as far as they are still there. */
  written: { file: SyncFile; stats: Stats }[];
  /** All else, such as the user's notes or a script's cache. A folder stands for all that is in it. */
  others: string[];
}

export function statsOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (codeOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

/** `written` is what sync last wrote at `place`. The folders of `coming` are looked into as well. */
export function survey(folder: string, place: string, written: SyncFile[], coming: SyncFile[] = []): Survey {
  const found: Survey = { written: [], others: [] };
  const byPath = new Map(written.map((file) => [file.path, file]));
  const entered = new Set([...written, ...coming].flatMap(({ path }) => ancestorsOf(path)));
  const visit = (path: string): void => {
    const stats = statsOf(`${folder}/${path}`);
    if (!stats) return;
    const file = byPath.get(path);
    if (file && stats.isFile()) found.written.push({ file, stats });
    else if (!entered.has(path) || !stats.isDirectory()) found.others.push(path);
    else for (const name of readdirSync(`${folder}/${path}`)) visit(`${path}/${name}`);
  };
  visit(place);
  return found;
}

/**
 * Why `written` may not be replaced with `coming`, or with nothing. An edit that is the same as what is coming is
 * no obstacle: its author has sent it to the library.
 */
export function obstacleTo(folder: string, place: string, written: SyncFile[], coming: SyncFile[]): string | undefined {
  const found = survey(folder, place, written, coming);
  const comingByPath = new Map(coming.map((file) => [file.path, file]));
  for (const { file, stats } of found.written) {
    const fitting = [file, comingByPath.get(file.path)].filter((each) => each?.size === stats.size);
    const digest = fitting.length > 0 && digestOf(readFileSync(`${folder}/${file.path}`));
    if (!fitting.some((each) => each?.digest === digest)) return EDITED;
  }
  const [ours, theirs] = [written, coming].map((files) => files.map(({ path }) => `${folded(path)}/`));
  for (const other of found.others.map((path) => `${folded(path)}/`)) {
    const overlaps = (path: string): boolean => path.startsWith(other) || other.startsWith(path);
    if (ours?.some(overlaps)) return EDITED;
    if (theirs?.some(overlaps)) return written.length > 0 ? "a file that sync did not write is in the way" : FOREIGN;
  }
  return undefined;
}

/** Whether exactly these files are there. */
export function holds(folder: string, place: string, files: SyncFile[]): boolean {
  return survey(folder, place, files).written.length === files.length && !obstacleTo(folder, place, files, []);
}

/** A quick look, which reads no file. It is enough where nothing is to be replaced. */
export function seemsUntouched(folder: string, files: SyncFile[], since: number): boolean {
  return files.every(({ path, size }) => {
    const stats = statsOf(`${folder}/${path}`);
    return stats?.isFile() && stats.size === size && stats.mtimeMs <= since;
  });
}
