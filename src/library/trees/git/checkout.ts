// The past of a folder that lies in a git working tree.

import { realpathSync } from "node:fs";
import { withSlashes } from "../paths.js";
import { GitError, git } from "./command.js";
import { type CommitTree, readCommit } from "./commit.js";

/** The folder as it was at a revision, at the same path, so that its files mean what they mean on disk. */
export async function checkoutAt(folder: string, revision: string): Promise<CommitTree> {
  const ask = async (...args: string[]): Promise<string> => (await git(["-C", folder, "rev-parse", ...args])).trim();
  const resolve = (name: string): Promise<string | undefined> =>
    ask("--verify", "--quiet", "--end-of-options", name).catch(() => undefined);
  const gitDir = await ask("--absolute-git-dir").catch((error) => {
    throw /not a git repository/.test(error.message) ? new GitError(`'${folder}' is not in a git repository.`) : error;
  });
  const commit = await resolve(`${revision}^{commit}`);
  if (!commit) {
    const isShallow = (await ask("--is-shallow-repository")) === "true";
    const advice = isShallow ? " This clone is shallow: fetch that revision, or run 'git fetch --unshallow'." : "";
    throw new GitError(`There is no revision '${revision}'.${advice}`);
  }
  // A folder that was not there yet is an empty one.
  const top = (await resolve(`${commit}:./`)) ?? (await git(["-C", folder, "hash-object", "-t", "tree", "--stdin"]));
  const root = withSlashes(realpathSync.native(folder));
  return readCommit(gitDir, commit, { root, location: root, isOnThisMachine: true }, top.trim());
}
