// What the routes under /catalogue tell the page.

import type { ArgumentListing, Described } from "../../framework/protocol/types.js";
import type { JsonSchema } from "../../framework/schema/json-schema.js";

/** All that somebody is told before they sign in, and then who they are. */
export interface Visit {
  /** The server's title, or its name. */
  title: string;
  /** With neither, everybody is an unknown caller. */
  signIn: { issuer: boolean; key: boolean };
  /** `canMakeKeys` says that they signed in at the issuer, and that the server has a place for personal keys. */
  visitor?: { id: string; name: string; roles: string[]; isAdmin: boolean; canMakeKeys: boolean };
  /** Set if they had signed in at the issuer, and only their token has run out. */
  hasExpired?: boolean;
}

export type CardKind = "prompt" | "skill";

/** A prompt or skill, as the list shows it. */
export interface Card {
  kind: CardKind;
  /** Without its arguments, which would be most of a long list. */
  listing: Described;
  source?: string;
  /** Set for a prompt that is no file, and so may have effects. */
  isCode?: true;
  /** Set for a skill that only the model can pick, and so has no form. */
  isModelOnly?: true;
  isRestricted?: true;
}

/** The library as one visitor sees it. */
export interface Contents {
  description?: string;
  release?: { commit?: string; channel?: string };
  cards: Card[];
}

export interface CardDetail {
  /** The name that its card has. A link may hold an older one, or an alias. */
  name: string;
  /** Changes when the same arguments may give other text. */
  revision: string;
  arguments?: ArgumentListing[];
  schema?: JsonSchema;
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

export interface History {
  /** The newest first. */
  revisions: Revision[];
  /** Whether asking for more would give more. */
  hasMore: boolean;
}

/** How to get the library into one host. */
export interface HostGuide {
  host: string;
  /** Where `text` goes, to connect by MCP. */
  where: string;
  text: string;
  /** Set if it shows no prompts, so that only its model can call them. */
  lacksPrompts?: boolean;
  /** The command that writes the library into its folders, if it reads any. */
  sync?: string;
  /** Why that leaves out the prompt that was asked about, as a clause: "it has typed arguments". */
  whyNotSynced?: string;
}
