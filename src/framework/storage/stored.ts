// The JSON files that Cuecard keeps between runs. Each has a format version, and is replaced in one step.

import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isObject } from "../protocol/guards.js";
import type { JsonObject } from "../protocol/types.js";
import { codeOf } from "../support/errors.js";
import { rename } from "./rename.js";

/** The folder for them, in the home folder or in a project. */
export const STORAGE_FOLDER = ".cuecard";

/** A stored file that is there, but is not what Cuecard wrote. */
export class DamagedFile extends Error {
  constructor(path: string) {
    super(`'${path}' is damaged. Restore it, or delete it.`);
  }
}

/** A stored file that only a later release can read. */
export class NewerFormat extends Error {
  constructor(path: string) {
    super(`'${path}' was written by a newer Cuecard. Upgrade this one.`);
  }
}

/** Nothing, if there is no such file. Throws for one that is damaged, or whose format is newer than `version`. */
export function readStored(path: string, version: number): JsonObject | undefined {
  try {
    return parseStored(readFileSync(path, "utf8"), path, version);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw error;
  }
}

export function parseStored(text: string, path: string, version: number): JsonObject {
  let stored: unknown;
  try {
    stored = JSON.parse(text);
  } catch {
    throw new DamagedFile(path);
  }
  return checkStored(path, stored, version);
}

/** For what has been parsed from `path`, in any format. Throws as `readStored` does. */
export function checkStored(path: string, stored: unknown, version: number): JsonObject {
  if (!isObject(stored) || typeof stored.version !== "number") throw new DamagedFile(path);
  if (stored.version > version) throw new NewerFormat(path);
  return stored;
}

/** Deletes what a `writeStored` that was killed has left. None may be under way. */
export function removeDrafts(path: string): void {
  const isDraft = (name: string): boolean => name.startsWith(`${basename(path)}.`) && name.endsWith(".tmp");
  for (const name of readdirSync(dirname(path)).filter(isDraft)) rmSync(join(dirname(path), name), { force: true });
}

export function writeStored(path: string, value: { version: number }, mode?: number): void {
  replaceFile(path, `${JSON.stringify(value, null, "\t")}\n`, mode);
}

/** A reader, or a crash, finds the old file or the new one. */
export function replaceFile(path: string, text: string, mode = 0o666): void {
  const draft = `${path}.${randomUUID()}.tmp`;
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(draft, text, { mode, flag: "wx", flush: true });
    rename(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}
