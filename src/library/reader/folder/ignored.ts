// What git ignores: private notes, secrets and build output, which lie among the files that are meant to be shared.

import { createRequire } from "node:module";
import { homedir } from "node:os";
import { resolve } from "node:path";
import type { Ignore } from "ignore";
import { memoized } from "../../../framework/support/memoized.js";
import { isCutShort } from "../../formats/text.js";
import { ancestorsOf, isInside, parentOf, pathFrom, withSlashes } from "../../trees/paths.js";
import type { FileTree } from "../../trees/tree.js";
import type { Memory } from "../memory.js";
import type { FolderEntry } from "./folder.js";
import { locationOf } from "./libraries.js";

/** The patterns of one file, and the folder that they start from. */
interface Patterns {
  folder: string;
  matcher: Ignore;
  /** Set if the file no longer holds them. They then ignore what they did, and let nothing in. */
  isFormer?: boolean;
}

const personalFiles = new Map<string, Promise<string>>();

export class Ignored {
  readonly #tree: FileTree;
  readonly #chains = new Map<string, Patterns[]>();
  readonly #memory: Memory | undefined;
  #branch = "";

  private constructor(tree: FileTree, memory: Memory | undefined) {
    this.#tree = tree;
    this.#memory = memory;
  }

  /** On disk, the repository that holds the tree has its say too, and so do the user's own patterns. */
  static async of(tree: FileTree, memory?: Memory): Promise<Ignored> {
    const ignored = new Ignored(tree, tree.commit ? undefined : memory);
    const { root } = tree;
    const above = tree.commit ? [] : [root, ...ancestorsOf(root)];
    const top = above.find((folder) => tree.follow(`${folder}/.git`));
    if (memory && top !== undefined) ignored.#branch = branchOf(tree, top);
    const files: [folder: string, file: string][] = [];
    if (top !== undefined) files.push([top, await personalFileFor(top)], [top, `${top}/.git/info/exclude`]);
    const folders = top === undefined ? [] : above.slice(1, above.indexOf(top) + 1).reverse();
    for (const folder of folders) files.push([folder, `${folder}/.gitignore`]);
    const outer = files.flatMap(([folder, file]) => ignored.#patternsIn(folder, file));
    ignored.#chains.set(root, [...outer, ...ignored.#ownPatterns(root)]);
    return ignored;
  }

  /** `chosen` is being served on purpose, so a file of patterns that ignores even that is not about its contents. */
  has(item: FolderEntry, chosen: FolderEntry): boolean {
    const chain = this.#chainFor(parentOf(item.real));
    for (let index = chain.length - 1; index >= 0; index--) {
      const patterns = chain[index] as Patterns;
      const { ignored, unignored } = judge(patterns, item);
      if (unignored && !patterns.isFormer) return false;
      if (ignored && !judge(patterns, chosen).ignored) return true;
    }
    return false;
  }

  /** Outermost first. */
  #chainFor(folder: string): Patterns[] {
    let chain = this.#chains.get(folder);
    if (!chain) {
      const outer = isInside(folder, this.#tree.root) ? this.#chainFor(parentOf(folder)) : [];
      chain = [...outer, ...this.#ownPatterns(folder)];
      this.#chains.set(folder, chain);
    }
    return chain;
  }

  #ownPatterns(folder: string): Patterns[] {
    return this.#patternsIn(folder, `${folder}/.gitignore`, this.#tree.list(folder).get(".gitignore") === "file");
  }

  #patternsIn(folder: string, file: string, mayBeThere = true): Patterns[] {
    const place = mayBeThere ? this.#tree.follow(file) : undefined;
    const bytes = place?.kind === "file" ? this.#tree.read(place.path) : undefined;
    const former = this.#formerVersions(file, bytes).map((old) => ({
      folder,
      matcher: matcherOf(old),
      isFormer: true,
    }));
    return bytes ? [...former, { folder, matcher: matcherOf(bytes) }] : former;
  }

  /** Only an edit takes a pattern away: not a deletion, half a save or a change of branch. */
  #formerVersions(file: string, bytes: Buffer | undefined): Buffer[] {
    const files = this.#memory?.patternFiles;
    if (!files || (!bytes && files.size === 0)) return [];
    const location = locationOf(this.#tree, file);
    const versions = files.get(location) ?? new Map<string, Buffer>();
    const last = versions.get(this.#branch);
    if (bytes && !(last && isCutShort(bytes, last))) files.set(location, versions.set(this.#branch, bytes));
    return [...versions.values()].filter((version) => version !== bytes);
  }
}

const matcherOf = memoized((bytes: Buffer): Ignore => {
  // Required, since most starts have no need of it and a walk cannot wait for an import.
  const create: typeof import("ignore") = createRequire(import.meta.url)("ignore");
  return create({ ignoreCase: process.platform !== "linux", allowRelativePaths: true }).add(bytes.toString());
});

/** What git's HEAD holds. In a linked work tree, `.git` is a file that says where that is. */
function branchOf(tree: FileTree, top: string): string {
  const textAt = (path: string): string => {
    const place = tree.follow(path);
    return place?.kind === "file" ? tree.read(place.path).toString() : "";
  };
  const gitDir = /^gitdir: (.+)/.exec(textAt(`${top}/.git`))?.[1] ?? ".git";
  return textAt(withSlashes(resolve(top || "/", gitDir, "HEAD")));
}

function judge({ folder, matcher }: Patterns, { real, kind }: FolderEntry): { ignored: boolean; unignored: boolean } {
  if (real === folder || !isInside(real, folder)) return { ignored: false, unignored: false };
  return matcher.test(pathFrom(folder, real) + (kind === "folder" ? "/" : ""));
}

function personalFileFor(repository: string): Promise<string> {
  const usual = `${process.env.XDG_CONFIG_HOME || `${homedir()}/.config`}/git/ignore`;
  const file =
    personalFiles.get(repository) ??
    import("../../trees/git/command.js")
      .then(({ git }) => git(["-C", repository || "/", "config", "--path", "core.excludesFile"]))
      .then(
        (path) => withSlashes(path.trim()),
        () => withSlashes(usual),
      );
  personalFiles.set(repository, file);
  return file;
}
