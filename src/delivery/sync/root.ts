import { join } from "node:path";
import { withLock } from "../../framework/storage/lock.js";
import { STORAGE_FOLDER } from "../../framework/storage/stored.js";
import { isInside } from "../../library/trees/paths.js";
import { type HostFolder, HostFolders, realPathOf, type Scope } from "./folders.js";
import { pathOf } from "./plan.js";
import { type RecordedItem, SyncRecord, type TargetRecord } from "./record.js";
import { Staging } from "./staging.js";
import { holds } from "./survey.js";

/** A home folder or a project, as one run finds it: the hosts' folders, and the record of what is in them. */
export class Root {
  readonly folders: HostFolders;
  readonly record: SyncRecord;
  /** The record on disk still has what a crash left undecided. */
  wasInterrupted = false;
  readonly #scope: Scope;
  /** Empty for a run that writes nothing. */
  readonly #stagings: Map<HostFolder, Staging>;

  /** Runs `work` alone, unless it only reads. What a crash has left is put right first, and what `work` leaves after. */
  static open<T>(
    { scope, check, onWait }: { scope: Scope; check?: boolean; onWait?(): void },
    work: (root: Root) => Promise<T>,
  ): Promise<T> {
    refuseOutside(scope, STORAGE_FOLDER, realPathOf(join(scope.root, STORAGE_FOLDER)));
    const start = async (): Promise<T> => {
      const root = new Root(scope, !check);
      return work(root).finally(() => root.recover());
    };
    return check ? start() : withLock(SyncRecord.pathIn(scope.root), start, onWait);
  }

  private constructor(scope: Scope, writes: boolean) {
    this.#scope = scope;
    this.folders = new HostFolders(scope);
    this.record = new SyncRecord(scope.root);
    const writable = writes ? this.folders.all().filter(({ path }) => !isOutside(scope, path)) : [];
    this.#stagings = new Map(writable.map((folder) => [folder, new Staging(folder.path)]));
    this.recover();
    for (const target of this.record.targets.values()) this.#settlePending(target);
  }

  stagingOf(folder: HostFolder): Staging | undefined {
    return this.#stagings.get(folder);
  }

  refuseOutside({ name, path }: HostFolder): void {
    refuseOutside(this.#scope, name, path);
  }

  /** From a path to the target that has written it, for all targets but one. */
  ownersBesides(own: string): Map<string, string> {
    const owners = new Map<string, string>();
    for (const [target, { entries }] of this.record.targets) {
      if (target === own) continue;
      for (const entry of entries) if (entry.files.length > 0) owners.set(this.#pathOf(entry), target);
    }
    return owners;
  }

  /** It tells the user's files from sync's by the record, so it must come before the record gets a run's results. */
  recover(): void {
    const entryAt = (path: string): RecordedItem | undefined =>
      [...this.record.targets.values()].flatMap(({ entries }) => entries).find((entry) => this.#pathOf(entry) === path);
    for (const [folder, staging] of this.#stagings) {
      staging.recover((name) => entryAt(pathOf({ folder, name }))?.files ?? []);
    }
  }

  /** After a crash, what was about to be written is sync's own if it is there. */
  #settlePending(target: TargetRecord): void {
    if (!target.pending) return;
    const entries = new Map(target.entries.map((entry) => [this.#pathOf(entry), entry]));
    for (const entry of target.pending) {
      const folder = this.folders.named(entry.folder);
      if (folder && holds(folder.path, entry.place, entry.files)) entries.set(this.#pathOf(entry), entry);
    }
    target.entries = [...entries.values()];
    target.pending = undefined;
    this.wasInterrupted = true;
  }

  #pathOf({ folder, place }: RecordedItem): string {
    return `${this.folders.named(folder)?.path ?? folder}/${place}`;
  }
}

/** A home folder's links are its owner's. A project's came with the repository. */
function isOutside({ name, root }: Scope, path: string): boolean {
  return name === "project" && (path === root || !isInside(path, root));
}

function refuseOutside(scope: Scope, name: string, path: string): void {
  if (isOutside(scope, path)) throw new Error(`'${name}' is a link to '${path}', which is outside the project.`);
}
