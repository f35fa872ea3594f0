// What one person's host has had, and when.

import { isObject, isStringList } from "../../framework/protocol/guards.js";
import { DamagedFile, parseStored } from "../../framework/storage/stored.js";
import type { Holding } from "./types.js";
import { isUnreportedSpell, spellsAfterOffer, type UnreportedFiles, type UnreportedSpell } from "./unreported.js";

const FORMAT_VERSION = 1;
const MOST_HOLDINGS = 2000;

export interface DeliveryHistory {
  readonly version: number;
  /** Empty if it is not known who has the files, as with an export. Then only `unreported` is kept. */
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
  /** The oldest first. Empty if the host has only asked. */
  readonly had: readonly Holding[];
  readonly unreported: readonly UnreportedSpell[];
}

export interface HostVisit extends Pick<Holding, "commit" | "channel">, Pick<DeliveryHistory, "stable"> {
  /** Of the files that it is offered. */
  readonly digest: string;
  /** It takes them. Otherwise it only asks what there is. */
  readonly isFetch: boolean;
  /** Absent for a removed key. */
  readonly unreported?: UnreportedFiles;
}

export function emptyHistory(user: string, host: string): DeliveryHistory {
  return { version: FORMAT_VERSION, user, host, lastSeen: "", digest: "", isBehind: true, had: [], unreported: [] };
}

/** A host that asks, and is offered the files that it has, has that commit too. */
export function afterVisit(before: DeliveryHistory, visit: HostVisit, now: string): DeliveryHistory {
  const { digest, commit, channel, stable } = visit;
  const isTaken = visit.isFetch || before.digest === digest;
  const seen = afterOffer(before, visit.unreported, isTaken, now);
  if (!isTaken) return { ...seen, isBehind: true };

  const had = [...before.had];
  const last = had.at(-1);
  const isSame = last && last.commit === commit && last.channel === channel && before.digest === digest;
  if (isSame) had[had.length - 1] = { ...last, to: now };
  else had.push({ commit, channel, from: now, to: now });
  return { ...seen, digest, stable, isBehind: false, had: had.slice(-MOST_HOLDINGS) };
}

export function afterOffer(
  before: DeliveryHistory,
  files: UnreportedFiles | undefined,
  isTaken: boolean,
  now: string,
): DeliveryHistory {
  const unreported = files ? spellsAfterOffer(before.unreported, files, isTaken, now) : before.unreported;
  return { ...before, lastSeen: now, unreported };
}

/** With only what the host had at `time` or later. Nothing, if it has not been seen since. */
export function since(history: DeliveryHistory, time: string): DeliveryHistory | undefined {
  if (history.lastSeen < time) return undefined;
  // A host has a commit until it takes the next.
  const had = history.had.filter((_, index) => (history.had[index + 1]?.from ?? time) >= time);
  return { ...history, had, unreported: history.unreported.filter(({ to }) => to >= time) };
}

/** Throws for a text that is damaged, or in a newer format. */
export function parseHistory(text: string, id: string): DeliveryHistory {
  const place = `deliveries/${id}.json`;
  const stored = parseStored(text, place, FORMAT_VERSION);
  const { user, host, lastSeen, digest, had, unreported } = stored;
  const isWhole =
    isStringList([user, host, lastSeen, digest]) && isListOf(had, isHolding) && isListOf(unreported, isUnreportedSpell);
  if (!isWhole) throw new DamagedFile(place);
  return stored as unknown as DeliveryHistory;
}

function isHolding(value: unknown): boolean {
  return isObject(value) && isStringList([value.from, value.to]);
}

function isListOf(value: unknown, isItem: (item: unknown) => boolean): boolean {
  return Array.isArray(value) && value.every(isItem);
}
