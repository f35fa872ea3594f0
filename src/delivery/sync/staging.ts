// Changes a host's folder so that a crash at any moment leaves each item whole, and loses nothing of the user's.
//
// An item is built beside the host's folder, where no host looks, and then renamed into place. A folder cannot be
// renamed over another, so a skill is replaced in steps:
//
//   skills/pdf → old/pdf      new/pdf → skills/pdf      the user's files: old/pdf → skills/pdf      old/pdf → trash/pdf
//
// Whatever is in old/ may hold the user's files, and is never deleted. `recover` undoes the first step or does the rest.

import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, renameSync, rmSync, unlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { SyncFile } from "../../framework/protocol/sync.js";
import type { Content } from "./origins/origin.js";
import { statsOf, survey } from "./survey.js";

export class Staging {
  readonly #folder: string;
  readonly #root: string;
  readonly #made = new Set<string>();

  constructor(hostFolder: string) {
    this.#folder = hostFolder;
    this.#root = join(dirname(hostFolder), `.cuecard-${basename(hostFolder)}`);
  }

  add(contents: Content[]): void {
    for (const { path, bytes, executable } of contents) {
      const file = `${this.#root}/new/${path}`;
      this.#makeFolder(dirname(file));
      writeFileSync(file, bytes, { mode: executable ? 0o777 : 0o666, flag: "wx" });
    }
  }

  /** Puts what was added, if anything, in the place of `written`. The caller has found no obstacle to that. */
  replace(place: string, written: SyncFile[], coming: SyncFile[]): void {
    const [live, fresh, old] = [this.#folder, `${this.#root}/new`, `${this.#root}/old`];
    if (coming.length > 0) this.#makeFolder(live);
    const stats = statsOf(`${live}/${place}`);
    const lone = stats?.isDirectory() ? this.#onlyDifference(place, written, coming) : place;
    if (lone && coming.length > 0) renameSync(`${fresh}/${lone}`, `${live}/${lone}`);
    else if (stats?.isFile()) unlinkSync(`${live}/${place}`);
    else if (stats) {
      this.#makeFolder(old);
      renameSync(`${live}/${place}`, `${old}/${place}`);
      if (coming.length > 0) renameSync(`${fresh}/${place}`, `${live}/${place}`);
      this.#retire(place, written);
    }
  }

  /** Finishes what a crash or an error has left, and takes the staging folder away. */
  recover(writtenAt: (place: string) => SyncFile[]): void {
    const old = `${this.#root}/old`;
    if (!statsOf(this.#root)) return;
    for (const place of [this.#root, old].every((path) => statsOf(path)?.isDirectory()) ? readdirSync(old) : []) {
      if (statsOf(`${this.#folder}/${place}`)) this.#retire(place, writtenAt(place));
      else move(`${old}/${place}`, `${this.#folder}/${place}`);
    }
    rmSync(this.#root, { recursive: true, force: true });
    this.#made.clear();
  }

  /** Most changes to a skill are to one file, and one rename makes those with no moment at which the skill is away. */
  #onlyDifference(place: string, written: SyncFile[], coming: SyncFile[]): string | undefined {
    const hasSamePaths = written.length === coming.length && written.every(({ path }, at) => path === coming[at]?.path);
    if (!hasSamePaths || survey(this.#folder, place, written).written.length < written.length) return undefined;
    const differing = coming.filter(
      ({ digest, executable }, at) => digest !== written[at]?.digest || executable !== written[at]?.executable,
    );
    return differing.length === 1 ? differing[0]?.path : undefined;
  }

  #retire(place: string, written: SyncFile[]): void {
    const [old, trash] = [`${this.#root}/old`, `${this.#root}/trash-${randomUUID()}`];
    for (const path of survey(old, place, written).others) move(`${old}/${path}`, `${this.#folder}/${path}`);
    if (statsOf(`${old}/${place}`)) renameSync(`${old}/${place}`, trash);
  }

  #makeFolder(path: string): void {
    if (!this.#made.has(path)) mkdirSync(path, { recursive: true });
    this.#made.add(path);
  }
}

/** Replaces nothing: folders are merged, and a file whose name has been taken meanwhile gets a longer one. */
function move(from: string, to: string): void {
  const occupant = statsOf(to);
  if (occupant?.isDirectory() && statsOf(from)?.isDirectory()) {
    for (const name of readdirSync(from)) move(`${from}/${name}`, `${to}/${name}`);
  } else {
    mkdirSync(dirname(to), { recursive: true });
    renameSync(from, occupant ? `${to}.${Date.now()}` : to);
  }
}
