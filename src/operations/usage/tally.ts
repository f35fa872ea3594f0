import { isObject } from "../../framework/protocol/guards.js";
import { Counts, OTHER } from "./counts.js";
import { PeopleSample, type StoredPeople } from "./people.js";
import type { Subject } from "./subjects.js";
import type { Breakdown } from "./types.js";

export const MOST_HOSTS = 32;
export const MOST_VERSIONS = 32;

export type SubjectName = Pick<Subject, "name" | "fullName" | "kind">;

export interface StoredTally extends SubjectName {
  count: number;
  lastUsed: number;
  byHost: Breakdown;
  byVersion: Breakdown;
  people: StoredPeople;
}

/** The uses of one prompt, skill or subagent. */
export class Tally {
  count = 0;
  /** In milliseconds since the epoch. */
  lastUsed = 0;
  readonly byHost = new Counts();
  readonly byVersion = new Counts();
  readonly people = new PeopleSample();
  readonly identity: SubjectName;

  constructor({ name, fullName, kind }: SubjectName) {
    this.identity = { name, fullName, kind };
  }

  addUse(time: number, host: string, version: string, pseudonym: number | undefined): void {
    this.count++;
    this.lastUsed = time;
    this.byHost.add(host, 1);
    // A report can name any version.
    this.byVersion.add(this.byVersion.has(version) || this.byVersion.size < 2 * MOST_VERSIONS ? version : OTHER, 1);
    if (pseudonym !== undefined) this.people.add(pseudonym);
  }

  addAll(other: StoredTally): void {
    this.count += other.count;
    this.lastUsed = Math.max(this.lastUsed, other.lastUsed);
    this.byHost.addAll(other.byHost);
    this.byVersion.addAll(other.byVersion);
    this.people.addAll(other.people);
  }

  toJSON(): StoredTally {
    const { identity, count, lastUsed } = this;
    const byHost = this.byHost.largest(MOST_HOSTS);
    const byVersion = this.byVersion.largest(MOST_VERSIONS);
    return { ...identity, count, lastUsed, byHost, byVersion, people: this.people.toJSON() };
  }
}

export function isStoredTally(value: unknown): value is StoredTally {
  if (!isObject(value) || !isObject(value.people)) return false;
  const { name, fullName, kind, count, lastUsed, byHost, byVersion, people } = value;
  return (
    [name, fullName, kind, people.pseudonyms].every((text) => typeof text === "string") &&
    [count, lastUsed, people.oneIn].every(isPositive) &&
    !Number.isNaN(new Date(lastUsed as number).getTime()) &&
    [byHost, byVersion].every((counts) => isObject(counts) && Object.values(counts).every(isPositive))
  );
}

function isPositive(value: unknown): boolean {
  return Number.isSafeInteger(value) && (value as number) > 0;
}
