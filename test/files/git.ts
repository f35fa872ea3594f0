import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { type Files, folderWith, write } from "./support.js";

const AUTHOR = ["user.name=Test", "user.email=test@example.com", "commit.gpgSign=false"];
/** Each commit would start a process that looks for something to tidy. */
const SETTINGS = [...AUTHOR, "maintenance.auto=false"].flatMap((setting) => ["-c", setting]);

/** A repository with one commit, on the branch `main`. */
export function repositoryWith(files: Files, folder = folderWith({})) {
  const git = (...args: string[]) =>
    execFileSync("git", [...SETTINGS, ...args], { cwd: folder, encoding: "utf8", stdio: "pipe" }).trim();
  const commit = (changes: Files = {}) => {
    write(folder, changes);
    git("add", "--all");
    const printed = git("-c", "core.abbrev=no", "commit", "--allow-empty", "--message", "Change");
    return /([\da-f]{40,})\]/.exec(printed)[1];
  };
  git("init", "--template=", "--initial-branch", "main");
  return { folder, url: pathToFileURL(folder).href, git, commit, first: commit(files) };
}
