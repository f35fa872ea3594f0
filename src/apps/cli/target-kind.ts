import { dirname } from "node:path";
import { isGitTarget } from "../../library/trees/git/target.js";

// An import of this module would load its streams and promises too, at every start.
const { statSync } = process.getBuiltinModule("node:fs");

export type TargetKind = "folder" | "module" | "git";

export function isModulePath(path: string): boolean {
  return /\.[cm]?[jt]s$/.test(path) && !isGitTarget(path);
}

/** What TARGET names. Throws a one-line message for anything that cannot be served. */
export function targetKind(path: string): TargetKind {
  if (isGitTarget(path)) return "git";
  // Not repeated, since a URL may hold a credential.
  if (/^\w{2,}:\/\//.test(path))
    throw new Error("This command takes no such URL. For a git repository, put 'git+' in front.");
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new Error(`There is no ${isModulePath(path) ? "module" : "folder"} '${path}'.`);
  if (stats.isDirectory()) return "folder";
  if (isModulePath(path)) return "module";
  throw new Error(
    `'${path}' is not a folder or a JavaScript or TypeScript module. For a prompt file, give its folder, '${dirname(path)}'.`,
  );
}
