import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import { isGitTarget } from "../../library/trees/git/target.js";

/** One copy of the package on disk. */
interface Installation {
  version: string;
  /** The absolute path of its command. */
  script: string;
  /** The folder of its build, which holds the command. */
  dist: string;
}

/** The copy that `file` gets when it imports "cuecard". */
export function installationFor(file: string): Installation | undefined {
  const require = createRequire(file);
  try {
    const manifest = require.resolve("cuecard/package.json");
    const { version, bin } = require(manifest);
    const script = join(dirname(manifest), bin.cuecard);
    return { version, script, dist: dirname(script) };
  } catch {
    return undefined;
  }
}

/** The copy that is running. A package can always import itself by name. */
export const installation = installationFor(import.meta.url) as Installation;

/**
 * The command with which a host starts a server for `target`. Every path is absolute, since hosts choose their own
 * folder and PATH, and `npx` would look in the registry when it finds no local copy.
 */
export function serveCommand(target: string): { command: string; args: string[] } {
  return {
    command: process.execPath,
    args: [installation.script, "serve", isGitTarget(target) ? target : resolve(target)],
  };
}
