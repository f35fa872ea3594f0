import { renameSync } from "node:fs";
import { codeOf } from "../support/errors.js";

const HELD = ["EPERM", "EACCES", "EBUSY"];
const DELAYS_MS = [10, 30, 100, 200, 400, 800, 1600];

/** On Windows a rename fails for as long as a virus scanner or an indexer has the file open, so it is tried again. */
export function rename(from: string, to: string): void {
  for (const delay of process.platform === "win32" ? DELAYS_MS : []) {
    try {
      renameSync(from, to);
      return;
    } catch (error) {
      if (!HELD.includes(codeOf(error) ?? "")) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, delay);
    }
  }
  renameSync(from, to);
}
