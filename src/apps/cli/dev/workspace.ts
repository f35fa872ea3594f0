import type { MCPServer } from "../../../index.js";
import type { TargetKind } from "../target-kind.js";
import type { ModuleFailure, Problem } from "./contract.js";

/** A target that follows the files on disk. */
export interface Workspace {
  readonly kind: Exclude<TargetKind, "git">;
  /** The path as it was given. */
  readonly target: string;
  /** The newest version that loaded. */
  readonly server: MCPServer;
  /** Counts the versions that loaded. Until there is one, `server` is empty. */
  readonly version: number;
  readonly failure?: ModuleFailure;
  /** Those known so far. */
  problems(): Problem[];
  /** Looks for the problems that loading alone does not find. */
  check?(): Promise<void>;
  close(): Promise<void>;
}
