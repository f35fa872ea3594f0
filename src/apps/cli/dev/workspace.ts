import type { TargetKind } from "../target-kind.js";
import type { ModuleFailure, ShownProblem } from "./contract.js";
import type { ServerVersion } from "./version.js";

/** A target that follows the files on disk. */
export interface Workspace {
  readonly kind: Exclude<TargetKind, "git">;
  /** The path as it was given. */
  readonly target: string;
  /** Counts the saves that were served. */
  readonly revision: number;
  /** If not, what is served is empty. */
  readonly isLoaded: boolean;
  readonly failure?: ModuleFailure;
  /** The newest version that loaded. */
  current(): Promise<ServerVersion>;
  /** Those known so far. */
  problems(): ShownProblem[];
  /** Looks for the problems that loading alone does not find. */
  check?(): Promise<void>;
  close(): Promise<void>;
}
