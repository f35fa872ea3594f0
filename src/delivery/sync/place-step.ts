import type { DeliveredFile, Made, Parcel } from "../hosts/delivery.js";
import { textDigest } from "../hosts/files.js";
import type { HostPath } from "./folders.js";
import { describeFailure, isChange, type StepOutcome, type StepResult } from "./outcome.js";
import type { ParcelFiles, RecordedItem } from "./record.js";
import { liesAt } from "./record-checks.js";
import type { Staging } from "./staging.js";
import { holds, obstacleTo, seemsUntouched, type WrittenFile } from "./survey.js";

/** What happens at one place in a run: it is examined, prepared with its parcel's files if it needs them, and applied. */
export class PlaceStep implements StepOutcome {
  readonly folder: HostPath;
  readonly place: string;
  /** It has `before`, `wanted` or both. */
  before: RecordedItem | undefined;
  wanted: { parcel: Parcel; inputs: string } | undefined;
  /** The other target that has written here. */
  owner: string | undefined;
  /** Nothing is at the place, or another step frees it first. */
  isFree = false;

  result: StepResult = "unchanged";
  reason: string | undefined;
  isBehind = false;
  /** What the record is to say afterwards. */
  after: RecordedItem | undefined;
  needsFiles = false;

  constructor(folder: HostPath, place: string) {
    this.folder = folder;
    this.place = place;
  }

  get label(): StepOutcome["label"] {
    return this.wanted?.parcel.label ?? (this.before as RecordedItem);
  }

  get path(): string {
    return `${this.folder.name}/${this.place}`;
  }

  get isWanted(): boolean {
    return this.wanted !== undefined;
  }

  get startsToRun(): boolean {
    return isChange(this) && Boolean(this.after?.runsCommands) && !this.before?.runsCommands;
  }

  get items(): StepOutcome["items"] {
    return this.after?.files.length ? (this.wanted?.parcel.items ?? [this.after]) : [];
  }

  get written(): WrittenFile[] {
    return this.before?.files ?? [];
  }

  get takesFilesAway(): boolean {
    const coming = new Set(this.after?.files.map(({ path }) => path));
    return isChange(this) && this.written.some(({ path }) => !coming.has(path));
  }

  /** `savedAt` is when the record was last saved. */
  examine(savedAt: number): void {
    const { folder, place, before, wanted, written } = this;
    this.after = before;
    this.#attempt(() => {
      if (!wanted) return this.#become(undefined);
      if (before?.inputs === wanted.inputs) {
        if (seemsUntouched(folder.path, written, savedAt) || holds(folder.path, place, written)) return;
      }
      const known = [before, before?.waiting].find((edition) => edition?.inputs === wanted.inputs);
      // A run before has found out what the files are. If the user's are still in their way, none need be fetched.
      this.needsFiles = !known || this.#canTakeOver(known.files) || !this.#stopIfBlocked(known);
    });
  }

  /** Without `staging`, it only finds out what would happen. */
  prepare({ files, omissions, runsCommands }: Made, staging?: Staging): void {
    this.#attempt(() => {
      if (!liesAt(this.place, files)) throw new Error("one of its paths leads outside it");
      const noted = omissions.map((omission) => ({ ...omission, hosts: omission.hosts.map(({ id }) => id) }));
      this.#become({
        ...this.#entry(),
        files: files.map(describe),
        runsCommands: runsCommands || undefined,
        omissions: noted.length > 0 ? noted : undefined,
      });
      if (isChange(this)) staging?.add(files);
    });
  }

  /** In place of `prepare`, for a new item in a run that writes nothing: goes by the listing alone. */
  foresee(runsCommands: boolean): void {
    const files = this.wanted?.parcel.needs.map((file) => ({ ...file, path: `${this.place}/${file.path}` })) ?? [];
    this.#attempt(() => this.#become({ ...this.#entry(), files, runsCommands: runsCommands || undefined }));
  }

  apply(staging: Staging): void {
    const coming = this.after?.files ?? [];
    // The user has had all the time of the download to make an edit.
    this.isFree = false;
    this.#attempt(() => this.#stopIfBlocked(this.after) || staging.replace(this.place, this.written, coming));
  }

  stop(result: "kept" | "failed" | "unchanged", reason?: string): void {
    this.result = result;
    this.reason = reason;
    this.after = this.before;
    this.needsFiles = false;
  }

  #become(entry: RecordedItem | undefined): void {
    const { folder, place, written } = this;
    const coming = entry?.files ?? [];
    const isThere = areSame(written, coming) ? holds(folder.path, place, coming) : this.#canTakeOver(coming);
    if (!isThere && this.#stopIfBlocked(entry)) return;
    this.after = entry;
    this.needsFiles = false;
    if (isThere) this.result = "unchanged";
    else if (written.length === 0) this.result = "added";
    else this.result = coming.length === 0 ? "removed" : "changed";
  }

  /** The very same files may have been synced under another name of the target, or on another machine. */
  #canTakeOver(coming: WrittenFile[]): boolean {
    return this.written.length === 0 && !this.isFree && holds(this.folder.path, this.place, coming);
  }

  #stopIfBlocked(edition: ParcelFiles | undefined): boolean {
    const { folder, place, before, written, owner } = this;
    const coming = edition?.files ?? [];
    const obstacle = this.isFree ? undefined : obstacleTo(folder.path, place, written, coming);
    if (!obstacle) return false;
    this.stop("kept", owner ? `sync wrote it for ${owner}` : obstacle);
    this.isBehind = (written.length > 0 || owner !== undefined) && !areSame(written, coming);
    if (edition && edition !== before && edition !== before?.waiting) {
      const waiting = { inputs: edition.inputs, files: coming };
      this.after = { ...(before ?? { ...this.#entry(), inputs: "", files: [] }), waiting };
    }
    return true;
  }

  #entry(): Omit<RecordedItem, "files"> {
    const { parcel, inputs } = this.wanted as NonNullable<PlaceStep["wanted"]>;
    const { id, kind, name } = parcel.label;
    const hosts = parcel.hosts.map((host) => host.id);
    return { folder: this.folder.name, place: this.place, id, kind, name, hosts, inputs };
  }

  /** One folder that cannot be written must not stop the rest. */
  #attempt(action: () => void): void {
    try {
      action();
    } catch (error) {
      this.stop("failed", describeFailure(error));
    }
  }
}

function areSame(some: WrittenFile[], others: WrittenFile[]): boolean {
  const isSame = ({ path, digest, executable }: WrittenFile, other: WrittenFile | undefined): boolean =>
    path === other?.path && digest === other.digest && executable === other.executable;
  return some.length === others.length && some.every((file, index) => isSame(file, others[index]));
}

function describe({ path, digest, size, executable, bytes }: DeliveredFile): WrittenFile {
  return { path, digest, size, executable: executable ? true : undefined, textDigest: textDigest(bytes) };
}
