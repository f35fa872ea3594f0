// What has changed in the manifest. The effect of a source's settings is judged for each item, and the rest here.

import { Caller } from "../../../framework/access/caller.js";
import { People } from "../../../framework/access/people.js";
import { isObject } from "../../../framework/protocol/guards.js";
import { channelOf } from "../../../framework/sources/published.js";
import { type ChannelSpec, isLocalPath, type Manifest, type SourceSpec } from "../../reader/manifest/manifest.js";
import { parseRemote } from "../../trees/git/remote.js";
import { type Finding, finding, joined, type Sentence, say } from "./change.js";
import type { Side } from "./side.js";

type Channels = NonNullable<Manifest["channels"]>;

/** One user or role that a channel names. */
interface ChannelMember {
  user?: string;
  role?: string;
}

export function manifestFindings(base: Side, head: Side): Finding[] {
  const [before, after] = [base.manifest, head.manifest];
  const findings = [
    ...peopleFindings(before?.people, after?.people),
    ...channelFindings(before?.channels ?? {}, after?.channels ?? {}),
  ];
  if (before && !after) {
    findings.push(finding("manifest-removed", say`the manifest is gone, with all its rules`, "access"));
  }
  if (after?.usage && !before?.usage) {
    findings.push(finding("hook", say`hosts now get a hook that reports what is used`, "runs"));
  }
  const [had, has] = [flattenSettings(base), flattenSettings(head)];
  for (const key of new Set([...had.keys(), ...has.keys()])) {
    const [was, is] = [had.get(key), has.get(key)];
    const spell = (value: string | undefined): Sentence => (value === undefined ? say`not set` : say`${value}`);
    if (was !== is) findings.push(finding("setting", say`${key} is ${spell(is)}; it was ${spell(was)}`));
  }
  return findings;
}

/** A role opens whatever names it, and the admin pages too. To be named at all lets a person sign in. */
function peopleFindings(before: Manifest["people"], after: Manifest["people"] = {}): Finding[] {
  const people = new People(before);
  return Object.entries(after).flatMap(([entry, roles]) => {
    // Taken as an address, `ops-*@example.com` fits just the entries that cover all whom it names.
    const had = people.rolesFor(Caller.local({ userId: entry }));
    const gained = roles.filter((role) => !had?.includes(role));
    if (gained.length > 0) return finding("role-given", say`${entry} now has the role ${joined(gained)}`, "access");
    return had ? [] : finding("role-given", say`${entry} is now among the people`, "access");
  });
}

/** A channel shows its callers a ref that has not been released. A caller in two gets the first. */
function channelFindings(before: Channels, after: Channels): Finding[] {
  const earlier = Object.values(before).flatMap(membersIn);
  return Object.entries(after).flatMap(([name, spec]) => {
    const gains = (member: ChannelMember, other: ChannelMember = {}): boolean => {
      const roles = [member.role, other.role].filter((role) => role !== undefined);
      const caller = Caller.local({ userId: member.user ?? other.user ?? "", roles });
      return channelFor(after, caller) === name && before[channelFor(before, caller)]?.ref !== spec.ref;
    };
    const newcomers = membersIn(spec).flatMap((member) => {
      if (gains(member)) return describeMember(member);
      const other = earlier.find((each) => gains(member, each));
      return other ? say`${describeMember(member)} with ${describeMember(other)}` : [];
    });
    const message = say`the channel ${name} now gives the ref ${spec.ref} to ${joined(newcomers)}`;
    return newcomers.length > 0 ? finding("channel-widened", message, "access") : [];
  });
}

function membersIn({ users = [], roles = [] }: ChannelSpec): ChannelMember[] {
  return [...users.map((user) => ({ user })), ...roles.map((role) => ({ role }))];
}

function describeMember({ user, role = "" }: ChannelMember): Sentence {
  return user === undefined ? say`role ${role}` : say`user ${user}`;
}

function channelFor(channels: Channels, caller: Caller): string {
  const audiences = Object.entries(channels).map(([name, { users, roles }]) => ({ name, users, roles }));
  return channelOf(audiences, caller);
}

/** By its path in the manifest, each setting that decides what is served. */
function flattenSettings({ snapshot: { library }, manifest }: Side): Map<string, string> {
  const { name, roles, usage, ignore, people = {}, sources = {}, aliases = {}, channels = {} } = manifest ?? {};
  const settings = new Map<string, string>();
  const add = (path: string, values: object): void => {
    for (const [key, value] of Object.entries(values)) {
      if (Array.isArray(value)) settings.set(path + key, `[${value.toSorted().join(", ")}]`);
      else if (isObject(value)) add(`${path}${key}.`, value);
      else if (value !== undefined) settings.set(path + key, `${value}`);
    }
  };
  add("", { name, roles, usage, ignore, people, aliases, channels });
  for (const [key, spec] of Object.entries(sources)) {
    const commit = library.sources.find((source) => source.name === key)?.commit;
    add(`sources.${key}.`, { ...spec, git: withoutCredential(spec), commit });
  }
  return settings;
}

function withoutCredential({ git }: SourceSpec): string | undefined {
  return git === undefined || isLocalPath(git) ? git : parseRemote(git).shown;
}
