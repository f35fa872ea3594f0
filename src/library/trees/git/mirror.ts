// This machine's copy of a remote repository. It is bare: with nothing checked out, no filter or submodule can run.

import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { nameOf } from "../paths.js";
import { GitError, git } from "./command.js";
import { type CommitTree, readCommit } from "./commit.js";
import type { MirrorOptions } from "./options.js";
import { checkRef, isCommitHash, type Remote } from "./remote.js";

export interface FetchOptions extends MirrorOptions {
  /** Ends the fetches under way. */
  signal?: AbortSignal;
}

/** The remote has answered, and has no such ref. */
export class MissingRef extends GitError {}

const FETCH = "fetch --force --progress --no-tags --no-recurse-submodules --update-shallow --".split(" ");
/** By itself, git would wait for 6,700 loose objects, and keep what a force-push has left behind for two weeks. */
const MOST_LOOSE_OBJECTS = 400;
const TIDY = "-c gc.cruftPacks=true gc --quiet --prune=1.hour.ago".split(" ");
/** With this index, git's log and blame skip the commits that leave a path alone, without opening them. */
const INDEX = "commit-graph write --reachable --changed-paths --split --progress".split(" ");
const SHORT_HASH = /^[\da-f]{4,39}$/i;
const LOCK_RETRIES = 5;

export class Mirror {
  /** The bare repository. */
  readonly path: string;
  readonly #remote: Remote;
  readonly #options: FetchOptions;

  constructor(remote: Remote, options: FetchOptions = {}) {
    const data = options.data ?? join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "cuecard");
    this.path = resolve(data, "git", keyOf(remote.shown));
    this.#remote = remote;
    this.#options = options;
  }

  /** Asks the remote, and gives the commit that the ref names now. */
  async fetch(ref: string): Promise<string> {
    const { url, shown, secrets } = this.#remote;
    const onProgress = (line: string): void => this.#options.onProgress?.(`Fetching ${shown}: ${line}`);
    const known = isCommitHash(ref) && (await this.lastFetched(ref));
    if (known) return known;
    await this.#create();
    for (let attempt = 1; ; attempt++) {
      try {
        const refspec = `${checkRef(ref)}:${localRef(ref)}`;
        await git(["--git-dir", this.path, ...FETCH, url, refspec], {
          secrets,
          onProgress,
          signal: this.#options.signal,
        });
        break;
      } catch (error) {
        const { message } = error as Error;
        const Failure = message.includes("couldn't find remote ref") ? MissingRef : GitError;
        const advice = Failure === MissingRef && SHORT_HASH.test(ref) ? "; for a commit, give its full hash" : "";
        // Several servers may share one copy, and start at once.
        if (attempt < LOCK_RETRIES && /cannot lock|\.lock'/.test(message)) await sleep(100 * attempt);
        else throw new Failure(`cannot fetch '${ref}' from ${shown}: ${message}${advice}`);
      }
    }
    const commit = await this.lastFetched(ref);
    if (!commit) throw new GitError(`'${ref}' is not a commit in ${shown}`);
    return commit;
  }

  /** The commit that the ref named when it was last fetched. It needs no network. */
  async lastFetched(ref: string): Promise<string | undefined> {
    return this.git("rev-parse", "--verify", "--quiet", `${localRef(ref)}^{commit}`).then(
      (output) => output.trim(),
      () => undefined,
    );
  }

  /** Makes sure of a commit that `ref` once named, and keeps it for good. If it is here, this needs no network. */
  async keep(commit: string, ref: string): Promise<void> {
    if (await this.lastFetched(commit)) return;
    const isWhole = await this.git("rev-list", "--quiet", "--objects", commit, "--not", "--all").then(
      () => true,
      () => false,
    );
    // Some servers give no commit by its hash, but it may still be in the ref's history.
    if (!isWhole) await this.fetch(commit).catch(() => this.fetch(ref));
    await this.git("update-ref", localRef(commit), commit).catch(async () => {
      if (!(await this.lastFetched(commit))) throw new GitError(`${this.#remote.shown} has no commit ${commit}`);
    });
  }

  /** Keeps one commit for a ref, in place of the last, even after a force-push has taken it from the ref. */
  async hold(ref: string, commit: string): Promise<void> {
    await this.git("update-ref", heldRef(ref), commit);
  }

  /** Lets go of all that was fetched or held for a ref. Never rejects. */
  async forget(ref: string): Promise<void> {
    for (const own of [localRef(ref), heldRef(ref)]) await this.git("update-ref", "-d", own).catch(() => {});
  }

  /** Packs what the fetches have brought, once that is worth it, and indexes it for history. */
  async tidy(): Promise<void> {
    const { signal } = this.#options;
    const looseObjects = Number.parseInt(await this.git("count-objects"), 10);
    if (looseObjects > MOST_LOOSE_OBJECTS) await git(["--git-dir", this.path, ...TIDY], { signal });
    await git(["--git-dir", this.path, ...INDEX], { signal });
  }

  /** The commit at which two lines parted, if they ever met. */
  async mergeBase(one: string, other: string): Promise<string | undefined> {
    return (await this.git("merge-base", one, other).catch(() => "")).trim() || undefined;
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

  /** The files of a commit, under the folder name that a clone would have. */
  tree(commit: string): Promise<CommitTree> {
    const { shown, isOnThisMachine } = this.#remote;
    const name = nameOf(shown.replace(":", "/").replace(/\/?(?:\.git)?\/?$/, ""));
    return readCommit(this.path, commit, { root: `/${name}`, location: shown, isOnThisMachine });
  }

  /** Runs a command that needs no network in this copy. */
  git(...args: string[]): Promise<string> {
    return git(["--git-dir", this.path, ...args]);
  }

  /** Made aside and then moved into place, so that another process never sees half of it. */
  async #create(): Promise<void> {
    if (existsSync(this.path)) return;
    await mkdir(join(this.path, ".."), { recursive: true, mode: 0o700 });
    const fresh = await mkdtemp(`${this.path}-`);
    try {
      await git(["init", "--quiet", "--bare", "--template=", fresh]);
      // History links to the git host by this. Nothing is fetched by it.
      await git(["--git-dir", fresh, "config", "remote.origin.url", this.#remote.shown]);
      await rename(fresh, this.path);
    } catch (error) {
      await rm(fresh, { recursive: true, force: true });
      if (!existsSync(this.path)) throw error;
    }
  }
}

function keyOf(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 24);
}

/** Named by a hash, since git cannot hold both `a` and `a/b`. */
function localRef(ref: string): string {
  return `refs/cuecard/${keyOf(ref)}`;
}

function heldRef(ref: string): string {
  return `${localRef(ref)}-held`;
}
