import type { SyncFile } from "../../framework/protocol/sync.js";
import { messageOf } from "../../framework/support/errors.js";
import type { HostFolder } from "./folders.js";
import type { Content } from "./origins/origin.js";
import { expectedFiles, type Place, type Wanted } from "./plan.js";
import type { RecordedItem } from "./record.js";
import { looksLikeScript, type Rendered } from "./render.js";
import type { Staging } from "./staging.js";
import { holds, obstacleTo, seemsUntouched } from "./survey.js";

/** `kept` is for the user's files, which are left as they are. `failed` is for an error, which leaves the item as it was. */
export type Result = "added" | "changed" | "removed" | "unchanged" | "kept" | "failed";

/** What happens at one place in a run: it is examined, prepared with the item's files if it needs them, and applied. */
export class Step {
  readonly place: Place;
  result: Result = "unchanged";
  /** Why it was kept, or failed. */
  reason: string | undefined;
  /** What the record is to say afterwards. */
  after: RecordedItem | undefined;
  needsFiles = false;

  constructor(place: Place) {
    this.place = place;
    this.after = place.before;
  }

  get changesFolder(): boolean {
    return this.result === "added" || this.result === "changed" || this.result === "removed";
  }

  get #written(): SyncFile[] {
    return this.place.before?.files ?? [];
  }

  /** `savedAt` is when the record was. `isVacated` says that the place is freed by another step, which goes first. */
  examine(savedAt: number, isVacated: boolean): void {
    const { folder, name, before, wanted } = this.place;
    const isCurrent = wanted && before?.inputs === wanted.inputs;
    this.#attempt(() => {
      if (isCurrent && seemsUntouched(folder.path, this.#written, savedAt)) return;
      if (!isVacated && this.#stopIfBlocked(isCurrent ? this.#written : expectedFiles(this.place))) return;
      if (isCurrent && holds(folder.path, name, this.#written)) return;
      if (!wanted || wanted.item.reason) this.#become({ files: [], reason: wanted?.item.reason });
      else this.needsFiles = true;
    });
  }

  /** Without `staging`, it only finds out what would happen. */
  prepare(rendered: Rendered, staging?: Staging): void {
    this.#attempt(() => {
      if ("reason" in rendered) return this.#become({ files: [], reason: rendered.reason });
      this.#become({ files: rendered.contents.map(describe), runsCommands: rendered.runsCommands || undefined });
      if (this.changesFolder) staging?.add(rendered.contents);
    });
  }

  /** In place of `prepare`, for a run that writes nothing: goes by the listing alone. */
  foresee(): void {
    const files = expectedFiles(this.place);
    this.#become({ files, runsCommands: files.some(looksLikeScript) || undefined });
  }

  apply(staging: Staging): void {
    const coming = this.after?.files ?? [];
    // The user has had all the time of the download to make an edit.
    this.#attempt(() => this.#stopIfBlocked(coming) || staging.replace(this.place.name, this.#written, coming));
  }

  stop(result: "kept" | "failed" | "unchanged", reason?: string): void {
    this.result = result;
    this.reason = reason;
    this.after = this.place.before;
    this.needsFiles = false;
  }

  #become(outcome: Pick<RecordedItem, "files" | "reason" | "runsCommands">): void {
    const { folder, name, wanted } = this.place;
    const [written, coming] = [this.#written, outcome.files];
    const isSame = written.length === coming.length && JSON.stringify(written) === JSON.stringify(coming);
    this.after = wanted && { ...identityOf(folder, name, wanted), ...outcome };
    this.needsFiles = false;
    if (isSame && holds(folder.path, name, written)) this.result = "unchanged";
    else if (written.length === 0) this.result = "added";
    else this.result = coming.length === 0 ? "removed" : "changed";
  }

  #stopIfBlocked(coming: SyncFile[]): boolean {
    const obstacle = obstacleTo(this.place.folder.path, this.place.name, this.#written, coming);
    if (obstacle) this.stop("kept", obstacle);
    return obstacle !== undefined;
  }

  /** One folder that cannot be written must not stop the rest. */
  #attempt(action: () => void): void {
    try {
      action();
    } catch (error) {
      // A system error's message ends with a path, which may be in the staging folder.
      this.stop("failed", messageOf(error).replace(/^E[A-Z]+: ([^,]+), .*/s, "$1"));
    }
  }
}

function identityOf(folder: HostFolder, place: string, { item, inputs }: Wanted): Omit<RecordedItem, "files"> {
  return { folder: folder.name, place, id: item.id, kind: item.kind, name: item.name, inputs };
}

function describe({ path, digest, size, executable }: Content): SyncFile {
  return { path, digest, size, ...(executable && { executable: true }) };
}
