// All that one caller may have as files. It is plain JSON that names each file by its digest, so a laptop can be sent it,
// and then ask for only the files that it lacks.

import type { JsonObject } from "../protocol/types.js";

export interface Share {
  /** The library's. */
  name: string;
  /** Delivered files report their use. */
  reportsUsage?: true;
  sources: SharedSource[];
}

/** The bytes of a share's files, by digest. */
export type Contents = ReadonlyMap<string, Uint8Array>;

export interface SharedSource {
  name: string;
  /** What its items' names begin with, before a dot or a slash. */
  prefix?: string;
  allow: ("hooks" | "mcp")[];
  isOptional?: true;
  plugins: SharedPlugin[];
  items: SharedItem[];
}

export interface SharedPlugin {
  name: string;
  /** Its folder, from the library's. */
  path: string;
  /** The hosts whose manifests it has. */
  hosts: string[];
  /** What a marketplace says of it. */
  entry?: JsonObject;
  /** By their paths in it, its items' files among them. */
  files: SharedFile[];
  /** A rule covers it. */
  isRestricted?: true;
}

export type ItemKind = "prompt" | "skill" | "subagent" | "instruction" | "hooks" | "mcp";

export interface SharedItem {
  /** Where it comes from: the path of its file in the library, or a URI. */
  id: string;
  kind: ItemKind;
  /** As the caller's lists have it. */
  name: string;
  /** The names that the manifest gives it too. */
  aliases?: string[];
  /** For a command in a subfolder of `commands`: its path from there, with no extension. */
  nestedName?: string;
  /** Of a prompt or skill, its dialect. Of the other kinds, the host that it was written for. */
  dialect: string;
  description?: string;
  /** The name of its plugin, among its source's. */
  plugin?: string;
  /** Its own file, and then those that go with it. Empty if there is a `reason`. */
  files: SharedFile[];
  /** For a SKILL.md whose header is served mended: the file as it was written. */
  original?: SharedFile;
  /** What a prompt renders or attaches, by their paths in the library. */
  used?: SharedFile[];
  /** A subagent's or an instruction's header; or the hooks by event; or the MCP servers by name. */
  settings?: JsonObject;
  /** Set if only one of the two may start a prompt or skill. */
  onlyFor?: "people" | "model";
  /** Its text may name a file outside its own folder: by `../`, or by its plugin's root. */
  reachesOut?: true;
  /** A rule covers it. */
  isRestricted?: true;
  /** Why it cannot be a file, as a clause: "it is defined in code". */
  reason?: string;
}

export interface SharedFile {
  /** With forward slashes. */
  path: string;
  /** `sha256:…` */
  digest: string;
  size: number;
  executable?: true;
  /** A rule covers it, besides those of what holds it. */
  isRestricted?: true;
}

/** Every file that a share names. */
export function sharedFiles({ sources }: Share): SharedFile[] {
  return sources.flatMap(({ plugins, items }) => [
    ...plugins.flatMap(({ files }) => files),
    ...items.flatMap(itemFiles),
  ]);
}

export function itemFiles({ files, original, used = [] }: SharedItem): SharedFile[] {
  return [...files, original ?? [], ...used].flat();
}
