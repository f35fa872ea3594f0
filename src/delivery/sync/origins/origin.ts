import type { Contents, Share, SharedFile } from "../../../framework/share/share.js";

/** Where a share comes from. Sync calls `list` and then `read`, and never both at once. */
export interface ShareOrigin {
  /** Throws unless it knows all that the caller may have. */
  list(asking: ListRequest): Promise<ShareListing>;
  /** Gives each order's files, checked against the listing. Throws if the origin is out of reach. */
  read<T extends FileOrder>(orders: T[]): AsyncIterable<FetchedOrder<T>>;
}

export interface ListRequest {
  /** The extension that the last run used, and the items that it was given. */
  protocol: string | undefined;
  ids: string[];
  /** For the server's record of deliveries: the hosts that are about to get the share, if any are. */
  hosts?: string[];
  /** The files go into the home folder, where they can report their use. */
  isForHome?: boolean;
}

export interface ShareListing {
  /** The extension that was used. */
  protocol: string | undefined;
  share: Share;
  /** What is there but broken. It has not been withdrawn, so what sync wrote for it stays. */
  faults: ShareFault[];
  /** Set if the server does not say which of the share has a rule. */
  omitsRules?: true;
  /** Why the server gives out no file at all, as a clause. */
  withheld?: string;
  /** The share is empty, since the caller's key is on record as removed. */
  isKeyRemoved?: true;
}

export interface ShareFault {
  /** An item's id, a file or folder of the library, or empty if it may concern any item. */
  id: string;
  reason: string;
}

export const INCOMPLETE: ShareFault = { id: "", reason: "Part of the library cannot be read, so nothing is removed." };

/** The files that are needed for one item or plugin. */
export interface FileOrder {
  id: string;
  files: SharedFile[];
}

export type FetchedOrder<T> = { order: T; contents: Contents } | { order: T; fault: string };
