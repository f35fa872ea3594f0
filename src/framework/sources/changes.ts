// What has changed, and for whom. To a caller who could see neither the old nor the new, nothing has.

import type { Caller } from "../access/caller.js";
import { allows, type Rule, type RuleCheck } from "../access/rule.js";
import type { ListKind } from "../cluster/bus.js";
import { ensured } from "../support/maps.js";
import { bundleUri } from "./bundle-uri.js";
import { componentUri } from "./component-uri.js";
import { ALL_KINDS, type Entry, isReadableKind, KINDS, type Kind } from "./entry.js";
import type { BundledFile } from "./library.js";
import type { PublishedLibrary, Roster } from "./published.js";
import type { Release } from "./release.js";

export type Concern = (caller: Caller | undefined) => boolean;

export interface ListChange {
  readonly list: ListKind;
  /** Equal for changes that concern the same callers. */
  readonly key: string;
  readonly concerns: Concern;
  /** Set if the list has changed only as known hosts get it. */
  readonly isForHostsOnly?: boolean;
}

interface ResourceChange {
  readonly uri: string;
  readonly concerns: Concern;
}

export interface Changes {
  readonly lists: ListChange[];
  readonly resources: ResourceChange[];
}

/** What a caller sees either whole or not at all: an item, or one file of a bundle. */
interface Piece {
  readonly entry: Entry;
  readonly file?: BundledFile;
  /** The item's, and the file's. */
  readonly rules: readonly (Rule | undefined)[];
}

const LISTS: readonly ListKind[] = ["prompts", "resources"];

/** Tells apart the changes of rosters that would otherwise have one key. */
let moves = 0;

/** For an item that a program has registered or removed. */
export function listChange(list: ListKind, rule: Rule | undefined, passes: RuleCheck): ListChange {
  return { list, key: rule?.key ?? "", concerns: (caller) => passes(rule, caller) };
}

/** The changes are kept for clients that connect late, so they must hold on to neither library. */
export function changesBetween(before: PublishedLibrary, after: PublishedLibrary): Changes {
  const changes: Changes = { lists: [], resources: [] };
  const hasMoved = before.roster.key !== after.roster.key;
  const move = hasMoved ? ++moves : moves;
  if (hasMoved) {
    const concerns = hasOtherRoles(before.roster, after.roster);
    for (const list of LISTS) changes.lists.push({ list, key: `roles ${move}`, concerns });
  }
  for (const [from, old] of before.releases) {
    for (const [to, release] of after.releases) {
      // Callers go from one channel to another only when the roster changes.
      if (old === release || (from !== to && !hasMoved)) continue;
      const way = {
        key: [after.order, move, from, to].join(),
        concerns: goes(before.roster, from, after.roster, to),
      };
      for (const kind of ALL_KINDS) addChanges(changes, kind, difference(kind, old, release), way, after.roster);
    }
  }
  return changes;
}

function addChanges(
  changes: Changes,
  kind: Kind,
  pieces: Piece[],
  way: Omit<ListChange, "list">,
  roster: Roster,
): void {
  const { list } = KINDS[kind];
  if (!list) return;
  const byRules = new Map<string, Concern>();
  for (const piece of pieces) {
    const key = keyOfRules(piece);
    const concerns = ensured(byRules, key, () => passesOn(way.concerns, piece.rules, roster));
    for (const uri of urisFor(kind, piece)) changes.resources.push({ uri, concerns });
  }
  for (const [key, concerns] of byRules) changes.lists.push({ list, key: `${way.key} ${key}`, concerns });
}

function passesOn(isOnTheWay: Concern, rules: Piece["rules"], roster: Roster): Concern {
  return (caller) => isOnTheWay(caller) && rules.every((rule) => allows(rule, roster.grantsFor(caller)));
}

function goes(before: Roster, from: string, after: Roster, to: string): Concern {
  return (caller) => before.channelFor(caller) === from && after.channelFor(caller) === to;
}

function hasOtherRoles(before: Roster, after: Roster): Concern {
  return (caller) => {
    const [old, now] = [before, after].map((roster) => [...(roster.grantsFor(caller)?.roles ?? [])].sort());
    return JSON.stringify(old) !== JSON.stringify(now);
  };
}

/** Calls `visit` for each place of either release, with the entry that each has there. */
export function forEachPlace(
  kind: Kind,
  before: Release,
  after: Release,
  visit: (old: Entry | undefined, now: Entry | undefined) => void,
): void {
  const olds = before.entries(kind);
  let next = 0;
  for (const now of after.entries(kind)) {
    while (next < olds.length && (olds[next] as Entry).place < now.place) visit(olds[next++], undefined);
    visit(olds[next]?.place === now.place ? olds[next++] : undefined, now);
  }
  while (next < olds.length) visit(olds[next++], undefined);
}

/** The pieces that only one of the two releases has. */
function difference(kind: Kind, before: Release, after: Release): Piece[] {
  const changed: Piece[] = [];
  forEachPlace(kind, before, after, (old, now) => {
    const isAlike = old && now && old.rule?.key === now.rule?.key && haveSameNames(old, now);
    if (isAlike && old.item === now.item) return;
    const pieces = [old, now].flatMap((entry) => (entry ? piecesIn(kind, entry) : []));
    changed.push(...(isAlike ? withoutPairs(pieces) : pieces));
  });
  return changed;
}

function haveSameNames(old: Entry, now: Entry): boolean {
  return old.names === now.names || old.names.join() === now.names.join();
}

function piecesIn(kind: Kind, entry: Entry): Piece[] {
  const { item, rule, fileRules } = entry;
  if (kind !== "bundle") return [{ entry, file: "file" in item ? item.file : undefined, rules: [rule] }];
  return (entry as Entry<"bundle">).item.files.map((file) => ({ entry, file, rules: [rule, fileRules?.get(file)] }));
}

/** Leaves out the files that both versions of an item have, so that a hidden file's change tells nobody else. */
function withoutPairs(pieces: Piece[]): Piece[] {
  const unmatched = new Map<unknown, Piece>();
  for (const piece of pieces) {
    const { file } = piece;
    const key = file ? [file.path, file.digest, keyOfRules(piece)].join() : piece;
    if (!unmatched.delete(key)) unmatched.set(key, piece);
  }
  return [...unmatched.values()];
}

function keyOfRules({ rules: [own, ofFile] }: Piece): string {
  return ofFile ? `${own?.key} ${ofFile.key}` : (own?.key ?? "");
}

function urisFor(kind: Kind, { entry, file }: Piece): string[] {
  if (!file) return [];
  return entry.names.map((name) => (isReadableKind(kind) ? componentUri(kind, name) : bundleUri(name, file.path)));
}
