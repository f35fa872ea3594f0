// The content of git's files, by id. An id means the same in every repository, so commits and channels share one copy.

import { createHash } from "node:crypto";
import { LARGEST_FILE, TOO_LARGE } from "../tree.js";
import { gitSync } from "./command.js";

const MOST_BYTES_AHEAD = 32 * 2 ** 20;

/** A blob stays for as long as a library or a tree holds it. */
const loaded = new Map<string, WeakRef<Buffer>>();
const cleaner = new FinalizationRegistry<string>((id) => loadedBlob(id) ?? loaded.delete(id));

export function loadedBlob(id: string): Buffer | undefined {
  return loaded.get(id)?.deref();
}

/** Reads the first blob, and as many of the others as fit in a budget. One that cannot be had gives an error. */
export function loadBlobs(gitDir: string, ids: string[]): Map<string, Buffer | Error> {
  const ask = (mode: string, wanted: string[]): Buffer =>
    gitSync(["--git-dir", gitDir, "cat-file", mode, "--buffer"], `${wanted.join("\n")}\n`);
  const blobs = new Map<string, Buffer | Error>();
  const sizes = new Map<string, number>();
  let total = 0;
  for (const line of ask("--batch-check", ids).toString().trimEnd().split("\n")) {
    const [id = "", type, digits] = line.split(" ");
    const size = Number(digits);
    if (type !== "blob") blobs.set(id, new Error("the repository lacks this file's content"));
    else if (size > LARGEST_FILE) blobs.set(id, new Error(TOO_LARGE));
    else if (total + size <= MOST_BYTES_AHEAD) {
      sizes.set(id, size);
      total += size;
    }
  }
  if (sizes.size === 0) return blobs;

  // Each is a line of header, the content and a line end.
  const output = ask("--batch", [...sizes.keys()]);
  let offset = 0;
  for (const [id, size] of sizes) {
    const start = output.indexOf("\n", offset) + 1;
    offset = start + size + 1;
    // Not a slice or from the pool, either of which would keep its neighbours in memory.
    const bytes = Buffer.allocUnsafeSlow(size);
    output.copy(bytes, 0, start, start + size);
    blobs.set(id, bytes);
    remember(id, bytes);
  }
  return blobs;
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

function remember(id: string, bytes: Buffer): void {
  loaded.set(id, new WeakRef(bytes));
  cleaner.register(bytes, id);
}
