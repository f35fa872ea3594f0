import { spawn } from "node:child_process";
import { constants, setPriority } from "node:os";
import { json } from "node:stream/consumers";
import type { LoadReport, Problem } from "../../library/index.js";
import { installation } from "./installation.js";

/**
 * Runs `cuecard check` in a process of its own, at low priority: it reads the whole folder, and must not hold up the
 * next keystroke, save or request. Resolves to nothing if the check was aborted or could not run.
 */
export async function checkApart(folder: string, signal?: AbortSignal): Promise<Problem[] | undefined> {
  const args = [installation.script, "check", "--json", "--", folder];
  const child = spawn(process.execPath, args, { signal, stdio: ["ignore", "pipe", "ignore"] }).on("error", () => {});
  try {
    if (child.pid) setPriority(child.pid, constants.priority.PRIORITY_BELOW_NORMAL);
    return ((await json(child.stdout)) as LoadReport).problems;
  } catch {
    return undefined;
  }
}
