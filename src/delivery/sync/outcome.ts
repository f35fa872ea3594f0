import { messageOf } from "../../framework/support/errors.js";
import type { Label } from "../hosts/delivery.js";

/** `kept` is for the user's files, which are left as they are. `failed` is for an error, which leaves the item as it was. */
export type StepResult = "added" | "changed" | "removed" | "unchanged" | "kept" | "failed";

/** What a run does at one place in a host's folder, or with one part of a file of the user's. */
export interface StepOutcome {
  readonly label: Pick<Label, "id" | "kind" | "name">;
  /** From the scope's root. */
  readonly path: string;
  readonly result: StepResult;
  /** Why it was kept, or failed. */
  readonly reason?: string;
  /** The library has it for this place. */
  readonly isWanted: boolean;
  /** It was kept, and the library has something else by now. */
  readonly isBehind: boolean;
  /** It can run commands, and could not before. */
  readonly startsToRun: boolean;
  /** Those that are there afterwards. */
  readonly items: readonly Pick<Label, "id" | "kind">[];
}

export function isChange({ result }: Pick<StepOutcome, "result">): boolean {
  return result === "added" || result === "changed" || result === "removed";
}

/** A system error's message ends with a path, which may be in the staging folder. */
export function describeFailure(error: unknown): string {
  return messageOf(error).replace(/^E[A-Z]+: ([^,]+), .*/s, "$1");
}
