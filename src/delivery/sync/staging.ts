// Changes a host's folder so that a crash at any moment leaves each item whole, and loses nothing of the user's.
//
// An item is built beside the host's folder, where no host looks, and then renamed into place. A folder cannot be
// renamed over another, so a skill or a plugin is replaced in steps:
//
//   skills/pdf → old/pdf      new/pdf → skills/pdf      the user's files: old/pdf → skills/pdf      old/pdf → trash
//
// Whatever is in old/ may hold the user's files, and is never deleted. `recover` undoes the first step or does the rest.

import { randomUUID } from "node:crypto";
import {
  accessSync,
  chmodSync,
  constants,
  mkdirSync,
  readdirSync,
  rmdirSync,
  rmSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { rename } from "../../framework/storage/rename.js";
import { ancestorsOf } from "../../library/trees/paths.js";
import type { DeliveredFile } from "../hosts/delivery.js";
import { statIfThere, survey, type WrittenFile } from "./survey.js";

type Move = [from: string, to: string];

/** Where the next version of a host's folder, or of a file of the user's, is built. */
export function draftPath(path: string): string {
  return join(dirname(path), `.cuecard-${basename(path)}`);
}

export class Staging {
  readonly #folder: string;
  readonly #beside: string;
  /** For a folder into which nothing can be renamed from outside, such as a mount. */
  readonly #inside: string;
  #chosenRoot: string | undefined;
  readonly #made = new Set<string>();

  constructor(hostFolder: string) {
    this.#folder = hostFolder;
    this.#beside = draftPath(hostFolder);
    this.#inside = join(hostFolder, ".cuecard-staging");
  }

  add(files: DeliveredFile[]): void {
    for (const { path, bytes, executable } of files) {
      const file = `${this.#root}/new/${path}`;
      this.#makeFolder(dirname(file));
      writeFileSync(file, bytes, { mode: executable ? 0o777 : 0o666, flag: "wx" });
    }
  }

  /** Puts what was added, if anything, in the place of `written`. The caller has found no obstacle to that. */
  replace(place: string, written: WrittenFile[], coming: WrittenFile[]): void {
    const live = `${this.#folder}/${place}`;
    const stats = statIfThere(live);
    if (coming.length === 0) {
      if (stats?.isDirectory()) this.#swap(place, written, coming);
      else if (stats) unlinkSync(live);
      this.#removeEmptyParents(place);
      return;
    }
    if (stats) this.#keepModes(place, written, coming);
    const lone = stats?.isDirectory() ? this.#onlyDifference(place, written, coming) : place;
    this.#makeFolder(dirname(live));
    if (lone) rename(`${this.#root}/new/${lone}`, `${this.#folder}/${lone}`);
    else this.#swap(place, written, coming);
  }

  /** Finishes what a crash has left, and takes the staging folder away. Gives the paths of what it could not move. */
  recover(writtenAt: (place: string) => WrittenFile[]): string[] {
    this.#chosenRoot = undefined;
    this.#made.clear();
    return [this.#beside, this.#inside].filter(statIfThere).flatMap((root) => {
      const old = `${root}/old`;
      const places = [root, old].every((path) => statIfThere(path)?.isDirectory()) ? readdirSync(old) : [];
      const stuck = places.filter((place) => !succeeds(() => this.#recoverPlace(root, place, writtenAt(place))));
      // Trash that cannot be deleted is in nobody's way.
      succeeds(() => rmSync(stuck.length > 0 ? `${root}/new` : root, { recursive: true, force: true }));
      return stuck.map((place) => `${old}/${place}`);
    });
  }

  #recoverPlace(root: string, place: string, written: WrittenFile[]): void {
    const old = `${root}/old`;
    if (!statIfThere(`${this.#folder}/${place}`)) {
      mkdirSync(this.#folder, { recursive: true });
      rename(`${old}/${place}`, `${this.#folder}/${place}`);
      return;
    }
    const { others } = survey(old, place, written);
    const stuck = others.filter((path) => !succeeds(() => move(`${old}/${path}`, `${this.#folder}/${path}`, [])));
    if (stuck.length > 0) throw new Error(`'${stuck[0]}' cannot be moved`);
    if (statIfThere(`${old}/${place}`)) rename(`${old}/${place}`, `${root}/trash-${randomUUID()}`);
  }

  /** If a step fails, those before it are undone. */
  #swap(place: string, written: WrittenFile[], coming: WrittenFile[]): void {
    const [live, old] = [this.#folder, `${this.#root}/old`];
    // Such a folder could be set aside, but never emptied.
    for (const { path } of survey(live, place, written).folders) accessSync(`${live}/${path}`, constants.W_OK);
    this.#makeFolder(old);
    rename(`${live}/${place}`, `${old}/${place}`);
    const moves: Move[] = [];
    try {
      if (coming.length > 0) rename(`${this.#root}/new/${place}`, `${live}/${place}`);
      for (const path of survey(old, place, written).others) move(`${old}/${path}`, `${live}/${path}`, moves);
    } catch (error) {
      for (const [from, to] of moves.reverse()) rename(to, from);
      this.#discard(`${live}/${place}`);
      rename(`${old}/${place}`, `${live}/${place}`);
      throw error;
    }
    this.#discard(`${old}/${place}`);
  }

  /** Most changes to a skill are to one file, and one rename makes those with no moment at which the skill is away. */
  #onlyDifference(place: string, written: WrittenFile[], coming: WrittenFile[]): string | undefined {
    const hasSamePaths = written.length === coming.length && written.every(({ path }, at) => path === coming[at]?.path);
    if (!hasSamePaths || survey(this.#folder, place, written).written.length < written.length) return undefined;
    const differing = coming.filter(
      ({ digest, executable }, at) => digest !== written[at]?.digest || executable !== written[at]?.executable,
    );
    return differing.length === 1 ? differing[0]?.path : undefined;
  }

  /** Who may read a file or folder is for the user to say, and whether a file runs is for the library. */
  #keepModes(place: string, written: WrittenFile[], coming: WrittenFile[]): void {
    const found = survey(this.#folder, place, written);
    const fresh = `${this.#root}/new`;
    const comingByPath = new Map(coming.map((file) => [file.path, file]));
    for (const { file, stats } of found.written) {
      const successor = comingByPath.get(file.path);
      const runBits = successor?.executable ? (stats.mode & 0o444) >> 2 : 0;
      if (successor) chmodSync(`${fresh}/${file.path}`, (stats.mode & 0o666) | runBits);
    }
    for (const { path, stats } of found.folders) {
      if (statIfThere(`${fresh}/${path}`)?.isDirectory()) chmodSync(`${fresh}/${path}`, stats.mode | 0o700);
    }
  }

  #removeEmptyParents(place: string): void {
    for (const parent of ancestorsOf(place).filter(Boolean)) {
      if (succeeds(() => rmdirSync(`${this.#folder}/${parent}`))) this.#made.delete(`${this.#folder}/${parent}`);
    }
  }

  #discard(path: string): void {
    if (statIfThere(path)) rename(path, `${this.#root}/trash-${randomUUID()}`);
  }

  get #root(): string {
    this.#chosenRoot ??= this.#reachesFromBeside() ? this.#beside : this.#inside;
    return this.#chosenRoot;
  }

  /** Only a rename shows it, since a bind mount has its parent's device number. */
  #reachesFromBeside(): boolean {
    if (!statIfThere(this.#folder)) return true;
    return succeeds(() => {
      mkdirSync(`${this.#beside}/probe`, { recursive: true });
      rename(`${this.#beside}/probe`, this.#inside);
      rmdirSync(this.#inside);
    });
  }

  #makeFolder(path: string): void {
    if (!this.#made.has(path)) mkdirSync(path, { recursive: true });
    this.#made.add(path);
  }
}

/** Replaces nothing: folders are merged, and a file whose name has been taken meanwhile gets a longer one. */
function move(from: string, to: string, moves: Move[]): void {
  const occupant = statIfThere(to);
  if (occupant?.isDirectory() && statIfThere(from)?.isDirectory()) {
    for (const name of readdirSync(from)) move(`${from}/${name}`, `${to}/${name}`, moves);
    return;
  }
  const destination = occupant ? `${to}.${Date.now()}` : to;
  makeFolderLike(dirname(from), dirname(to));
  rename(from, destination);
  moves.push([from, destination]);
}

function makeFolderLike(model: string, path: string): void {
  if (statIfThere(path)) return;
  makeFolderLike(dirname(model), dirname(path));
  mkdirSync(path, { mode: statIfThere(model)?.mode });
}

function succeeds(action: () => void): boolean {
  try {
    action();
    return true;
  } catch {
    return false;
  }
}
