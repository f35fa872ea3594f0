// What one person's host has had, and when.

import { isObject, isStringList } from "../../framework/protocol/guards.js";
import { DamagedFile, parseStored } from "../../framework/storage/stored.js";
import type { Holding } from "./types.js";

const FORMAT_VERSION = 1;
const MOST_HOLDINGS = 2000;

export interface History {
  readonly version: number;
  readonly user: string;
  readonly host: string;
  /** In ISO 8601, as all its times are. */
  readonly lastSeen: string;
  /** Of the files that it last took. */
  readonly digest: string;
  /** For a channel: the commit of stable that its branch then lay over. */
  readonly stable?: string;
  /** Set if it was last offered other files than those. */
  readonly isBehind: boolean;
  /** The oldest first. */
  readonly had: readonly Holding[];
}

export interface Visit extends Pick<Holding, "commit" | "channel">, Pick<History, "stable"> {
  readonly user: string;
  readonly host: string;
  /** Of the files that it is offered. */
  readonly digest: string;
  /** It takes them. Otherwise it only asks what there is. */
  readonly isFetch: boolean;
}

/** A host that asks, and is offered the files that it has, has that commit too. One that takes nothing has nothing. */
export function afterVisit(before: History | undefined, visit: Visit, now: string): History | undefined {
  const { user, host, digest, commit, channel, stable } = visit;
  if (!visit.isFetch && before?.digest !== digest) return before && { ...before, lastSeen: now, isBehind: true };

  const had = [...(before?.had ?? [])];
  const last = had.at(-1);
  const isSame = last && last.commit === commit && last.channel === channel && before?.digest === digest;
  if (isSame) had[had.length - 1] = { ...last, to: now };
  else had.push({ commit, channel, from: now, to: now });
  return {
    version: FORMAT_VERSION,
    user,
    host,
    lastSeen: now,
    digest,
    stable,
    isBehind: false,
    had: had.slice(-MOST_HOLDINGS),
  };
}

/** With only what the host had at `time` or later. Nothing, if it has not been seen since. */
export function since(history: History, time: string): History | undefined {
  if (history.lastSeen < time) return undefined;
  // A host has a commit until it takes the next.
  const had = history.had.filter((_, index) => (history.had[index + 1]?.from ?? time) >= time);
  return { ...history, had };
}

/** Throws for a text that is damaged, or in a newer format. */
export function parseHistory(text: string, id: string): History {
  const place = `deliveries/${id}.json`;
  const stored = parseStored(text, place, FORMAT_VERSION);
  const { user, host, lastSeen, digest, had } = stored;
  const isHolding = (each: unknown): boolean => isObject(each) && isStringList([each.from, each.to]);
  if (!isStringList([user, host, lastSeen, digest]) || !Array.isArray(had) || !had.every(isHolding)) {
    throw new DamagedFile(place);
  }
  return stored as unknown as History;
}
