// `cuecard.lock`: the commit of each git source.

import { isObject } from "../../../framework/protocol/guards.js";
import type { JsonObject } from "../../../framework/protocol/types.js";
import { NewerFormat, parseStored } from "../../../framework/storage/stored.js";
import { FileError } from "../../formats/report.js";
import { decode } from "../../formats/text.js";
import { isCommitHash } from "../../trees/git/remote.js";

export const LOCK = "cuecard.lock";
export const LOCK_VERSION = 1;

export interface Locked {
  /** As the manifest has it, less any credential. */
  git: string;
  ref: string;
  commit: string;
}

/** By the name of the source. */
export function parseLock(bytes: Buffer): Map<string, Locked> {
  const damaged = new FileError(
    "bad-lock",
    "the lock is damaged; run 'cuecard update' without a source, to write all of it again",
  );
  let lock: JsonObject;
  try {
    lock = parseStored(decode(bytes), LOCK, LOCK_VERSION);
  } catch (error) {
    throw error instanceof NewerFormat ? new NewerLock() : damaged;
  }
  if (!isObject(lock.sources) || !Object.values(lock.sources).every(isLocked)) throw damaged;
  return new Map(Object.entries(lock.sources as Record<string, Locked>));
}

export class NewerLock extends FileError {
  constructor() {
    super("bad-lock", "the lock was written by a newer Cuecard; upgrade this one");
  }
}

function isLocked(value: unknown): boolean {
  if (!isObject(value)) return false;
  return (
    [value.git, value.ref, value.commit].every((each) => typeof each === "string") && isCommitHash(`${value.commit}`)
  );
}
