// What has changed in the manifest. The effect of a source's settings is judged for each prompt, and a channel's here.

import { Caller } from "../../../framework/access/caller.js";
import { channelOf } from "../../../framework/sources/published.js";
import type { Manifest, SourceSpec } from "../../reader/manifest/manifest.js";
import { isLocalPath } from "../../reader/manifest/manifest.js";
import { remoteOf } from "../../trees/git/remote.js";
import { type Finding, finding, joined, type Sentence, say } from "./change.js";
import type { Side } from "./side.js";

type Channels = NonNullable<Manifest["channels"]>;

export function manifestFindings(base: Side, head: Side): Finding[] {
  const [before, after] = [base, head].map(({ snapshot }) => snapshot.origin.manifest);
  const findings = channelFindings(before?.channels ?? {}, after?.channels ?? {});
  const [had, has] = [settingsOf(base), settingsOf(head)];
  for (const key of new Set([...had.keys(), ...has.keys()])) {
    const [was, is] = [had.get(key), has.get(key)];
    const spell = (value: string | undefined): Sentence => (value === undefined ? say`not set` : say`${value}`);
    if (was !== is) findings.push(finding("setting", say`${key} is ${spell(is)}; it was ${spell(was)}`));
  }
  return findings;
}

/** A channel shows its callers a ref that has not been released. */
function channelFindings(before: Channels, after: Channels): Finding[] {
  const findings: Finding[] = [];
  for (const [name, { ref, users = [], roles = [] }] of Object.entries(after)) {
    const gains = (held: { userId?: string; roles?: string[] }): boolean => {
      const caller = Caller.local({ userId: "", ...held });
      return channelFor(after, caller) === name && before[channelFor(before, caller)]?.ref !== ref;
    };
    const newcomers = [
      ...users.filter((userId) => gains({ userId })).map((user) => say`user ${user}`),
      ...roles.filter((role) => gains({ roles: [role] })).map((role) => say`role ${role}`),
    ];
    const message = say`the channel ${name} now gives the ref ${ref} to ${joined(newcomers)}`;
    if (newcomers.length > 0) findings.push(finding("channel-widened", message, "access"));
  }
  const orderOf = (channels: Channels): string[] =>
    Object.keys(channels).filter((name) => Object.hasOwn(before, name) && Object.hasOwn(after, name));
  if (String(orderOf(before)) !== String(orderOf(after))) {
    const message = say`the channels are now in the order ${joined(orderOf(after))}, so a caller in two gets another`;
    findings.push(finding("channel-order", message, "access"));
  }
  return findings;
}

function channelFor(channels: Channels, caller: Caller): string {
  const audiences = Object.entries(channels).map(([name, { users, roles }]) => ({ name, users, roles }));
  return channelOf(audiences, caller);
}

/** By its path in the manifest, each setting that decides what is served. */
function settingsOf({ snapshot: { origin, library } }: Side): Map<string, string> {
  const { name, sources = {}, aliases = {}, channels = {} } = origin.manifest ?? {};
  const settings = new Map<string, string>();
  const add = (path: string, values: object): void => {
    for (const [key, value] of Object.entries(values)) {
      if (value !== undefined)
        settings.set(path + key, Array.isArray(value) ? `[${value.toSorted().join(", ")}]` : `${value}`);
    }
  };
  add("", { name });
  for (const [key, spec] of Object.entries(sources)) {
    const commit = library.sources.find((source) => source.name === key)?.commit;
    add(`sources.${key}.`, { ...spec, git: withoutCredential(spec), commit, ignore: undefined });
  }
  add("aliases.", aliases);
  for (const [key, spec] of Object.entries(channels)) add(`channels.${key}.`, spec);
  return settings;
}

function withoutCredential({ git }: SourceSpec): string | undefined {
  return git === undefined || isLocalPath(git) ? git : remoteOf(git).shown;
}
