import { runsByItself } from "../../hosts/labels.js";
import type { HostPath } from "../folders.js";
import { describeFailure, isChange, type StepOutcome, type StepResult } from "../outcome.js";
import type { RecordedPart } from "../record.js";
import { EDITED } from "../survey.js";
import { Unfit } from "./editor.js";
import type { UserFile } from "./user-file.js";

/** What happens in a run to one part of a file of the user's. */
export class PartStep implements StepOutcome {
  readonly file: HostPath;
  /** It has `before`, `wanted` or both. */
  before: RecordedPart | undefined;
  wanted: { part: RecordedPart; value: unknown } | undefined;
  /** Another target has written the very part that is wanted. */
  isOthers = false;

  result: StepResult = "unchanged";
  reason: string | undefined;
  isBehind = false;
  after: RecordedPart | undefined;

  constructor(file: HostPath) {
    this.file = file;
  }

  get label(): RecordedPart {
    return this.wanted?.part ?? (this.before as RecordedPart);
  }

  get path(): string {
    return this.file.name;
  }

  get isWanted(): boolean {
    return this.wanted !== undefined;
  }

  get startsToRun(): boolean {
    return isChange(this) && this.isWanted && runsByItself(this.label.kind);
  }

  get items(): StepOutcome["items"] {
    return this.after?.items ?? [];
  }

  /** The items that it had, and is to have no more. */
  get lostItems(): StepOutcome["items"] {
    const staying = new Set(this.wanted?.part.items.map(({ id }) => id));
    return this.before?.items.filter(({ id }) => !staying.has(id)) ?? [];
  }

  examine(file: UserFile): void {
    try {
      this.result = this.#decide(file);
    } catch (error) {
      this.stopFor(error);
    }
  }

  stopFor(error: unknown): void {
    this.result = error instanceof Unfit ? "kept" : "failed";
    this.reason = describeFailure(error);
    this.after = this.before;
    this.isBehind = this.before?.digest !== this.wanted?.part.digest;
  }

  #decide(file: UserFile): StepResult {
    const { wanted } = this;
    const own = this.before?.isUsers ? undefined : this.before;
    const found = own && file.find(own);
    this.after = wanted?.part;
    if (wanted && file.find(wanted.part) === "same") {
      // A section's markers show that it is sync's, even if the record is another machine's.
      if (!own && !this.isOthers && wanted.part.format !== "markdown") this.after = { ...wanted.part, isUsers: true };
      return "unchanged";
    }
    if (found === "other")
      throw new Unfit(own?.format === "markdown" ? EDITED : `its '${own?.key.join(".")}' was edited`);
    if (!wanted) return found ? "removed" : "unchanged";
    if (!found && file.find(wanted.part)) throw new Unfit(`it has a '${wanted.part.key.join(".")}' of its own`);
    return own ? "changed" : "added";
  }
}
