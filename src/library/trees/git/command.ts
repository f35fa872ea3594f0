// The machine's git, with the user's settings and credentials, but with no way to ask a question or run a hook.

import { execFileSync, spawn } from "node:child_process";
import { setMaxListeners } from "node:events";
import { devNull } from "node:os";
import { dirname } from "node:path";

/** Git could not do its work. It says nothing of the files, so the same commit may be read with success later. */
export class GitError extends Error {
  constructor(
    message: string,
    readonly exitCode?: number | null,
  ) {
    super(message);
  }
}

/** Git did not start, or was ended: for taking too long, or by its signal. */
export class GitStopped extends GitError {}

interface GitOptions {
  /** Gets git's latest word on its progress, every few seconds. */
  onProgress?: (line: string) => void;
  /** Text that no message may show. */
  secrets?: readonly string[];
  input?: string;
  /** Gets what git prints as it comes, in place of the result. */
  onOutput?: (chunk: Buffer) => void;
  /** Ends git. */
  signal?: AbortSignal;
}

const SETTINGS = [`core.hooksPath=${devNull}`, "core.fsmonitor=false", "gc.autoDetach=false"].flatMap((setting) => [
  "-c",
  setting,
]);
/** Git sets these for its hooks, where they would turn a command to another repository. */
const REPOSITORY_VARIABLES =
  /^GIT_(?:DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|(?:ALTERNATE_)?OBJECT_DIRECTOR(?:Y|IES)|NAMESPACE|PREFIX|QUARANTINE_PATH|SHALLOW_FILE)$/;
const IS_WINDOWS = process.platform === "win32";
const PROGRESS_MS = 2000;
/** A transfer that keeps reporting progress gets this many times the limit on silence. */
const PATIENCE_WITH_PROGRESS = 20;

/** How to stop each git that is running. They share one listener, since Node warns of a leak at more than ten. */
const running = new Set<() => void>();
process.once("exit", () => {
  for (const stop of running) stop();
});

function environment(): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLES.test(name))),
    GIT_ALLOW_PROTOCOL: "file:git:http:https:ssh",
    // Unset, it would let git fall back on SSH_ASKPASS, which opens a window.
    GIT_ASKPASS: process.env.GIT_ASKPASS ?? "",
    GIT_LITERAL_PATHSPECS: "1",
    GIT_NO_REPLACE_OBJECTS: "1",
    GIT_TERMINAL_PROMPT: "0",
    GCM_INTERACTIVE: "never",
    SSH_ASKPASS_REQUIRE: "never",
    LC_ALL: "C",
  };
}

/** Windows looks for a program in the child's working folder before PATH. So git starts in Node's, and then moves. */
function spawnOptions(): { cwd: string | undefined; env: NodeJS.ProcessEnv; windowsHide: true } {
  return { cwd: IS_WINDOWS ? dirname(process.execPath) : undefined, env: environment(), windowsHide: true };
}

function withSettings(args: string[]): string[] {
  return [...(IS_WINDOWS ? ["-C", process.cwd()] : []), ...SETTINGS, ...args];
}

function silenceLimit(): number {
  return 1000 * (Number(process.env.CUECARD_GIT_TIMEOUT) || 30);
}

/** Resolves to what git prints. */
export function git(args: string[], options: GitOptions = {}): Promise<string> {
  const { onProgress, secrets = [], signal, input, onOutput } = options;
  if (signal?.aborted) return Promise.reject(new GitStopped("git was stopped"));
  // In a session of its own, ssh has no terminal to ask on, and git can be ended together with its helpers.
  const isGroup = !IS_WINDOWS;
  const child = spawn("git", withSettings(args), { ...spawnOptions(), detached: isGroup });
  // If git ends early, its exit code says why.
  child.stdin.on("error", () => {}).end(input);
  const output: Buffer[] = [];
  let said = "";
  const lines = (): string[] => printableLines(secrets.reduce((text, secret) => text.replaceAll(secret, "***"), said));

  return new Promise((resolve, reject) => {
    const stop = (): void => {
      try {
        if (child.pid) process.kill(isGroup ? -child.pid : child.pid);
      } catch {
        // It has just ended.
      }
    };
    const limit = (milliseconds: number, complaint: string): NodeJS.Timeout =>
      setTimeout(() => {
        stop();
        end(new GitStopped(`git ${complaint} ${milliseconds / 1000} s. CUECARD_GIT_TIMEOUT sets the limit`));
      }, milliseconds);
    const silence = limit(silenceLimit(), "gave no answer for");
    const total = limit(silenceLimit() * PATIENCE_WITH_PROGRESS, "did not finish in");
    const progress = setInterval(() => onProgress?.(lines().at(-1) ?? "waiting for an answer"), PROGRESS_MS);
    const end = (failure?: GitError): void => {
      for (const timer of [silence, total, progress]) clearTimeout(timer);
      running.delete(stop);
      signal?.removeEventListener("abort", stop);
      if (failure === undefined) resolve(Buffer.concat(output).toString());
      else reject(failure);
    };
    running.add(stop);
    if (signal) setMaxListeners(0, signal);
    signal?.addEventListener("abort", stop);
    child.stdout.on("data", (chunk: Buffer) => {
      silence.refresh();
      if (onOutput) onOutput(chunk);
      else output.push(chunk);
    });
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      silence.refresh();
      // Cut between lines, so that no part of a secret is left for the search to miss.
      said = said.length > 2 ** 16 ? said.replace(/^[\s\S]*[\r\n]/, "") + text : said + text;
    });
    child.on("error", (error) => end(new GitStopped(`git cannot be run. Is it installed? (${error.message})`)));
    child.on("close", (code) => {
      if (code === 0) end();
      else end(signal?.aborted ? new GitStopped("git was stopped") : new GitError(causeIn(lines()), code));
    });
  });
}

/** For reading a local copy, which takes moments. */
export function gitSync(args: string[], input: string): Buffer {
  try {
    const options = { ...spawnOptions(), input, timeout: silenceLimit(), maxBuffer: Infinity };
    return execFileSync("git", withSettings(args), { ...options, stdio: "pipe" });
  } catch (error) {
    throw new GitError(causeIn(printableLines(String((error as { stderr?: Buffer }).stderr ?? error))));
  }
}

function printableLines(text: string): string[] {
  return (text.match(/[^\r\n]+/g) ?? []).map((line) => line.replace(/\p{Cc}/gu, "").trim());
}

/** Git ends on advice. The cause is its first complaint, with what ssh or the remote said just before. */
function causeIn(lines: string[]): string {
  const first = lines.findIndex((line) => /^(?:fatal|error):/.test(line));
  const cause = first === -1 ? lines.slice(-1) : lines.slice(Math.max(0, first - 1), first + 1);
  return cause.map((line) => line.replace(/^(?:fatal|error): /, "")).join(" ") || "git failed";
}
