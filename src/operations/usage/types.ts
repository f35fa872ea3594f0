// What admins are given. It imports nothing, so that web pages can use it.

export const USAGE_METHOD = "cuecard/usage";
export const PEOPLE_METHOD = "cuecard/people";
export const STATUS_METHOD = "cuecard/status";

/** How many days of figures are kept, today included. */
export const RETENTION_DAYS = 90;

/** Uses by some key. There are no zeros. */
export type Breakdown = Record<string, number>;

export interface UsageFigures {
  count: number;
  /** Distinct known callers. Above 2,000 it is an estimate. */
  users: number;
  /** By UTC day, such as `2027-01-02`. */
  byDay: Breakdown;
  byHost: Breakdown;
}

export type UsageKind = "prompt" | "skill" | "subagent";

/** It is unknown if no use was counted, but a host had the file and did not report. */
export type UseVerdict = "used" | "unused" | "unknown";

export interface UsageRow extends UsageFigures {
  name: string;
  kind: UsageKind;
  /** In the report's days. */
  use: UseVerdict;
  /** The latest time at which a host had its file and did not report. */
  lastUnreported: string | null;
  /** The latest use that is on record, even before the report's first day. */
  lastUsed: string | null;
  byVersion: Breakdown;
  /** What is served now: a file's digest or, for a prompt in code, the server's version. */
  version: string | null;
  /** False for one that has been removed since it was used. */
  isServed: boolean;
}

/** `time` is in milliseconds since the epoch. */
export function verdictSince(time: number, row: Pick<UsageRow, "lastUsed" | "lastUnreported">): UseVerdict {
  const isSince = (last: string | null): boolean => last !== null && Date.parse(last) >= time;
  if (isSince(row.lastUsed)) return "used";
  return isSince(row.lastUnreported) ? "unknown" : "unused";
}

export interface UsageReport extends UsageFigures {
  /** The first and the last day that are counted. */
  from: string;
  to: string;
  /** The first day with any use on record. */
  since: string | null;
  retentionDays: number;
  /** The most used come first. */
  rows: UsageRow[];
  /** Why the figures may be too low. */
  warnings: string[];
}

export interface LibraryStatus {
  isReady: boolean;
  /** In the stable channel. A skill is not counted as a prompt too. */
  prompts: number;
  skills: number;
  releases: { channel: string; commit: string | null }[];
  /** As in a report's `release`. Absent from a server that is older than this field. */
  channels?: { name: string; ref: string; commit?: string; isMerged: boolean; overridden: string[] }[];
  problems: LibraryProblem[];
}

export interface LibraryProblem {
  id: string;
  file: string;
  line: number;
  severity: "error" | "warning";
  message: string;
  isStillServed?: boolean;
}

/** What one person's host has taken, by the marketplace or by sync. */
export interface PersonRow extends Pick<Holding, "commit" | "channel"> {
  user: string;
  host: string;
  /** It has what it would get now, as far as its channel's commit and its last request tell. */
  isCurrent: boolean;
  /** In ISO 8601. */
  lastSeen: string;
  /** The oldest first. Only if `days` is asked for. */
  had?: Holding[];
}

export interface Holding {
  /** Null for a library that is not a release from git. */
  commit: string | null;
  /** Null for a removed key, which got nothing. */
  channel: string | null;
  /** When the host took it, and when it last asked and had it, in ISO 8601. */
  from: string;
  to: string;
}
