// What git ignores: private notes, secrets and build output, which lie among the files that are meant to be shared.

import { createRequire } from "node:module";
import { homedir } from "node:os";
import type { Ignore } from "ignore";
import { ensured } from "../../../framework/support/maps.js";
import { memoized } from "../../../framework/support/memoized.js";
import { ancestorsOf, isInside, parentOf, pathFrom, withAncestors, withSlashes } from "../../trees/paths.js";
import type { FileTree } from "../../trees/tree.js";
import type { FolderEntry } from "./folder.js";

interface GitAnswers {
  /** The top folder of the repository. */
  top: string;
  /** The file with the user's own patterns. */
  personalFile: string;
  tracked: ReadonlySet<string>;
}

/** The patterns of one file, and the folder that they start from. */
interface Patterns {
  folder: string;
  matcher: Ignore;
}

const personalFiles = new Map<string, Promise<string>>();

export class Ignored {
  readonly #tree: FileTree;
  readonly #chains = new Map<string, Patterns[]>();
  /** The real paths in git's index that have a hidden name in them, and their folders. */
  #tracked: ReadonlySet<string> = new Set();

  private constructor(tree: FileTree) {
    this.#tree = tree;
  }

  /** On disk, the repository that holds the tree has its say too, and so do the user's own patterns. */
  static async of(tree: FileTree): Promise<Ignored> {
    const ignored = new Ignored(tree);
    const { root } = tree;
    const git = await askGit(tree);
    const files: [folder: string, file: string][] = [];
    if (git) {
      const { top, personalFile, tracked } = git;
      const above = [root, ...ancestorsOf(root)];
      ignored.#tracked = tracked;
      files.push([top, personalFile], [top, `${top}/.git/info/exclude`]);
      const between = above.slice(1, above.indexOf(top) + 1);
      for (const folder of between.reverse()) files.push([folder, `${folder}/.gitignore`]);
    }
    const outer = files.flatMap(([folder, file]) => ignored.#patternsIn(folder, file));
    ignored.#chains.set(root, [...ignored.#ownPatterns(root), ...outer.reverse()]);
    return ignored;
  }

  /** Patterns that ignore `chosen` itself do not count: with `build` ignored, `serve build` still gives `build/a.md`. */
  has(item: FolderEntry, chosen: FolderEntry): boolean {
    for (const patterns of this.#chainFor(parentOf(item.real))) {
      const { ignored, unignored } = judge(patterns, item);
      if (unignored) return false;
      if (ignored && !judge(patterns, chosen).ignored) return true;
    }
    return false;
  }

  /** For an entry that is hidden, or in a hidden folder. */
  isTracked({ real, via }: FolderEntry): boolean {
    return this.#tree.commit !== undefined || this.#tracked.has(real) || via.some((link) => this.#tracked.has(link));
  }

  /** The patterns that hold in a folder, nearest first. */
  #chainFor(folder: string): Patterns[] {
    return ensured(this.#chains, folder, () => {
      const outer = isInside(folder, this.#tree.root) ? this.#chainFor(parentOf(folder)) : [];
      return this.#ownPatterns(folder).concat(outer);
    });
  }

  #ownPatterns(folder: string): Patterns[] {
    return this.#tree.list(folder).get(".gitignore") === "file" ? this.#patternsIn(folder, `${folder}/.gitignore`) : [];
  }

  #patternsIn(folder: string, file: string): Patterns[] {
    const place = this.#tree.follow(file);
    return place?.kind === "file" ? [{ folder, matcher: matcherFor(this.#tree.read(place.path)) }] : [];
  }
}

const matcherFor = memoized((bytes: Buffer): Ignore => {
  // Required, since most starts have no need of it and a walk cannot wait for an import.
  const create: typeof import("ignore") = createRequire(import.meta.url)("ignore");
  return create({ ignoreCase: process.platform !== "linux", allowRelativePaths: true }).add(bytes.toString());
});

function judge({ folder, matcher }: Patterns, { real, kind }: FolderEntry): { ignored: boolean; unignored: boolean } {
  if (real === folder || !isInside(real, folder)) return { ignored: false, unignored: false };
  return matcher.test(pathFrom(folder, real) + (kind === "folder" ? "/" : ""));
}

/** All that a reading learns from outside its tree. There is nothing, unless that is a folder in a repository. */
export async function askGit(tree: FileTree): Promise<GitAnswers | undefined> {
  const { root } = tree;
  const above = tree.commit ? [] : [root, ...ancestorsOf(root)];
  const top = above.find((folder) => tree.follow(`${folder}/.git`));
  if (top === undefined) return undefined;
  const [personalFile, tracked] = await Promise.all([findPersonalFile(top), listTrackedHidden(root)]);
  return { top, personalFile, tracked };
}

async function runGit(folder: string, ...args: string[]): Promise<string> {
  const { git } = await import("../../trees/git/command.js");
  return git(["-C", folder || "/", ...args]);
}

function findPersonalFile(repository: string): Promise<string> {
  const usual = `${process.env.XDG_CONFIG_HOME || `${homedir()}/.config`}/git/ignore`;
  return ensured(personalFiles, repository, async () => {
    const path = await runGit(repository, "config", "--path", "core.excludesFile").catch(() => usual);
    return withSlashes(path.trim());
  });
}

async function listTrackedHidden(root: string): Promise<Set<string>> {
  const listed = await runGit(root, "ls-files", "-z").catch(() => "");
  const hidden = listed.split("\0").filter((path) => path.startsWith(".") || path.includes("/."));
  return new Set([...withAncestors(hidden)].map((path) => `${root}/${path}`));
}
