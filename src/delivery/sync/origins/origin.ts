import type { Contents, Share, SharedFile } from "../../../framework/share/share.js";

/** Where a share comes from. Sync calls `list` and then `read`, and never both at once. */
export interface Origin {
  /** Throws unless it knows all that the caller may have. */
  list(asking: Asking): Promise<Listing>;
  /** Gives each order's files, checked against the listing. Throws if the origin is out of reach. */
  read<T extends Order>(orders: T[]): AsyncIterable<Fetched<T>>;
}

export interface Asking {
  /** The extension that the last run used, and the items that it was given. */
  protocol: string | undefined;
  ids: string[];
  /** For the server's record of deliveries: the hosts that are about to get the share, if any are. */
  hosts?: string[];
  /** The files go into the home folder, where they can report their use. */
  isForHome?: boolean;
}

export interface Listing {
  /** The extension that was used. */
  protocol: string | undefined;
  share: Share;
  /** What is there but broken. It has not been withdrawn, so what sync wrote for it stays. */
  faults: Fault[];
  /** Set if the server does not say which of the share has a rule. */
  omitsRules?: true;
  /** Why the server gives out no file at all, as a clause. */
  withheld?: string;
  /** The share is empty, since the caller's key is on record as removed. */
  isKeyRemoved?: true;
}

export interface Fault {
  /** An item's id, a file or folder of the library, or empty if it may concern any item. */
  id: string;
  reason: string;
}

export const INCOMPLETE: Fault = { id: "", reason: "Part of the library cannot be read, so nothing is removed." };

/** The files that are needed for one item or plugin. */
export interface Order {
  id: string;
  files: SharedFile[];
}

export type Fetched<T> = { order: T; contents: Contents } | { order: T; fault: string };
