// A folder on disk. What has been read stays as it was read until `refresh()`, which tells whether it is still true.

import type { Dirent, Stats } from "node:fs";
import { resolve } from "node:path";
import { parentOf, withSlashes } from "./paths.js";
import {
  type EntryKind,
  type FileTree,
  type FolderListing,
  LARGEST_FILE,
  type LinkEnd,
  sortedListing,
  TOO_LARGE,
} from "./tree.js";

// To import these would load their streams, promises and worker threads too, at every start.
const { closeSync, constants, fstatSync, lstatSync, openSync, readdirSync, readSync, realpathSync, statSync } =
  process.getBuiltinModule("node:fs");
const { isDeepStrictEqual } = process.getBuiltinModule("node:util");

/** A file that has become a link or a pipe since it was listed is neither followed nor waited for. */
const READ_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

type Stamp = Pick<Stats, "ino" | "size" | "ctimeMs">;

/** All that was read of a tree, as plain data. */
export interface Stamps {
  entries: [path: string, Stamp][];
  links: [path: string, LinkEnd | null][];
}

interface Looked<Value> {
  value: Value;
  /** While it stays the same, so does the value. Without one, only another look can tell. */
  stamp?: Stamp;
}

/** The answers to one kind of question about paths. A failure is an answer like any other. */
class Answers<Value> {
  readonly known = new Map<string, Looked<Value | Error> & { isUsed: boolean }>();

  constructor(readonly look: (path: string) => Looked<Value>) {}

  get(path: string): Value {
    let answer = this.known.get(path);
    if (!answer) {
      const { value, stamp } = this.#attempt(path);
      answer = { value, stamp, isUsed: true };
      this.known.set(path, answer);
    }
    answer.isUsed = true;
    if (answer.value instanceof Error) throw answer.value;
    return answer.value;
  }

  /** Says whether the answer has changed. */
  refresh(path: string): boolean {
    const answer = this.known.get(path);
    if (!answer || (answer.stamp && hasStamp(path, answer.stamp))) return false;
    const { value, stamp } = this.#attempt(path);
    answer.stamp = stamp;
    if (isDeepStrictEqual(value, answer.value)) return false;
    answer.value = value;
    return true;
  }

  #attempt(path: string): Looked<Value | Error> {
    try {
      return this.look(path);
    } catch (error) {
      return { value: error as Error };
    }
  }
}

export class DiskTree implements FileTree {
  readonly location: string;
  readonly isOnThisMachine = true;
  readonly #given: string;
  readonly #listings = new Answers(readListing);
  readonly #files = new Answers(readFile);
  readonly #links = new Answers(followLink);
  readonly #all = [this.#listings, this.#files, this.#links];

  constructor(path: string) {
    this.#given = path;
    this.location = withSlashes(resolve(path));
  }

  get root(): string {
    const end = this.follow(this.location);
    if (!end) throw Object.assign(new Error(`There is no folder '${this.#given}'`), { path: this.location });
    if (end.kind !== "folder") throw new Error(`'${this.#given}' is a file, not a folder`);
    return end.path;
  }

  list(folder: string): FolderListing {
    return this.#listings.get(folder);
  }

  read(file: string): Buffer {
    return this.#files.get(file).bytes;
  }

  isExecutable(file: string): boolean {
    return this.#files.get(file).isExecutable;
  }

  follow(link: string): LinkEnd | undefined {
    return this.#links.get(link);
  }

  /** Whether all that has been read was last changed before `time`. A reading that began later is then of one state. */
  isOlderThan(time: number): boolean {
    return [this.#listings, this.#files].every(({ known }) => {
      for (const { stamp } of known.values()) if (!stamp || stamp.ctimeMs >= time) return false;
      return true;
    });
  }

  /** For `isUnchanged`, in another process. Nothing, if some file or folder is too new to have a stamp. */
  stamps(): Stamps | undefined {
    const entries: Stamps["entries"] = [];
    for (const [path, { stamp }] of [...this.#listings.known, ...this.#files.known]) {
      if (!stamp) return undefined;
      entries.push([path, stamp]);
    }
    return { entries, links: [...this.links()].map((link) => [link, this.follow(link) ?? null]) };
  }

  /** Every path that has been asked about. */
  paths(): string[] {
    return this.#all.flatMap(({ known }) => [...known.keys()]);
  }

  links(): Iterable<string> {
    return this.#links.known.keys();
  }

  knows(path: string): boolean {
    return this.#all.some(({ known }) => known.has(path));
  }

  /** The folders in which a change could alter an answer. */
  folders(): Set<string> {
    const folders = new Set(this.#listings.known.keys());
    for (const link of this.#links.known.keys()) folders.add(parentOf(link));
    return folders;
  }

  /** Looks at the paths again, and says whether any answer has changed. */
  refresh(paths: Iterable<string>): boolean {
    let hasChanged = false;
    for (const path of paths) {
      for (const answers of this.#all) if (answers.refresh(path)) hasChanged = true;
    }
    return hasChanged;
  }

  /** Drops what has not been asked for since the last call. */
  forgetUnused(): void {
    for (const { known } of this.#all) {
      for (const [path, answer] of known) {
        if (answer.isUsed) answer.isUsed = false;
        else known.delete(path);
      }
    }
  }
}

/** Whether a tree would give the same answers as the one that had these stamps. */
export function isUnchanged({ entries, links }: Stamps): boolean {
  const leadsAsBefore = links.every(([link, place]) => isDeepStrictEqual(followLink(link).value ?? null, place));
  return leadsAsBefore && entries.every(([path, stamp]) => hasStamp(path, stamp));
}

function readListing(folder: string): Looked<FolderListing> {
  const stamp = trustedStamp(lstatSync(folder || "/"));
  const entries = readdirSync(folder || "/", { withFileTypes: true });
  return { stamp, value: sortedListing(entries.map((entry) => [entry.name, kindOf(entry)])) };
}

function readFile(path: string): Looked<{ bytes: Buffer; isExecutable: boolean }> {
  const descriptor = openSync(path, READ_FLAGS);
  try {
    const stats = fstatSync(descriptor);
    if (stats.size > LARGEST_FILE) throw new Error(TOO_LARGE);
    const stamp = trustedStamp(stats);
    const buffer = Buffer.allocUnsafe(stats.size);
    const size = readSync(descriptor, buffer, 0, stats.size, 0);
    const bytes = size === stats.size ? buffer : buffer.subarray(0, size);
    return { stamp, value: { bytes, isExecutable: (stats.mode & 0o100) !== 0 } };
  } finally {
    closeSync(descriptor);
  }
}

function followLink(link: string): Looked<LinkEnd | undefined> {
  try {
    const real = realpathSync.native(link || "/");
    return { value: { path: withSlashes(real), kind: kindOf(statSync(real)) as LinkEnd["kind"] } };
  } catch {
    return { value: undefined };
  }
}

function kindOf(entry: Dirent | Stats): EntryKind {
  if (entry.isFile()) return "file";
  if (entry.isDirectory()) return "folder";
  return entry.isSymbolicLink() ? "link" : "other";
}

/** A file system's clock moves in steps, and a second write within the same step would leave the same stamp. */
function trustedStamp({ ino, size, ctimeMs }: Stats): Stamp | undefined {
  const step = ctimeMs % 1000 === 0 ? 2000 : 20;
  return Math.abs(Date.now() - ctimeMs) > step ? { ino, size, ctimeMs } : undefined;
}

function hasStamp(path: string, { ino, size, ctimeMs }: Stamp): boolean {
  try {
    const now = lstatSync(path);
    return now.ctimeMs === ctimeMs && now.size === size && now.ino === ino;
  } catch {
    return false;
  }
}
