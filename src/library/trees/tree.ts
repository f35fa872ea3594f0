/**
 * Files to read a library from: a folder on disk, or a git commit. Paths are absolute, with forward slashes, and
 * lead through no link. Each reading of a library calls these for every file again, so they answer from memory.
 */
export interface FileTree {
  /** The top folder. Throws if it is gone. */
  readonly root: string;
  /** The top folder as people know it: its path through any links, or a URL. */
  readonly location: string;
  /** Set for a commit. There are then no files beyond `root`. */
  readonly commit?: string;
  /** The repository that has that commit. */
  readonly gitDir?: string;
  /** A library from elsewhere may not name this machine's repositories as its sources. */
  readonly isOnThisMachine: boolean;
  /** Set once the tree itself has failed. What was read of it then says nothing of its files. */
  readonly failure?: Error;
  /** What a folder holds, in order of name. */
  list(folder: string): FolderListing;
  /** Gives the same buffer for as long as the content is the same, so `===` tells whether a file has changed. */
  read(file: string): Buffer;
  isExecutable(file: string): boolean;
  /** Called after a reading. Lets go of the files that were loaded ahead for it, and that it did not read. */
  dropUnread?(): void;
  /** Where a link ends. Nothing, if it is broken. */
  follow(link: string): LinkEnd | undefined;
}

export type EntryKind = "file" | "folder" | "link" | "submodule" | "other";

export type FolderListing = ReadonlyMap<string, EntryKind>;

export interface LinkEnd {
  readonly path: string;
  readonly kind: Exclude<EntryKind, "link">;
}

export const LARGEST_FILE = 16 * 2 ** 20;
export const TOO_LARGE = "the file is larger than 16 MiB";

export function sortedListing(entries: [string, EntryKind][]): FolderListing {
  return new Map(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
}
