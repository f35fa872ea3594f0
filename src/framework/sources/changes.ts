// What has changed, and for whom. To a caller who could see neither the old nor the new, nothing has.

import type { Caller } from "../access/caller.js";
import { allows, type Rule } from "../access/rule.js";
import type { ListKind } from "../cluster/bus.js";
import { bundleUri } from "./bundle-uri.js";
import type { Entry, Kind } from "./entry.js";
import { channelOf, type PublishedLibrary } from "./published.js";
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

const LISTS: Record<Kind, ListKind> = {
  prompt: "prompts",
  tool: "tools",
  resource: "resources",
  template: "resources",
  bundle: "resources",
};

const LIBRARY_KINDS = ["prompt", "bundle"] as const;

export function listChange(kind: Kind, rule: Rule | undefined): ListChange {
  return { list: LISTS[kind], key: rule?.key ?? "", concerns: (caller) => allows(rule, caller) };
}

/** The changes are kept for clients that connect late, so they must hold on to neither library. */
export function changesBetween(before: PublishedLibrary, after: PublishedLibrary): Changes {
  const changes: Changes = { lists: [], resources: [] };
  const audiences = [before, after].map((library) => JSON.stringify(library.audiences));
  for (const [from, old] of before.releases) {
    for (const [to, release] of after.releases) {
      // Callers go from one channel to another only when the audiences change.
      if (old === release || (from !== to && audiences[0] === audiences[1])) continue;
      const isOnThisWay = both(inChannel(before.audiences, from), inChannel(after.audiences, to));
      for (const kind of LIBRARY_KINDS) {
        const changed = difference(kind, old, release);
        for (const rule of new Map(changed.map(({ rule }) => [rule?.key, rule])).values()) {
          const { list, key, concerns } = listChange(kind, rule);
          changes.lists.push({
            list,
            key: [...audiences, from, to, key].join(),
            concerns: both(isOnThisWay, concerns),
          });
        }
        for (const uri of changed.flatMap(urisOf)) changes.resources.push({ uri, concerns: isOnThisWay });
      }
    }
  }
  return changes;
}

function inChannel(audiences: PublishedLibrary["audiences"], channel: string): Concern {
  return (caller) => channelOf(audiences, caller) === channel;
}

function both(first: Concern, second: Concern): Concern {
  return (caller) => first(caller) && second(caller);
}

/** The entries that only one of the two releases has. */
function difference(kind: Kind, before: Release, after: Release): Entry[] {
  const unmatched = new Map(before.entries(kind).map((entry) => [entry.item, entry]));
  const added = after.entries(kind).filter((entry) => {
    const old = unmatched.get(entry.item);
    const isSame = old && old.rule?.key === entry.rule?.key && old.names.join() === entry.names.join();
    return !(isSame && unmatched.delete(entry.item));
  });
  return [...unmatched.values(), ...added];
}

function urisOf({ item, names }: Entry): string[] {
  return "files" in item ? names.flatMap((name) => item.files.map(({ path }) => bundleUri(name, path))) : [];
}
