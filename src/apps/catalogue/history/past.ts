// What a source's files were in earlier commits, and who could see them then.

import QuickLRU from "quick-lru";
import type { Origin } from "../../../framework/sources/library.js";
import { Release } from "../../../framework/sources/release.js";
import { readLibrary } from "../../../library/reader/library.js";
import type { Snapshot } from "../../../library/reader/snapshot.js";
import { GitError, git } from "../../../library/trees/git/command.js";
import { readCommit } from "../../../library/trees/git/commit.js";
import { isInside, joinPath, pathFrom } from "../../../library/trees/paths.js";
import { type ServedFiles, servedFiles } from "./served-files.js";

export interface Commit {
  id: string;
  /** Its first. */
  parent?: string;
  /** In ISO 8601. */
  date: string;
  author: string;
  subject: string;
}

type Repository = NonNullable<Origin["repository"]>;

const MOST_READINGS = 16;

/** The commit that an origin is at. Nothing if it is in no repository, or in one without commits, or git is missing. */
export async function repositoryOf({ root, repository }: Origin): Promise<Repository | undefined> {
  if (repository) return repository;
  try {
    const answer = await git(["-C", root, "rev-parse", "--absolute-git-dir", "--show-prefix", "HEAD"]);
    const [gitDir = "", prefix = "", commit = ""] = answer.split("\n");
    return { gitDir, folder: prefix.replace(/\/$/, ""), commit };
  } catch (error) {
    if (error instanceof GitError) return undefined;
    throw error;
  }
}

/** One folder of one repository, commit by commit. Paths are the library's. It takes one call at a time. */
export class Past {
  readonly #origin: Origin;
  readonly #repository: Repository;
  readonly #readings = new QuickLRU<string, ServedFiles>({ maxSize: MOST_READINGS });
  /** Each reading compiles only what differs from the one before. */
  #previous: Snapshot | undefined;

  constructor(origin: Origin, repository: Repository) {
    this.#origin = origin;
    this.#repository = repository;
  }

  /** The commits that changed a file, newest first. A branch's own steps were never served, and are left out. */
  async commitsTo(path: string, from: string, most: number): Promise<Commit[]> {
    const place = joinPath(this.#repository.folder, pathFrom(this.#origin.path, path));
    const options = ["-z", "--first-parent", "--no-follow", "--no-show-signature", `--max-count=${most}`];
    const log = await this.#git("log", ...options, "--format=%H%n%P%n%aI%n%an%n%s", from, "--", place);
    return log
      .split("\0")
      .slice(0, -1)
      .map((record) => {
        const [id = "", parents = "", date = "", author = "", subject = ""] = record.split("\n");
        return { id, parent: parents.split(" ")[0] || undefined, date, author, subject };
      });
  }

  /** Each file that a commit changed, with whether it is new. One outside the folder has a `/` in front. */
  async changesIn({ id, parent }: Commit): Promise<Map<string, boolean>> {
    const options = ["-r", "-z", "--name-status", "--no-renames", "--no-commit-id"];
    const listed = await this.#git("diff-tree", ...options, parent ?? "--root", id);
    const { folder } = this.#repository;
    const pathOf = (place: string): string =>
      isInside(place, folder) ? joinPath(this.#origin.path, pathFrom(folder, place)) : `/${place}`;
    return new Map(
      [...listed.matchAll(/(\w)\0([^\0]*)\0/g)].map(([, status, place = ""]) => [pathOf(place), status === "A"]),
    );
  }

  /** The whole folder is read, since any file can restrict another, or make it a part of its own. */
  async filesAt(commit: string): Promise<ServedFiles> {
    const known = this.#readings.get(commit);
    if (known) return known;
    const { gitDir, folder } = this.#repository;
    const { root, path } = this.#origin;
    const tree = await readCommit(
      gitDir,
      commit,
      { root, location: root, isOnThisMachine: false },
      `${commit}:${folder}`,
    );
    // An old manifest may name a repository that nobody has any reason to contact today.
    this.#previous = await readLibrary(tree, { previous: this.#previous, skipsGitSources: true });
    const files = servedFiles(new Release(this.#previous.library, 1, undefined), path);
    this.#readings.set(commit, files);
    return files;
  }

  #git(...args: string[]): Promise<string> {
    return git(["-C", this.#repository.gitDir, "--git-dir", ".", ...args]);
  }
}
