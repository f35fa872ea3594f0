// The last release of each ref, for a server that starts when it cannot be told which commit is the release.

import { join } from "node:path";
import { isObject } from "../../framework/protocol/guards.js";
import { readStored, writeStored } from "../../framework/storage/stored.js";
import { digestOf } from "../formats/digest.js";
import type { Snapshot } from "../reader/snapshot.js";
import type { Mirror } from "../trees/git/mirror.js";
import { isCommitHash } from "../trees/git/remote.js";

const FORMAT_VERSION = 1;

/** All that it takes to read a release again. */
export interface Pin {
  version: number;
  commit: string;
  /** The commit of each git source, by its name. */
  sources: Record<string, string>;
}

export function pinOf({ library }: Snapshot): Pin {
  const sources = Object.fromEntries(library.sources.flatMap(({ name, commit }) => (commit ? [[name, commit]] : [])));
  return { version: FORMAT_VERSION, commit: library.commit as string, sources };
}

/** Nothing for what is damaged, or of a later format. */
export function asPin(value: unknown): Pin | undefined {
  if (!isObject(value) || value.version !== FORMAT_VERSION || !isObject(value.sources)) return undefined;
  const commits = [value.commit, ...Object.values(value.sources)];
  return commits.every((each) => typeof each === "string" && isCommitHash(each))
    ? (value as unknown as Pin)
    : undefined;
}

export function readRecord(mirror: Mirror, ref: string): Pin | undefined {
  return asPin(readStored(pathOf(mirror, ref), FORMAT_VERSION));
}

export async function writeRecord(mirror: Mirror, ref: string, pin: Pin): Promise<void> {
  await mirror.hold(ref, pin.commit);
  writeStored(pathOf(mirror, ref), pin);
}

function pathOf(mirror: Mirror, ref: string): string {
  return join(mirror.path, "releases", `${digestOf(Buffer.from(ref)).slice(-24)}.json`);
}
