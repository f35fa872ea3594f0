import { describeProblem, isError, type Problem } from "../formats/report.js";
import { type ReadOptions, readLibrary } from "../reader/library.js";
import type { Snapshot } from "../reader/snapshot.js";
import type { CommitTree } from "../trees/git/commit.js";
import type { Mirror } from "../trees/git/mirror.js";

const MOST_PROBLEMS = 20;

/** Reads commits as strictly as `check` does. */
export class CommitReader {
  readonly #options: ReadOptions;

  constructor(
    readonly mirror: Mirror,
    options: ReadOptions,
  ) {
    this.#options = { ...options, thorough: true, isRelease: true };
  }

  /** With sign-in, or with `public`, an older commit's manifest is no stand-in for one that is lost or refused. */
  get needsManifest(): boolean {
    return this.#options.hasSignIn?.() === true || this.#options.public === true;
  }

  async readCommit(commit: string, options: ReadOptions): Promise<Snapshot> {
    const known = options.previous?.origin.tree as CommitTree | undefined;
    return this.readTree(await this.mirror.tree(commit, known), options);
  }

  readTree(tree: CommitTree, options: ReadOptions): Promise<Snapshot> {
    this.#options.signal?.throwIfAborted();
    return readLibrary(tree, { ...this.#options, fetchedSince: Date.now(), ...options });
  }
}

/** The errors that keep a commit from being served. Throws if a git source is out of reach, and it has no other. */
export function findErrors(commit: string, { report }: Snapshot): Problem[] {
  const errors = report.problems.filter(isError);
  const unreached = errors.find(({ id }) => id === "fetch-failed");
  if (!unreached) return errors.slice(0, MOST_PROBLEMS);
  // An alias may be for a prompt of that source.
  const own = errors.filter(({ id }) => id !== "fetch-failed" && id !== "bad-alias");
  if (own.length === 0) throw new Error(`${commit} waits for a git source: ${describeProblem(unreached)}`);
  return own.slice(0, MOST_PROBLEMS);
}
