// Finds a ref's release: the newest commit on its first-parent line in which `check` finds no error.

import QuickLRU from "quick-lru";
import { messageOf } from "../../framework/support/errors.js";
import type { Logger } from "../../framework/support/logger.js";
import { describeProblem, type Problem, type ReleaseReport } from "../formats/report.js";
import { type ReadOptions, readLibrary } from "../reader/library.js";
import type { Snapshot } from "../reader/snapshot.js";
import type { Mirror } from "../trees/git/mirror.js";
import type { FileTree } from "../trees/tree.js";
import type { Pin } from "./record.js";

export interface Search {
  /** Absent if there is a `fault`. */
  release?: Snapshot;
  /** Why it cannot be told which commit is the release. */
  fault?: string;
  passedOver: ReleaseReport["passedOver"];
}

/** The limit is counted from the tip, so that it is the same for every replica. */
const MOST_COMMITS = 100;
const MOST_REMEMBERED = 1000;
const MOST_PROBLEMS = 20;

export class Finder {
  readonly #mirror: Mirror;
  readonly #options: ReadOptions;
  readonly #logger: Logger;
  /** The errors of each commit that has been passed over. */
  readonly #refused = new QuickLRU<string, Problem[]>({ maxSize: MOST_REMEMBERED });

  constructor(mirror: Mirror, options: ReadOptions, logger: Logger) {
    this.#mirror = mirror;
    this.#options = { ...options, thorough: true, isRelease: true };
    this.#logger = logger;
  }

  /** `served` has the ref's own release first. A release that has not changed is the same object. Never rejects. */
  async search(ref: string, tip: string, served: readonly Snapshot[]): Promise<Search> {
    const passedOver: Search["passedOver"] = [];
    const fetchedSince = Date.now();
    let [previous] = served;
    try {
      for await (const commit of this.#lineFrom(tip)) {
        const known = served.find(({ library }) => library.commit === commit);
        if (known) return { release: known, passedOver };
        if (!this.#refused.has(commit)) {
          previous = await this.#read(commit, { previous, others: served, fetchedSince });
          if (this.#judge(ref, commit, previous)) return { release: previous, passedOver };
        }
        passedOver.push({ ref, commit, problems: this.#refused.get(commit) ?? [] });
      }
      const newest = passedOver[0]?.problems.map(describeProblem)[0];
      const which = passedOver.length < MOST_COMMITS ? "every commit" : `each of the last ${MOST_COMMITS} commits`;
      return { fault: `${which} of '${ref}' has errors. The newest has ${newest}`, passedOver };
    } catch (error) {
      return { fault: messageOf(error), passedOver };
    }
  }

  /** A release that was served before, here or on another replica. Nothing, if it cannot be read without an error. */
  async restore({ commit, sources }: Pin, served: readonly Snapshot[]): Promise<Snapshot | undefined> {
    const options = { previous: served[0], others: served, fetchedSince: Date.now(), pinned: sources };
    const snapshot = await this.#read(commit, options).catch(() => undefined);
    return snapshot && errorsOf(snapshot).length === 0 ? snapshot : undefined;
  }

  /** The tip is nearly always the release, so git is not asked for the rest until they are needed. */
  async *#lineFrom(tip: string): AsyncGenerator<string> {
    yield tip;
    const older = await this.#mirror.git("rev-list", "--first-parent", "--skip=1", `-${MOST_COMMITS - 1}`, tip, "--");
    yield* older.split("\n").filter(Boolean);
  }

  async #read(commit: string, options: ReadOptions): Promise<Snapshot> {
    return this.read(await this.#mirror.tree(commit), options);
  }

  read(tree: FileTree, options: ReadOptions): Promise<Snapshot> {
    this.#options.signal?.throwIfAborted();
    return readLibrary(tree, { ...this.#options, ...options });
  }

  /** The errors that keep it from being a release. Throws if none is its own. */
  judge(commit: string, snapshot: Snapshot): Problem[] {
    const errors = errorsOf(snapshot);
    // An alias may be for a prompt of the git source that is out of reach.
    const isWaiting = errors.some(({ id }) => id === "fetch-failed");
    const own = errors.filter(({ id }) => !isWaiting || (id !== "fetch-failed" && id !== "bad-alias"));
    if (errors[0] && own.length === 0)
      throw new Error(`${commit} waits for a git source: ${describeProblem(errors[0])}`);
    return own.slice(0, MOST_PROBLEMS);
  }

  /** Says whether it is a release, and records and logs one that is not. */
  #judge(ref: string, commit: string, snapshot: Snapshot): boolean {
    const problems = this.judge(commit, snapshot);
    if (problems.length === 0) return true;
    this.#refused.set(commit, problems);
    this.#logger.error({ ref, commit, problems: problems.map(describeProblem) }, "Passed over a commit");
    return false;
  }
}

function errorsOf({ report }: Snapshot): Problem[] {
  return report.problems.filter(({ severity }) => severity === "error");
}
