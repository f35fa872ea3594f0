import type { Caller } from "../access/caller.js";
import type { Channel, Library } from "./library.js";
import { Release } from "./release.js";

export const STABLE = "stable";

/** Whom a channel names, and the name of the release that they get. */
export type Audience = Omit<Channel, "library">;

/** A library with a release for each of its channels. */
export class PublishedLibrary {
  readonly audiences: readonly Audience[];
  readonly releases = new Map<string, Release>();
  readonly isIncomplete: boolean;

  constructor(
    library: Library,
    readonly order: number,
    before?: PublishedLibrary,
  ) {
    const { channels = [], commit } = library;
    this.isIncomplete = library.isIncomplete === true;
    this.audiences = channels.map(({ name, users, roles, library }) => ({
      name: library ? name : STABLE,
      users,
      roles,
    }));
    const add = (name: string, own: Library, channel: string | undefined): void => {
      const earlier = before?.releases.get(name);
      this.releases.set(name, earlier?.isOf(own, channel) ? earlier : new Release(own, order, channel));
    };
    add(STABLE, library, commit || channels.length > 0 ? STABLE : undefined);
    for (const { name, library } of channels) if (library) add(name, library, name);
  }

  /** A channel that it lacks gives the stable release. */
  release(channel: string): Release {
    return this.releases.get(channel) ?? (this.releases.get(STABLE) as Release);
  }
}

export function channelOf(audiences: readonly Audience[], caller: Caller | undefined): string {
  if (!caller) return STABLE;
  const namesCaller = ({ users, roles }: Audience): boolean | undefined =>
    users?.includes(caller.userId) || roles?.some((role) => caller.roles.has(role));
  return audiences.find(namesCaller)?.name ?? STABLE;
}
