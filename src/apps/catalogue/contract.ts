// What the routes under /catalogue tell the page.

import type { OptionalSource, ShellLines } from "../../delivery/marketplace/shell.js";
import type { ArgumentListing, Described } from "../../framework/protocol/types.js";
import type { JsonSchema } from "../../framework/schema/json-schema.js";
import type { ComponentKind } from "../../framework/sources/entry.js";
import type { Component } from "../../framework/sources/library.js";

/** All that somebody is told before they sign in, and then who they are. */
export interface Visit {
  /** The server's title, or its name. */
  title: string;
  /** With neither, everybody is an unknown caller. */
  signIn: { issuer: boolean; key: boolean };
  /** `canMakeKeys` says that they signed in at the issuer, and that the server has a place for personal keys. */
  visitor?: { id: string; name: string; roles: string[]; isAdmin: boolean; canMakeKeys: boolean };
  /** Whether the server has a place for personal keys. Only a visitor is told. */
  hasPersonalKeys?: boolean;
  /** Set if they had signed in at the issuer, and only their token has run out. */
  hasExpired?: boolean;
}

export type CardKind = "prompt" | "skill" | ComponentKind;

/** An item, as the list shows it. */
export interface Card {
  kind: CardKind;
  /** Without its arguments, which would be most of a long list. */
  listing: Described;
  source?: string;
  plugin?: string;
  /** Set for a prompt that is no file, and so may have effects. */
  isCode?: true;
  /** Set for a skill that only the model can pick, and so has no form. */
  isModelOnly?: true;
  isRestricted?: true;
  /** Set for hooks or MCP settings that their source's `allow` lacks, and that so reach no host. */
  isLeftOut?: true;
}

/** What a subagent, an instruction, hooks or MCP settings say. */
export interface ComponentText extends Pick<Component, "kind" | "settings" | "body" | "plugin"> {
  /** The title of the host that it was written for. */
  host: string;
  /** The source whose `allow` leaves it out, if it does. */
  leftOutBy?: string;
}

/** The library as one visitor sees it. */
export interface CatalogueContents {
  description?: string;
  release?: { commit?: string; channel?: string };
  /** Delivered files report their use. */
  reportsUsage?: boolean;
  cards: Card[];
}

export interface CardDetail {
  /** The name that its card has. A link may hold an older one, or an alias. */
  name: string;
  /** Changes when the same arguments may give other text. */
  revision: string;
  arguments?: ArgumentListing[];
  schema?: JsonSchema;
  component?: ComponentText;
  /** Its own file comes first. A prompt in code has none. */
  files: { path: string; size: number }[];
}

/** A change to an item, or to a file that it uses. */
export interface Revision {
  commit: string;
  /** When it landed, in ISO 8601. */
  date: string;
  /** For a merge, those who wrote what it brought. */
  author: string;
  /** The commit's page at the git host, which has its subject and what it removed. */
  url?: string;
  /** Each with the lines of today's text that this change brought. */
  files: { path: string; lines: { number: number; text: string }[] }[];
}

export interface ItemHistory {
  /** The newest first. */
  revisions: Revision[];
  /** Whether asking for more would give more. */
  hasMore: boolean;
}

/** Stands in a guide for a personal key, which only the page gets to see. */
export const KEY_TO_COME = "CUECARD_KEY_TO_COME";

export type { OptionalSource, ShellLines };

/** How to get the library into one host. */
export interface HostGuide {
  /** The key that its texts hold: the one that the visitor signed in with, or `KEY_TO_COME`. */
  key?: "own" | "to come";
  /** The lines that bring all of it. `update` is a sentence on how that host gets updates. */
  setup?: ShellLines & { update: string; needsCuecard: boolean };
  /** As a sentence, for a host that usually has such lines. */
  whyNoSetup?: string;
  /** What connects it by MCP alone, and where that goes. */
  mcp: { where: string; text: string };
  /** What writes the library into its folders, if it reads any. */
  sync?: ShellLines;
  /** What adds each to `setup`, or else to `sync`. */
  optional: OptionalSource[];
}

/** How one item reaches one host. */
export interface Arrival {
  /** With the set-up lines, only with `cuecard sync`, as a prompt over MCP, or not at all. */
  way: "setup" | "sync" | "mcp" | "none";
  /** What it is called there. */
  name: string;
  /** Why not, as a clause: "it is defined in code". */
  reason?: string;
  /** What it arrives without, and why: "the hooks: its source does not allow them". */
  lacks: string[];
  /** Its source must be chosen first. */
  isOptional?: boolean;
}

/** What the library's skills and commands take, in characters, of the list that a host gives its model. */
export interface Budget {
  /** Those that are known to have a limit. */
  hosts: { title: string; room: number }[];
  /** The first is the empty name, for a person with no role. The heaviest source comes first. */
  roles: { role: string; costs: { source: string; cost: number }[] }[];
  /** The uses on record of each source that is in some role's list. */
  sources: { source: string; uses: number; use: "used" | "unused" | "unknown"; isOptional: boolean }[];
}
