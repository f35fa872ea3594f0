// This machine's copy of a remote repository. It is bare: with nothing checked out, no filter or submodule can run.

import { createHash } from "node:crypto";
import { devNull } from "node:os";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { dataFolder } from "../data-folder.js";
import { nameOf } from "../paths.js";
import { GitError, GitStopped, git } from "./command.js";
import { type CommitTree, readChanges, readCommit, type TreeChanges } from "./commit.js";
import { ensureCopy, replaceCopy } from "./copy.js";
import type { MirrorOptions } from "./options.js";
import { checkRef, isCommitHash, type Remote } from "./remote.js";

export interface GitFetchOptions extends MirrorOptions {
  /** Ends the fetches under way. */
  signal?: AbortSignal;
}

/** The remote has answered, and has no such ref. */
export class MissingRef extends GitError {}

const FETCH = "fetch --force --progress --no-prune --no-tags --no-recurse-submodules --update-shallow --".split(" ");
/** By itself, git would wait for 6,700 loose objects, and keep what a force-push has left behind for two weeks. */
const MOST_LOOSE_OBJECTS = 400;
const TIDY = "-c gc.cruftPacks=true gc --quiet --prune=1.hour.ago".split(" ");
/** With this index, git's log and blame skip the commits that leave a path alone, without opening them. */
const INDEX = "commit-graph write --reachable --changed-paths --split --progress".split(" ");
const MISSING_REF = /couldn't find remote ref|not our ref|unadvertised object/;
const SHORT_HASH = /^[\da-f]{4,39}$/i;
const LOCK_RETRIES = 5;

export class Mirror {
  /** The bare repository. */
  readonly path: string;
  readonly #remote: Remote;
  readonly #options: GitFetchOptions;
  /** What a new copy must have. */
  readonly #refs = new Set<string>();
  #renewal: Promise<void> | undefined;

  constructor(remote: Remote, options: GitFetchOptions = {}) {
    this.path = resolve(dataFolder(options.data), "git", hashedName(remote.shown));
    this.#remote = remote;
    this.#options = options;
  }

  /** Asks the remote, and gives the commit that the ref names now. */
  async fetch(ref: string): Promise<string> {
    const { shown } = this.#remote;
    this.#refs.add(checkRef(ref));
    const known = isCommitHash(ref) && (await this.lastFetched(ref));
    if (known) return known;
    await ensureCopy(this.path, { url: shown, hash: "sha1" });
    try {
      await this.#repairing(() => this.#fetchInto(this.path, ref));
    } catch (error) {
      const Failure = error instanceof MissingRef ? MissingRef : GitError;
      const advice = Failure === MissingRef && SHORT_HASH.test(ref) ? "; for a commit, give its full hash" : "";
      throw new Failure(`cannot fetch '${ref}' from ${shown}: ${(error as Error).message}${advice}`);
    }
    const commit = await this.lastFetched(ref);
    if (!commit) throw new GitError(`'${ref}' is not a commit in ${shown}`);
    return commit;
  }

  /** The commit that the ref named when it was last fetched. It needs no network. */
  async lastFetched(ref: string): Promise<string | undefined> {
    this.#refs.add(ref);
    return this.#run("rev-parse", "--verify", "--quiet", `${localRef(ref)}^{commit}`).then(
      (output) => output.trim(),
      () => undefined,
    );
  }

  /** Whether these commits are here, with all their files. */
  has(...commits: string[]): Promise<boolean> {
    return this.#run("rev-list", "--quiet", "--objects", ...commits, "--not", "--all").then(
      () => true,
      () => false,
    );
  }

  /** Makes sure of a commit that `ref` once named, and keeps it for good. If it is here, this needs no network. */
  async keep(commit: string, ref: string): Promise<void> {
    if (await this.lastFetched(commit)) return;
    // Some servers give no commit by its hash, but it may still be in the ref's history.
    if (!(await this.has(commit))) await this.fetch(commit).catch(() => this.fetch(ref));
    await this.#run("update-ref", localRef(commit), commit).catch(async () => {
      if (!(await this.lastFetched(commit))) throw new GitError(`${this.#remote.shown} has no commit ${commit}`);
    });
  }

  /** Keeps a ref's release and its tip, in place of the last, even after a force-push has taken them from the ref. */
  async hold(ref: string, release: string, tip: string): Promise<void> {
    await this.git("update-ref", `${localRef(ref)}-held`, release);
    await this.git("update-ref", `${localRef(ref)}-held-tip`, tip);
  }

  /** Lets go of what was fetched for a ref. Never rejects. */
  async forget(ref: string): Promise<void> {
    this.#refs.delete(ref);
    await this.#run("update-ref", "-d", localRef(ref)).catch(() => {});
  }

  /** Packs what the fetches have brought, once that is worth it, and indexes it for history. */
  async tidy(): Promise<void> {
    const { signal } = this.#options;
    const looseObjects = Number.parseInt(await this.#run("count-objects"), 10);
    if (looseObjects > MOST_LOOSE_OBJECTS) await git(["--git-dir", this.path, ...TIDY], { signal });
    await git(["--git-dir", this.path, ...INDEX], { signal });
  }

  /** The commit at which two lines parted, if they ever met. */
  async mergeBase(one: string, other: string): Promise<string | undefined> {
    const ask = (): Promise<string> =>
      this.#run("merge-base", one, other).catch((error: GitError) =>
        error.exitCode === 1 ? "" : Promise.reject(error),
      );
    return (await this.#repairing(ask)).trim() || undefined;
  }

  /** Fetches a ref. If that fails, an earlier fetch will do, and `failure` says why it had to. */
  async latest(ref: string): Promise<{ commit: string; failure?: string }> {
    try {
      return { commit: await this.fetch(ref) };
    } catch (error) {
      const commit = await this.lastFetched(ref);
      if (!commit) throw error;
      return { commit, failure: (error as Error).message };
    }
  }

  /** The files of a commit, under the folder name that a clone would have. It shares what it can with `known`. */
  async tree(commit: string, known?: CommitTree): Promise<CommitTree> {
    // A copy that has been made anew may lack the known commit.
    const changes = known && (await readChanges(this.path, known.commit, commit).catch(() => undefined));
    if (known && changes) return this.layOver(known, changes, commit);
    const { shown, isOnThisMachine } = this.#remote;
    const name = nameOf(shown.replace(":", "/").replace(/\/?(?:\.git)?\/?$/, ""));
    const placement = { root: `/${name}`, location: shown, isOnThisMachine };
    return this.#repairing(async () => (await readCommit(this.path, commit, placement)).loadAhead());
  }

  layOver(tree: CommitTree, changes: TreeChanges, commit = tree.commit): Promise<CommitTree> {
    return this.#repairing(() => tree.with(changes, commit).loadAhead(changes.values()));
  }

  changes(from: string, to: string): Promise<TreeChanges> {
    return this.#repairing(() => readChanges(this.path, from, to));
  }

  /** Runs a command that fails only if the copy is damaged. */
  git(...args: string[]): Promise<string> {
    return this.#repairing(() => this.#run(...args));
  }

  #run(...args: string[]): Promise<string> {
    return git(["--git-dir", this.path, ...args]);
  }

  #askRemote(gitDir: string, args: string[]): Promise<string> {
    const { shown, secrets } = this.#remote;
    const onProgress = (line: string): void => this.#options.onProgress?.(`Fetching ${shown}: ${line}`);
    return git(["--git-dir", gitDir, ...args], { secrets, onProgress, signal: this.#options.signal });
  }

  /** A ref is a branch, and a tag only if no branch has its name. By itself, git would take the tag. */
  async #fetchInto(gitDir: string, ref: string): Promise<void> {
    const isExact = ref === "HEAD" || ref.startsWith("refs/") || isCommitHash(ref);
    let name = isExact ? ref : `refs/heads/${ref}`;
    for (let attempt = 1; ; attempt++) {
      try {
        await this.#askRemote(gitDir, [...FETCH, this.#remote.url, `${name}:${localRef(ref)}`]);
        return;
      } catch (error) {
        const { message } = error as Error;
        if (MISSING_REF.test(message)) {
          if (name === ref) throw new MissingRef(message);
          name = ref;
        } else if (attempt < LOCK_RETRIES && /cannot lock|\.lock'/.test(message)) {
          // Several servers may share one copy, and start at once.
          await sleep(100 * attempt);
        } else throw error;
      }
    }
  }

  /** Work that fails while the remote is well has met a damaged copy, or one with another hash. It gets a new copy. */
  async #repairing<Result>(work: () => Promise<Result>): Promise<Result> {
    try {
      return await work();
    } catch (error) {
      if (error instanceof MissingRef || error instanceof GitStopped) throw error;
      this.#renewal ??= this.#renew().finally(() => {
        this.#renewal = undefined;
      });
      await this.#renewal.catch(() => Promise.reject(error));
      return work();
    }
  }

  async #renew(): Promise<void> {
    const { url, shown } = this.#remote;
    const refs = await this.#askRemote(devNull, ["ls-remote", "--heads", "--tags", "--", url]);
    const hash = /^[\da-f]{64}/.test(refs) ? "sha256" : "sha1";
    await replaceCopy(this.path, { url: shown, hash }, async (fresh) => {
      for (const ref of this.#refs) {
        await this.#fetchInto(fresh, ref).catch((error) => error instanceof MissingRef || Promise.reject(error));
      }
    });
  }
}

function hashedName(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 24);
}

/** Named by a hash, since git cannot hold both `a` and `a/b`. */
function localRef(ref: string): string {
  return `refs/cuecard/${hashedName(ref)}`;
}
