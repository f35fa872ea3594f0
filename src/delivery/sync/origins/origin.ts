import type { SyncFile, SyncItem } from "../../../framework/protocol/sync.js";

/** Where items come from. Sync calls `list` and then `read`, once each in a run, and never at once. */
export interface Origin {
  /** Throws unless it knows all that the caller may have. */
  list(earlier: Earlier): Promise<Listing>;
  /** Gives each item's files in their order, checked against the listing. Throws if the origin is out of reach. */
  read(items: SyncItem[]): AsyncIterable<Fetched>;
}

/** What the last run was told. */
export interface Earlier {
  protocol: string | undefined;
  ids: string[];
}

export interface Listing {
  /** The extension that was used. */
  protocol: string;
  items: SyncItem[];
  /** What is there but broken. It has not been withdrawn, so what sync wrote for it stays. */
  faults: Fault[];
}

export interface Fault {
  /** An item's id, a folder of ids, or empty if it may concern any item. */
  id: string;
  reason: string;
}

export interface Content extends SyncFile {
  bytes: Uint8Array;
}

export type Fetched = { item: SyncItem; contents: Content[] } | { item: SyncItem; fault: string };
