// The content of git's files, by id. An id means the same in every repository, so commits and channels share one copy.

import { createHash } from "node:crypto";
import { LARGEST_FILE, TOO_LARGE } from "../tree.js";
import { GitError, git, gitSync } from "./command.js";

export type Blobs = Map<string, Buffer | Error>;

/** A repository may hold far more than a library, so no more than this is loaded on the chance that it will be read. */
const MOST_BYTES_AHEAD = 64 * 2 ** 20;

/** A blob stays for as long as a library or a tree holds it. */
const loaded = new Map<string, WeakRef<Buffer>>();
const cleaner = new FinalizationRegistry<string>((id) => loadedBlob(id) ?? loaded.delete(id));

export function loadedBlob(id: string): Buffer | undefined {
  return loaded.get(id)?.deref();
}

/** Loads as many as fit in the budget, the smallest first, while the process goes on with other work. */
export async function streamBlobs(gitDir: string, ids: string[]): Promise<Blobs> {
  const batch = new Batch();
  if (ids.length === 0) return batch.blobs;
  const sizes = parseSizes(await git(catFile(gitDir, "--batch-check"), { input: toLines(ids) }));
  const chosen = batch.choose(sizes.sort((a, b) => a.size - b.size));
  await git(catFile(gitDir, "--batch"), { input: toLines(chosen), onOutput: (chunk) => batch.take(chunk) });
  return batch.blobs;
}

/** Loads the first, and as many of the others as fit in the budget. It holds up the process meanwhile. */
export function loadBlobsNow(gitDir: string, ids: string[]): Blobs {
  const batch = new Batch();
  const chosen = batch.choose(parseSizes(gitSync(catFile(gitDir, "--batch-check"), toLines(ids)).toString()));
  batch.take(gitSync(catFile(gitDir, "--batch"), toLines(chosen)));
  return batch.blobs;
}

/** Lets a commit give this very buffer for a file with the same content. */
export function shareBlob(bytes: Buffer, commit: string): void {
  remember(blobId(bytes, commit), bytes);
}

/** The id of a commit shows which hash its repository uses. */
export function blobId(bytes: Uint8Array, commit: string): string {
  const hash = createHash(commit.length === 40 ? "sha1" : "sha256");
  return hash.update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
}

interface Sized {
  id: string;
  size: number;
}

/** Takes in what `cat-file --batch` prints: for each blob the line "ID blob SIZE", the content, and a line end. */
class Batch {
  readonly blobs: Blobs = new Map();
  readonly #expected: Sized[] = [];
  #next = 0;
  /** How much of the next blob's output has come, and its content so far. */
  #taken = 0;
  #content: Buffer | undefined;

  /** Gives the ids to ask for. */
  choose(sizes: Sized[]): string[] {
    let total = 0;
    for (const { id, size } of sizes) {
      if (size > LARGEST_FILE) this.blobs.set(id, new Error(TOO_LARGE));
      else if (total + size <= MOST_BYTES_AHEAD) {
        this.#expected.push({ id, size });
        total += size;
      }
    }
    return this.#expected.map(({ id }) => id);
  }

  take(chunk: Buffer): void {
    for (let offset = 0; offset < chunk.length && this.#next < this.#expected.length; ) {
      const { id, size } = this.#expected[this.#next] as Sized;
      const heading = `${id} blob ${size}\n`.length;
      const whole = heading + size + 1;
      // Not a slice or from the pool, either of which would keep its neighbours in memory.
      this.#content ??= Buffer.allocUnsafeSlow(size);
      const piece = chunk.subarray(offset, offset + whole - this.#taken);
      const pastHeading = piece.subarray(Math.max(0, heading - this.#taken));
      pastHeading.copy(this.#content, Math.max(0, this.#taken - heading));
      offset += piece.length;
      this.#taken += piece.length;
      if (this.#taken < whole) return;
      this.blobs.set(id, loadedBlob(id) ?? remember(id, this.#content));
      this.#content = undefined;
      this.#taken = 0;
      this.#next++;
    }
  }
}

function catFile(gitDir: string, mode: string): string[] {
  return ["--git-dir", gitDir, "cat-file", mode, "--buffer"];
}

function toLines(ids: string[]): string {
  return ids.map((id) => `${id}\n`).join("");
}

function parseSizes(checked: string): Sized[] {
  return checked
    .trimEnd()
    .split("\n")
    .map((line) => {
      const [id = "", type, digits] = line.split(" ");
      if (type !== "blob") throw new GitError(`the repository lacks the content of a file (${id})`);
      return { id, size: Number(digits) };
    });
}

function remember(id: string, bytes: Buffer): Buffer {
  loaded.set(id, new WeakRef(bytes));
  cleaner.register(bytes, id);
  return bytes;
}
