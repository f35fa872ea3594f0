// The last release of each ref, for a server that starts when it cannot be told which commit is the release.

import { join } from "node:path";
import { isObject } from "../../framework/protocol/guards.js";
import { readStored, writeStored } from "../../framework/storage/stored.js";
import { digestOf } from "../formats/digest.js";
import { RECORDS } from "../trees/git/copy.js";
import type { Mirror } from "../trees/git/mirror.js";
import { isCommitHash } from "../trees/git/remote.js";

export const RECORD_VERSION = 2;

/** All that it takes to read a release again. */
export interface Pin {
  readonly commit: string;
  /** The later commits whose rules it is also under, newest first. */
  readonly under: readonly string[];
  /** Only from a record of version 1: the commit of each git source that had no lock, by its name. */
  readonly sources?: Readonly<Record<string, string>>;
}

export function isSamePin(a: Pin, b: Pin): boolean {
  return JSON.stringify([a.commit, a.under, a.sources]) === JSON.stringify([b.commit, b.under, b.sources]);
}

/** The newest commit that has a say in it. */
export function newestIn({ commit, under }: Pin): string {
  return under[0] ?? commit;
}

/** Nothing for what is damaged, or of a later format. */
export function asPin(value: unknown): Pin | undefined {
  if (!isObject(value) || (value.version !== 1 && value.version !== RECORD_VERSION)) return undefined;
  const { commit, under = [], sources = {} } = value;
  if (!Array.isArray(under) || !isObject(sources)) return undefined;
  const isHash = (each: unknown): boolean => typeof each === "string" && isCommitHash(each);
  if (![commit, ...under, ...Object.values(sources)].every(isHash)) return undefined;
  return { commit, under, sources: Object.keys(sources).length > 0 ? sources : undefined } as Pin;
}

export function readRecord(mirror: Mirror, ref: string): Pin | undefined {
  return asPin(readStored(recordPath(mirror, ref), RECORD_VERSION));
}

export async function writeRecord(mirror: Mirror, ref: string, pin: Pin): Promise<void> {
  await mirror.hold(ref, pin.commit, newestIn(pin));
  writeStored(recordPath(mirror, ref), { version: RECORD_VERSION, ...pin });
}

function recordPath(mirror: Mirror, ref: string): string {
  return join(mirror.path, RECORDS, `${digestOf(Buffer.from(ref)).slice(-24)}.json`);
}
