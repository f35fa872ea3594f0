import { nameOf, parentOf } from "../paths.js";
import { type EntryKind, type FileTree, type Listing, type Place, sortedListing } from "../tree.js";
import { loadBlobs, loadedBlob } from "./blobs.js";
import { git } from "./command.js";

interface Placement {
  /** The path at which the commit's top appears. Folder names matter, as `prompts` and `.claude` do. */
  root: string;
  location: string;
  isOnThisMachine: boolean;
}

interface TreeEntry {
  kind: EntryKind;
  id: string;
  isExecutable: boolean;
  /** Its place in the commit's order of paths. */
  index: number;
}

const KINDS: Record<string, EntryKind> = { "040": "folder", "100": "file", "120": "link" };
const MOST_LINKS_IN_A_PATH = 40;

/** `top` is the id of one of the commit's folders, to read that alone. */
export async function readCommit(
  gitDir: string,
  commit: string,
  placement: Placement,
  top = commit,
): Promise<CommitTree> {
  const listed = await git(["--git-dir", gitDir, "ls-tree", "-r", "-t", "-z", "--full-tree", top]);
  return new CommitTree(gitDir, commit, placement, listed);
}

/** The files of one commit. A file's content is loaded when it is first read, unless another commit has loaded it. */
export class CommitTree implements FileTree {
  readonly root: string;
  readonly location: string;
  readonly isOnThisMachine: boolean;
  failure: Error | undefined;
  readonly #entries = new Map<string, TreeEntry>();
  readonly #listings = new Map<string, Listing>();
  readonly #blobIds: string[] = [];
  readonly #blobs = new Map<string, Buffer | Error>();
  #readAhead = 1;

  constructor(
    readonly gitDir: string,
    readonly commit: string,
    { root, location, isOnThisMachine }: Placement,
    listed: string,
  ) {
    this.root = root;
    this.location = location;
    this.isOnThisMachine = isOnThisMachine;
    const children = new Map<string, [string, EntryKind][]>([[root, []]]);
    // Each line is "MODE TYPE ID\tPATH", and a folder comes before what it holds.
    for (const line of listed.split("\0").slice(0, -1)) {
      const tab = line.indexOf("\t");
      const path = `${root}/${line.slice(tab + 1)}`;
      const id = line.slice(line.lastIndexOf(" ", tab) + 1, tab);
      const kind = KINDS[line.slice(0, 3)] ?? "other";
      this.#entries.set(path, { kind, id, isExecutable: line[3] === "7", index: this.#blobIds.length });
      children.get(parentOf(path))?.push([nameOf(path), kind]);
      if (kind === "folder") children.set(path, []);
      else if (kind !== "other") this.#blobIds.push(id);
    }
    for (const [path, entries] of children) this.#listings.set(path, sortedListing(entries));
  }

  list(folder: string): Listing {
    const listing = this.#listings.get(folder);
    if (!listing) throw new Error("there is no such folder");
    return listing;
  }

  read(file: string): Buffer {
    const entry = this.#entries.get(file);
    if (!entry) throw new Error("there is no such file");
    const blob = this.#blobs.get(entry.id) ?? loadedBlob(entry.id) ?? this.#load(entry);
    if (blob instanceof Error) throw blob;
    return blob;
  }

  isExecutable(file: string): boolean {
    return this.#entries.get(file)?.isExecutable ?? false;
  }

  /** A link that leaves the commit is broken, since there is nothing beyond it. */
  follow(link: string): Place | undefined {
    const names = [nameOf(link)];
    let place: Place = { path: parentOf(link), kind: "folder" };
    for (let links = 0; names.length > 0; ) {
      const name = names.shift();
      if (place.kind !== "folder" || (name === ".." && place.path === this.root)) return undefined;
      if (name === "" || name === ".") continue;
      const path: string = name === ".." ? parentOf(place.path) : `${place.path}/${name}`;
      const kind = path === this.root ? "folder" : this.#entries.get(path)?.kind;
      if (kind === undefined) return undefined;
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

  /** Each call starts git, so each reads further ahead: one changed file costs one call, and 10,000 cost a few. */
  #load({ id, index }: TreeEntry): Buffer | Error {
    const wanted = new Set([id]);
    for (let next = index + 1; next < this.#blobIds.length && wanted.size < this.#readAhead; next++) {
      const other = this.#blobIds[next] as string;
      if (!this.#blobs.has(other) && !loadedBlob(other)) wanted.add(other);
    }
    this.#readAhead *= 4;
    try {
      if (!this.failure) for (const [key, blob] of loadBlobs(this.gitDir, [...wanted])) this.#blobs.set(key, blob);
    } catch (error) {
      this.failure = error as Error;
    }
    return this.#blobs.get(id) ?? (this.failure as Error);
  }
}
