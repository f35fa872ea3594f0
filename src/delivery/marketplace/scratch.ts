import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isRunning } from "../../framework/storage/lock.js";
import { codeOf } from "../../framework/support/errors.js";

const PREFIX = "cuecard-marketplace-";

let root: string | undefined;

/** A new folder that only this user can read, and that lasts no longer than the process. */
export async function makeScratchFolder(): Promise<string> {
  if (root) {
    try {
      return await mkdtemp(join(root, "repository-"));
    } catch (error) {
      // The system may have tidied its temporary folder.
      if (codeOf(error) !== "ENOENT") throw error;
    }
  } else {
    removeLeftovers();
  }
  const made = mkdtempSync(join(tmpdir(), `${PREFIX}${process.pid}-`));
  process.once("exit", () => remove(made));
  root = made;
  return mkdtemp(join(made, "repository-"));
}

/** Those of servers that were killed. In a container, the last one had this process's id. */
function removeLeftovers(): void {
  for (const name of readdirSync(tmpdir())) {
    const pid = name.startsWith(PREFIX) ? Number.parseInt(name.slice(PREFIX.length), 10) : 0;
    if (pid > 0 && (pid === process.pid || !isRunning(pid))) remove(join(tmpdir(), name));
  }
}

function remove(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch {
    // It is another user's.
  }
}
