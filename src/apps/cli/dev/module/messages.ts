// What the command and a version's process tell each other.

import type { ModuleFailure, ShownProblem } from "../contract.js";

export type ProcessOrder =
  /** `saved` is the file whose change is the reason. */
  { type: "load"; saved: string } | { type: "announce" } | { type: "retire" };

export interface Loaded {
  /** Where it answers, on loopback. */
  port: number;
  files: string[];
  /** The folders that it gives to `loadPrompts`. */
  libraries: string[];
  problems: ShownProblem[];
}

export interface Failed {
  failure: ModuleFailure;
  files: string[];
  /** What it could not find, or use. */
  wanted: string[];
  isPortTaken: boolean;
}

/** Under a key of its own, since the module's code may send messages too. */
export interface ProcessReport {
  cuecard?: Loaded | Failed;
}
