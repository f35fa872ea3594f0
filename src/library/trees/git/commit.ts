import { ensured } from "../../../framework/support/maps.js";
import { memoized } from "../../../framework/support/memoized.js";
import { nameOf, parentOf } from "../paths.js";
import { type EntryKind, type FileTree, type FolderListing, type LinkEnd, sortedListing } from "../tree.js";
import { type Blobs, loadBlobsNow, loadedBlob, streamBlobs } from "./blobs.js";
import { git } from "./command.js";

interface Placement {
  /** The path at which the commit's top appears. Folder names matter, as `prompts` and `.claude` do. */
  root: string;
  location: string;
  isOnThisMachine: boolean;
}

/** A file, link or submodule, as git records it. */
export interface GitEntry {
  readonly mode: string;
  readonly id: string;
  /** Set once it has been read, in any of the trees that share this entry. */
  bytes?: Buffer;
}

/** By the path from the commit's top. `undefined` stands for a file that is deleted. */
export type TreeChanges = ReadonlyMap<string, GitEntry | undefined>;

/** What each folder holds, by its path. */
type Folders = ReadonlyMap<string, ReadonlyMap<string, GitEntry>>;

const FOLDER: GitEntry = { mode: "040000", id: "" };
const KINDS_BY_MODE: Record<string, EntryKind> = { "040": "folder", "100": "file", "120": "link", "160": "submodule" };
const MOST_LINKS_IN_A_PATH = 40;

/** `top` is the id of one of the commit's folders, to read that alone. */
export async function readCommit(
  gitDir: string,
  commit: string,
  placement: Placement,
  top = commit,
): Promise<CommitTree> {
  const listed = await git(["--git-dir", gitDir, "ls-tree", "-r", "-z", "--full-tree", top]);
  const files = new Map<string, GitEntry>();
  for (const [, mode = "", id = "", path = ""] of listed.matchAll(/(\d+) \w+ (\w+)\t([^\0]*)\0/g)) {
    files.set(path, { mode, id, bytes: undefined });
  }
  return new CommitTree(gitDir, commit, placement, new Map([[placement.root, new Map()]])).with(files);
}

export async function readChanges(gitDir: string, from: string, to: string): Promise<TreeChanges> {
  const listed = await git([
    "--git-dir",
    gitDir,
    "diff-tree",
    "-r",
    "-z",
    "--no-renames",
    "--ignore-submodules=none",
    from,
    to,
  ]);
  const changes = new Map<string, GitEntry | undefined>();
  // Each is ":OLD_MODE MODE OLD_ID ID STATUS\0PATH\0".
  for (const [, mode = "", id = "", status, path = ""] of listed.matchAll(/:\d+ (\d+) \w+ (\w+) (\w)\0([^\0]*)\0/g)) {
    changes.set(path, status === "D" ? undefined : { mode, id, bytes: undefined });
  }
  return changes;
}

/** The files of one commit. What has not been loaded ahead, here or for another commit, is loaded when it is read. */
export class CommitTree implements FileTree {
  readonly root: string;
  readonly location: string;
  readonly isOnThisMachine: boolean;
  failure: Error | undefined;
  readonly #folders: Folders;
  readonly #ahead: Blobs = new Map();
  #readAhead = 1;

  constructor(
    readonly gitDir: string,
    readonly commit: string,
    { root, location, isOnThisMachine }: Placement,
    folders: Folders,
  ) {
    this.root = root;
    this.location = location;
    this.isOnThisMachine = isOnThisMachine;
    this.#folders = folders;
  }

  /** This commit with other files laid over it. The two share each folder that does not change. */
  with(changes: TreeChanges, commit = this.commit): CommitTree {
    const folders = new Map(this.#folders);
    const copies = new Map<string, Map<string, GitEntry>>();
    const set = (path: string, entry: GitEntry | undefined): void => {
      const parent = parentOf(path);
      const isNew = !folders.has(parent);
      const entries = ensured(copies, parent, () => new Map(folders.get(parent)));
      if (entry) entries.set(nameOf(path), entry);
      else entries.delete(nameOf(path));
      // As in git, a folder is there only while it holds something.
      if (entries.size > 0 || parent === this.root) {
        folders.set(parent, entries);
        if (isNew) set(parent, FOLDER);
      } else if (folders.delete(parent)) set(parent, undefined);
    };
    // Deletions come first, since a file may take a folder's place.
    for (const [path, entry] of changes) if (!entry) set(`${this.root}/${path}`, undefined);
    for (const [path, entry] of changes) if (entry) set(`${this.root}/${path}`, entry);
    return new CommitTree(this.gitDir, commit, this, folders);
  }

  /** Loads files, or all of them, so that a reading need not hold up the process for git. */
  async loadAhead(entries: Iterable<GitEntry | undefined> = this.#entriesFrom(this.root)): Promise<this> {
    const wanted = new Set<string>();
    for (const entry of entries) {
      if (!entry || !hasContent(entry)) continue;
      const blob = loadedBlob(entry.id);
      if (blob) this.#ahead.set(entry.id, blob);
      else wanted.add(entry.id);
    }
    for (const [id, blob] of await streamBlobs(this.gitDir, [...wanted])) this.#ahead.set(id, blob);
    return this;
  }

  dropUnread(): void {
    this.#ahead.clear();
  }

  list(folder: string): FolderListing {
    const entries = this.#folders.get(folder);
    if (!entries) throw new Error("there is no such folder");
    return toListing(entries);
  }

  read(file: string): Buffer {
    const entry = this.#find(file);
    if (!entry || entry === FOLDER) throw new Error("there is no such file");
    const blob =
      entry.bytes ?? loadedBlob(entry.id) ?? this.#ahead.get(entry.id) ?? this.#load(entry.id, parentOf(file));
    if (blob instanceof Error) throw blob;
    entry.bytes = blob;
    return blob;
  }

  isExecutable(file: string): boolean {
    return this.#find(file)?.mode === "100755";
  }

  /** A link that leaves the commit is broken, since there is nothing beyond it. */
  follow(link: string): LinkEnd | undefined {
    const names = [nameOf(link)];
    let place: LinkEnd = { path: parentOf(link), kind: "folder" };
    for (let links = 0; names.length > 0; ) {
      const name = names.shift();
      if (place.kind !== "folder" || (name === ".." && place.path === this.root)) return undefined;
      if (name === "" || name === ".") continue;
      const path: string = name === ".." ? parentOf(place.path) : `${place.path}/${name}`;
      const entry = path === this.root ? FOLDER : this.#find(path);
      if (!entry) return undefined;
      const kind = kindOf(entry);
      if (kind !== "link") {
        place = { path, kind };
        continue;
      }
      const target = this.read(path).toString("utf8", 0, 4096);
      if (target.startsWith("/") || ++links > MOST_LINKS_IN_A_PATH) return undefined;
      names.unshift(...target.split("/"));
    }
    return place;
  }

  #find(path: string): GitEntry | undefined {
    return this.#folders.get(parentOf(path))?.get(nameOf(path));
  }

  /** Those of a folder, and then of all that come after it. */
  *#entriesFrom(first: string): Generator<GitEntry> {
    let hasBegun = false;
    for (const [folder, entries] of this.#folders) {
      hasBegun ||= folder === first;
      if (hasBegun) yield* entries.values();
    }
  }

  /** Each call starts git, so each reads further ahead: one file costs one call, and 10,000 cost a few. */
  #load(id: string, folder: string): Buffer | Error {
    const wanted = new Set([id]);
    for (const other of this.#entriesFrom(folder)) {
      if (wanted.size >= this.#readAhead) break;
      if (hasContent(other) && !this.#ahead.has(other.id) && !loadedBlob(other.id)) wanted.add(other.id);
    }
    this.#readAhead *= 4;
    try {
      if (!this.failure) for (const [key, blob] of loadBlobsNow(this.gitDir, [...wanted])) this.#ahead.set(key, blob);
    } catch (error) {
      this.failure = error as Error;
    }
    return this.#ahead.get(id) ?? (this.failure as Error);
  }
}

function hasContent(entry: GitEntry): boolean {
  return kindOf(entry) === "file" || kindOf(entry) === "link";
}

function kindOf({ mode }: GitEntry): EntryKind {
  return KINDS_BY_MODE[mode.slice(0, 3)] ?? "other";
}

const toListing = memoized((entries: ReadonlyMap<string, GitEntry>): FolderListing => {
  return sortedListing([...entries].map(([name, entry]) => [name, kindOf(entry)]));
});
