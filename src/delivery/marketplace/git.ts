// The machine's git, which writes the repositories and speaks the protocol. None of the machine's settings count, so
// the same files are the same commit everywhere.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { devNull } from "node:os";
import { dirname } from "node:path";
import type { Readable, Writable } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { ErrorCode, MCPError } from "../../framework/protocol/errors.js";
import { codeOf } from "../../framework/support/errors.js";

export interface TreeFile {
  readonly path: string;
  readonly bytes: Uint8Array;
  readonly executable?: boolean;
}

/** One request of git's smart HTTP. Without a body, it asks what the server has. */
export interface GitRequest {
  readonly version: 0 | 2;
  readonly body?: Uint8Array;
}

const LIMIT_MS = 120_000;
const SETTINGS = ["fastimport.unpackLimit=1", "pack.window=0", "pack.threads=1", "core.ignoreCase=false"];
const BRANCH = "main";
/** A fixed author and time leave the commit's id to its files alone. */
const COMMIT = `commit refs/heads/${BRANCH}\ncommitter Cuecard <> 1767225600 +0000\ndata 12\nThe library\n\n`;
/** Git on Windows would change line ends, and so break scripts. */
const ATTRIBUTES: TreeFile = { path: ".gitattributes", bytes: Buffer.from("* -text\n") };

/** Makes a repository whose only objects are one commit of these files. */
export async function writeRepository(folder: string, files: readonly TreeFile[]): Promise<void> {
  const init = ["init", "--quiet", "--bare", "--template=", "--object-format=sha1", `--initial-branch=${BRANCH}`, "."];
  const failure =
    (await runGit(folder, init, { input: [] })) ??
    (await runGit(folder, ["fast-import", "--quiet", "--depth=0"], { input: importStream(files) }));
  if (failure !== undefined) throw new Error(`git could not write a marketplace: ${failure}`);
}

/** Writes the answer to the open file `output`. Gives git's complaint, if it failed. */
export function uploadPack(folder: string, { version, body }: GitRequest, output: number): Promise<string | undefined> {
  const args = ["upload-pack", "--stateless-rpc", "--strict", ...(body ? [] : ["--advertise-refs"]), "."];
  return runGit(folder, args, { input: body ? [body] : [], output, env: { GIT_PROTOCOL: `version=${version}` } });
}

export async function requireGit(): Promise<void> {
  await runGit(undefined, ["--version"], { input: [] });
}

function* importStream(files: readonly TreeFile[]): Iterable<string | Uint8Array> {
  yield COMMIT;
  for (const { path, bytes, executable } of [...files, ATTRIBUTES]) {
    yield `M ${executable ? "100755" : "100644"} inline ${quotePath(path)}\ndata ${bytes.length}\n`;
    yield bytes;
  }
}

function quotePath(path: string): string {
  const escaped = path.replace(/["\\\n]/g, (char) => (char === "\n" ? "\\n" : `\\${char}`));
  return `"${escaped}"`;
}

interface GitStreams {
  input: Iterable<string | Uint8Array>;
  output?: number;
  env?: Record<string, string>;
}

async function runGit(folder: string | undefined, args: string[], options: GitStreams): Promise<string | undefined> {
  const { PATH, SYSTEMROOT } = process.env;
  const place = folder === undefined ? [] : ["-C", folder];
  const child = spawn("git", [...place, ...SETTINGS.flatMap((setting) => ["-c", setting]), ...args], {
    // Windows looks for a program in the working folder first.
    cwd: process.platform === "win32" ? dirname(process.execPath) : undefined,
    env: { PATH, SYSTEMROOT, GIT_CONFIG_NOSYSTEM: "1", GIT_CONFIG_GLOBAL: devNull, LC_ALL: "C", ...options.env },
    stdio: ["pipe", options.output ?? "ignore", "pipe"],
    timeout: LIMIT_MS,
    windowsHide: true,
  });
  try {
    await once(child, "spawn");
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw error;
    throw new MCPError(ErrorCode.Unavailable, "The marketplace needs git, and the server has none.");
  }
  // Git stops reading when it refuses a request, which its exit code tells.
  pipeline(options.input, child.stdin as Writable).catch(() => {});
  const [complaint, [code]] = await Promise.all([text(child.stderr as Readable), once(child, "close")]);
  return code === 0 ? undefined : complaint.trim() || "git was stopped";
}
