// What `planDelivery` and `deliver` take and give.

import type { Host } from "../../framework/hosts/host.js";
import type { JsonObject } from "../../framework/protocol/types.js";
import type { Contents, ItemKind, SharedFile } from "../../framework/share/share.js";

export type DeliveryTarget = MarketplaceTarget | FoldersTarget;

/** A repository that the host subscribes to: its marketplace, or its one extension. */
export interface MarketplaceTarget {
  way: "marketplace";
  host: Host;
  /** The optional sources that the person has chosen. A host that can offer the others gets them all. */
  with?: readonly string[];
  /** Plugins that the person may have installed. One that the share lacks is listed empty, which empties their copy. */
  withdrawn?: readonly string[];
  /** Set if the host has it from the server, to which it can then report. */
  isServed?: true;
}

/** The server that synced files report their use to. */
export interface Reporting {
  /** Its MCP endpoint. */
  url: string;
  /** Where sync keeps the person's key, if they have one. */
  keyFile: string;
}

/** A name by which a host starts an item. Hosts keep commands and skills under one set of names. */
export interface Callable {
  as: "skill" | "subagent";
  name: string;
  plugin?: string;
  label: Label;
  /** The digest of the item's own file. */
  version: string;
}

/** The hosts' own folders, under the home folder or in a project. */
export interface FoldersTarget {
  way: "user" | "project";
  hosts: readonly Host[];
  /** The optional sources that the person has chosen. */
  with?: readonly string[];
  /**
   * Where a path in a host's record really is. Paths that it gives alike are one folder. The results' folders and files
   * are what it gives. Default: the path itself.
   */
  locate?(host: Host, path: string): string;
  /** Absent where no file may lead to a key, as in a project. */
  reporting?: Reporting;
}

/** What a report calls an item, or a whole plugin. */
export interface Label {
  id: string;
  kind: ItemKind | "plugin";
  name: string;
  source: string;
  plugin?: string;
}

/** All that is known without reading a file. */
export interface DeliveryPlan {
  parcels: Parcel[];
  parts: Pending<FilePart[]>;
  omissions: Omission[];
  /** What a marketplace lists. */
  plugins: ListedPlugin[];
}

export interface Pending<Result> {
  /** Equal if the result is, in one version of Cuecard. */
  fingerprint: string;
  /** The files that `make` must be given. */
  needs: SharedFile[];
  make(contents: Contents): Promise<Result>;
}

/** One file or folder in a host's folder, which arrives whole or not at all: a command, a skill, a plugin. */
export interface Parcel extends Pending<Made> {
  folder: string;
  /** Of the file or folder. A command's may have folders in front: `db/seed.md`. */
  place: string;
  label: Label;
  /** The items in it. */
  items: Label[];
  callables: Callable[];
  /** For whose sake it is there. */
  hosts: Host[];
  /** The other places where something of the user's would have the same name in one of those hosts. */
  namesakes: { folder: string; place: string }[];
}

export interface Made {
  /** By their paths from the parcel's folder. Empty if its item cannot be written, which `omissions` then tells. */
  files: DeliveredFile[];
  omissions: Omission[];
  /** It has a script, a shell directive, a hook, an MCP server, or leave to use the shell. */
  runsCommands: boolean;
}

export interface DeliveredFile extends SharedFile {
  bytes: Uint8Array;
}

/** A part of a file of the user's, all else in which is to stay as it is. */
export type FilePart = { file: string; label: Label; hosts: Host[] } & (
  | { format: "markdown"; text: string }
  /** Sets one key. */
  | { format: "json" | "toml"; path: string[]; value: JsonObject | string }
  /** Adds to a list. */
  | { format: "json"; path: string[]; append: JsonObject | string }
);

export interface Omission {
  label: Label;
  hosts: Host[];
  /** As a clause: "it is defined in code". */
  reason: string;
  /** Set if the item arrives, and lacks only this: "its hooks". */
  lacks?: string;
  /** The server still gives it as a prompt. */
  staysOnMcp?: true;
}

export interface ListedPlugin {
  name: string;
  source: string;
  description?: string;
  isOptional: boolean;
  /** It holds nothing, and depends on every plugin that is not optional. */
  isBundle?: true;
  /** It holds only the hook that reports use. */
  isUsageHook?: true;
}

/** A plan, carried out. */
export interface Delivery {
  /** By their paths from the top of the repository, the home folder or the project. */
  files: DeliveredFile[];
  parts: FilePart[];
  omissions: Omission[];
  plugins: ListedPlugin[];
}
