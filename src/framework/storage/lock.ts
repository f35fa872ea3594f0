// A lock between processes. Each one that wants it makes a file of its own, and has the lock if it then sees no other
// living process's file. No name is used twice, so a dead process's file can be deleted without a race.

import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, rmSync, statSync, utimes, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { basename, dirname, join } from "node:path";
import { codeOf } from "../support/errors.js";
import { sleep } from "../support/timers.js";
import { removeDrafts } from "./stored.js";

const HEARTBEAT_MS = 5000;
/** For a process on another machine, or one whose id has been given to another since. */
const SILENT_FOR_DEAD_MS = 60_000;
const LONGEST_WAIT_MS = 10 * 60_000;
const NOTICE_AFTER_MS = 1000;

/** Runs `work` while no other call, in any process, has the lock on `path`. `onWait` is called once, if that is slow. */
export async function withLock<T>(path: string, work: () => Promise<T>, onWait?: () => void): Promise<T> {
  const own = `${path}.lock.${randomUUID()}.${process.pid}.${machine()}`;
  mkdirSync(dirname(path), { recursive: true });
  const heartbeat = setInterval(() => utimes(own, new Date(), new Date(), () => {}), HEARTBEAT_MS);
  const notice = onWait && setTimeout(onWait, NOTICE_AFTER_MS);
  try {
    for (const deadline = Date.now() + LONGEST_WAIT_MS; ; await sleep(20 + Math.random() * 100)) {
      writeFileSync(own, "", { flag: "wx" });
      const rival = livingRival(path, own);
      if (!rival) break;
      rmSync(own);
      if (Date.now() > deadline) throw new Error(`Another process has held the lock '${rival}' for ten minutes.`);
    }
    clearTimeout(notice);
    removeDrafts(path);
    return await work();
  } finally {
    clearTimeout(notice);
    clearInterval(heartbeat);
    rmSync(own, { force: true });
  }
}

function livingRival(path: string, own: string): string | undefined {
  const [folder, prefix] = [dirname(path), `${basename(path)}.lock.`];
  // The folder may be on another machine, whose clock differs.
  const now = statSync(own).mtimeMs;
  for (const name of readdirSync(folder)) {
    const file = join(folder, name);
    if (!name.startsWith(prefix) || name === basename(own)) continue;
    const [, pid, host] = name.slice(prefix.length).split(".");
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats) continue;
    if (now - stats.mtimeMs < SILENT_FOR_DEAD_MS && (host !== machine() || isRunning(Number(pid)))) return file;
    rmSync(file, { force: true });
  }
  return undefined;
}

function machine(): string {
  return hostname().replace(/[^\w-]/g, "-");
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}
