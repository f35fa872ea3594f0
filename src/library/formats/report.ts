import { messageOf } from "../../framework/support/errors.js";
import type { ProblemId } from "./problem-ids.js";

/**
 * A fault in a file. An error keeps the file from being served; a warning does not.
 *
 * @example for (const { file, line, message } of report.problems) console.error(`${file}:${line}: ${message}`);
 */
export interface Problem {
  /** The kind of problem. Unlike the message, it never changes. */
  id: ProblemId;
  /** Relative to the folder, with forward slashes. */
  file: string;
  line: number;
  severity: "error" | "warning";
  message: string;
  /** For a fault in a partial: the file of the prompt that renders it. */
  usedBy?: string;
  /** For an error in a folder that is watched: set while the file's last good version is served. */
  isStillServed?: boolean;
}

/**
 * What was found in a folder.
 *
 * @example console.log(`${report.prompts.length} prompts from ${report.folders.join(", ")}`);
 */
export interface LoadReport {
  /** The folders that were read, relative to the one given. `"."` means the whole of it. */
  folders: string[];
  prompts: { name: string; file: string; dialect: string }[];
  skills: number;
  /** The subagents, instructions, hooks and MCP settings. */
  components: { kind: string; name: string; file: string }[];
  problems: Problem[];
  /** What was passed over. A folder stands for all that it holds. */
  skipped: { file: string; reason: string }[];
  /** Set for a git URL. The rest of the report is then of the stable release. */
  release?: ReleaseReport;
}

/**
 * What is served of a git URL.
 *
 * @example for (const { commit, problems } of report.release.passedOver) console.log(commit, problems);
 */
export interface ReleaseReport {
  ref: string;
  /** Absent until there is a release. */
  commit?: string;
  channels: {
    name: string;
    ref: string;
    /** Its branch's. Absent while its callers get the stable release. */
    commit?: string;
    /** Stable has all that the branch has changed. */
    isMerged: boolean;
    /** The paths at which the branch's change is not served, since stable's file wins. */
    overridden: string[];
  }[];
  /** The commits with errors that are newer than their ref's release, newest first. */
  passedOver: { ref: string; commit: string; problems: Problem[] }[];
  /** What keeps a release from moving on, such as a remote that is down. */
  faults: string[];
}

export type Skipped = LoadReport["skipped"][number];

/** `file` is set when the fault lies in another file, such as a partial. */
export type Warn = (id: ProblemId, line: number, message: string, file?: string) => void;

/** Stops one file from being served. `file` is set when the fault lies in another file, such as a partial. */
export class FileError extends Error {
  constructor(
    readonly id: ProblemId,
    message: string,
    readonly line = 1,
    readonly file?: string,
  ) {
    super(message);
  }
}

/** What was thrown while `file` was read, as a problem. */
export function errorIn(file: string, error: unknown): Problem {
  const fault = error instanceof FileError ? error : new FileError("unreadable", messageOf(error));
  const problem: Problem = { id: fault.id, file, line: fault.line, severity: "error", message: fault.message };
  if (fault.file === undefined) return problem;
  return { ...problem, file: fault.file, message: `${fault.message} (rendered by ${file})`, usedBy: file };
}

export function isError({ severity }: Problem): boolean {
  return severity === "error";
}

export function describeProblem({ file, line, message }: Pick<Problem, "file" | "line" | "message">): string {
  return file === "." ? message : `${file}:${line}: ${message}`;
}

/** It is in the folder itself, or in a file that says what else there is, such as cuecard.yaml or a plugin's. */
export function concernsAnyItem({ file, usedBy }: Problem): boolean {
  return usedBy === undefined && (file === "." || /\.(?:ya?ml|lock|json)$/.test(file));
}
