import type { Caller } from "../access/caller.js";
import { People } from "../access/people.js";
import type { Grants } from "../access/rule.js";
import { memoized } from "../support/memoized.js";
import type { Channel, Library } from "./library.js";
import { Release } from "./release.js";
import { SharedIndex } from "./shared-index.js";

export const STABLE = "stable";

/** Whom a channel names, and the name of the release that they get. */
export type Audience = Omit<Channel, "library">;

type RosterMember = Grants & Pick<Caller, "userId">;

/** A library with a release for each of its channels. */
export class PublishedLibrary {
  readonly roster: Roster;
  readonly releases = new Map<string, Release>();
  readonly isIncomplete: boolean;
  readonly roles: Library["roles"];
  readonly #index: SharedIndex;

  /** `order` is its place among the server's, from 1. */
  constructor(
    library: Library,
    readonly order: number,
    before?: PublishedLibrary,
  ) {
    const { channels = [], commit } = library;
    this.isIncomplete = library.isIncomplete === true;
    this.roles = library.roles;
    this.roster = new Roster(library);

    const stable = commit || channels.length > 0 ? STABLE : undefined;
    // An index only grows, so each new stable release starts a new one.
    this.#index = before?.release(STABLE).isOf(library, stable) ? before.#index : new SharedIndex(order);
    const add = (name: string, own: Library, channel: string | undefined): void => {
      const earlier = before && before.#index === this.#index ? before.releases.get(name) : undefined;
      this.releases.set(name, earlier?.isOf(own, channel) ? earlier : new Release(own, order, channel, this.#index));
    };
    add(STABLE, library, stable);
    for (const { name, library } of channels) if (library) add(name, library, name);
  }

  /** A channel that it lacks gives the stable release. */
  release(channel: string): Release {
    return this.releases.get(channel) ?? (this.releases.get(STABLE) as Release);
  }
}

/** What a library makes of each caller: their roles in it, and their channel. It holds none of the library's items. */
export class Roster {
  /** Equal for rosters that treat every caller alike. */
  readonly key: string;
  readonly #people: People;
  readonly #audiences: readonly Audience[];
  readonly #memberFor = memoized((caller: Caller): RosterMember => {
    const added = this.#people.rolesFor(caller);
    const roles = added ? new Set([...caller.roles, ...added]) : caller.roles;
    return { userId: caller.userId, roles, permissions: caller.permissions };
  });

  constructor({ people, channels = [] }: Library) {
    this.#people = new People(people);
    this.#audiences = channels.map(({ name, users, roles, library }) => ({
      name: library ? name : STABLE,
      users,
      roles,
    }));
    this.key = JSON.stringify([people, this.#audiences]);
  }

  names(caller: Caller): boolean {
    return this.#people.rolesFor(caller) !== undefined;
  }

  /** The caller's own roles and permissions, and the roles that `people` adds. */
  grantsFor(caller: Caller | undefined): Grants | undefined {
    return caller && this.#memberFor(caller);
  }

  channelFor(caller: Caller | undefined): string {
    return channelOf(this.#audiences, caller && this.#memberFor(caller));
  }
}

export function channelOf(audiences: readonly Audience[], caller: RosterMember | undefined): string {
  if (!caller) return STABLE;
  const namesCaller = ({ users, roles }: Audience): boolean | undefined =>
    users?.includes(caller.userId) || roles?.some((role) => caller.roles.has(role));
  return audiences.find(namesCaller)?.name ?? STABLE;
}
