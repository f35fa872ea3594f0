import { homedir } from "node:os";
import { join } from "node:path";

/** Where git's copies and compiled files are kept: in `data`, or else in the user's cache folder. */
export function dataFolder(data: string | undefined): string {
  return data ?? join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "cuecard");
}
