// The questions that a history asks of git. None of them gives a commit's subject.

import type { Origin } from "../../../framework/sources/library.js";
import { GitError, git } from "../../../library/trees/git/command.js";
import { parseRemote } from "../../../library/trees/git/remote.js";

export interface LoggedCommit {
  id: string;
  isMerge: boolean;
  /** When it was committed, in ISO 8601. */
  date: string;
  author: string;
  /** Each file that it changed, with whether that was new. */
  files: Map<string, boolean>;
}

export interface BlamedLine {
  commit: string;
  number: number;
  text: string;
}

const LOG = ["log", "--no-follow", "--no-renames", "--no-show-signature", "--encoding=UTF-8"];
/** All of `ssh://git@example.com:22/` or `git@example.com:`. The group is the host. */
const SSH_HOST = /^(?:\w+:\/\/)?(?:[^/@]*@)?([^/:]+)(?::\d+(?=\/))?[:/]+/;
/** As in "ID OLD_LINE LINE\n", then lines about the commit, then "\tTEXT\n". */
const BLAMED_LINE = /(?:^|(?<=\n))([\da-f]{40,}) \d+ (\d+)[^\n]*\n(?:[^\t\n][^\n]*\n)*\t([^\n]*)/g;

/** Paths are from the repository's top. */
export class GitHistory {
  readonly #gitDir: string;
  readonly #signal: AbortSignal;
  readonly commit: string;
  /** Where the origin's files are. */
  readonly folder: string;

  private constructor({ gitDir, commit, folder }: NonNullable<Origin["repository"]>, signal: AbortSignal) {
    this.#gitDir = gitDir;
    this.#signal = signal;
    this.commit = commit;
    this.folder = folder;
  }

  /** Nothing if the origin is in no repository, or in one without commits, or git is missing. */
  static async find({ root, repository }: Origin, signal: AbortSignal): Promise<GitHistory | undefined> {
    if (repository) return new GitHistory(repository, signal);
    try {
      const answer = await git(["-C", root, "rev-parse", "--absolute-git-dir", "--show-prefix", "HEAD"], { signal });
      const [gitDir = "", prefix = "", commit = ""] = answer.split("\n");
      return new GitHistory({ gitDir, commit, folder: prefix.replace(/\/$/, "") }, signal);
    } catch (error) {
      if (error instanceof GitError) return undefined;
      throw error;
    }
  }

  /** What landed on the line of `from` and changed a file or folder, newest first. Git is quick only for one path. */
  async log(from: string, path: string, most: number): Promise<LoggedCommit[]> {
    const options = ["-z", "-m", "--root", "--first-parent", "--name-status", `--max-count=${most}`];
    const logged = await this.#git(...LOG, ...options, "--format=%x00%x00%H%n%P%n%cI%n%aN", from, "--", path);
    const records = logged.split(/\0{2,}/).slice(1);
    return records.map((record) => {
      const [heading = ""] = record.split("\0", 1);
      const [id = "", parents = "", date = "", author = ""] = heading.split("\n");
      const changes = record.slice(heading.length).matchAll(/\0\n?([A-Z])\0([^\0]*)/g);
      const files = new Map([...changes].map(([, status, file = ""]) => [file, status === "A"]));
      return { id, isMerge: parents.includes(" "), date, author, files };
    });
  }

  /** The commits on the lines of `tips`, newest first. Dates alone cannot tell: a rebase gives many the same. */
  async order(tips: string[]): Promise<string[]> {
    return (await this.#git("rev-list", "--first-parent", "--date-order", ...tips, "--")).split("\n");
  }

  /** Who changed these files in the commits that a merge brought. */
  async mergedAuthors(merge: string, paths: string[]): Promise<string[]> {
    const logged = await this.#git(...LOG, "--no-merges", "--format=%aN", `${merge}^..${merge}`, "--", ...paths);
    return [...new Set(logged.split("\n").filter(Boolean))];
  }

  /** Each line that a file has at `to`. One that is older than `since` is put down to `since`. */
  async blame(since: string, to: string, path: string): Promise<BlamedLine[]> {
    const options = ["--porcelain", "--first-parent", "--no-textconv", "--no-ignore-revs-file"];
    const range = since === to ? [to] : [`${since}..${to}`];
    const blamed = await this.#git("blame", ...options, ...range, "--", path);
    return [...blamed.matchAll(BLAMED_LINE)].map(([, commit = "", number, text = ""]) => {
      return { commit: since === to ? to : commit, number: Number(number), text };
    });
  }

  /** The files that differ between two commits, each with the id of what the second has. */
  async differences(from: string, to: string, paths: string[]): Promise<Map<string, string>> {
    const options = ["-r", "-z", "--no-renames"];
    const listed = await this.#git("diff-tree", ...options, from, to, "--", ...paths);
    return new Map([...listed.matchAll(/(\w+) \w\0([^\0]*)\0/g)].map(([, id = "", path = ""]) => [path, id]));
  }

  /** What stands before a commit's id in the address of its page. Nothing, unless the remote is at a git host. */
  async commitPages(): Promise<string | undefined> {
    try {
      const { shown, isOnThisMachine } = parseRemote((await this.#git("config", "remote.origin.url")).trim());
      if (isOnThisMachine) return undefined;
      // The port of ssh is not that of the pages.
      const address = /^https?:/i.test(shown) ? shown : shown.replace(SSH_HOST, "https://$1/");
      const { origin, hostname, pathname } = new URL(address);
      return `${origin}${pathname.replace(/(?:\.git)?\/*$/, "")}/${hostname === "bitbucket.org" ? "commits" : "commit"}/`;
    } catch {
      return undefined;
    }
  }

  #git(...args: string[]): Promise<string> {
    return git(["-C", this.#gitDir, "--git-dir", ".", ...args], { signal: this.#signal });
  }
}
