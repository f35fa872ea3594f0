import { existsSync, rmSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import type { Share } from "../../framework/share/share.js";
import { withLock } from "../../framework/storage/lock.js";
import { ensured } from "../../framework/support/maps.js";
import { type HostPath, HostPaths, isOutside, type SyncScope } from "./folders.js";
import { type RecordedItem, SyncRecord, type TargetRecord } from "./record.js";
import { draftPath, Staging } from "./staging.js";
import { holds, statIfThere } from "./survey.js";

/** A home folder or a project, as one run finds it: the hosts' folders, and the record of what is in them. */
export class SyncRoot {
  readonly scope: SyncScope;
  readonly paths: HostPaths;
  readonly record: SyncRecord;
  /** The record on disk differs from this one. */
  isRecordStale = false;
  /** The paths of what was set aside, and cannot be put back. */
  stuck: string[] = [];
  readonly #writes: boolean;
  readonly #stagings = new Map<HostPath, Staging>();

  /** Runs `work` alone, unless it only reads. What a crash has left is put right first, and what `work` leaves after. */
  static open<T>(
    { scope, check, onWait }: { scope: SyncScope; check?: boolean; onWait?(): void },
    work: (root: SyncRoot) => Promise<T>,
  ): Promise<T> {
    const start = async (): Promise<T> => {
      const root = new SyncRoot(scope, !check);
      return work(root).finally(() => root.recover());
    };
    return check ? start() : withLock(SyncRecord.locate(scope), start, onWait);
  }

  private constructor(scope: SyncScope, writes: boolean) {
    this.scope = scope;
    this.#writes = writes;
    this.paths = new HostPaths(scope);
    this.record = new SyncRecord(scope);
    const interrupted = [...this.record.targets.values()].filter(({ pending }) => pending);
    // A run that was killed may have had other variables, and so other folders.
    for (const { entries, pending = [] } of interrupted) {
      for (const { folder } of [...entries, ...pending]) this.paths.named(folder, "folders");
    }
    for (const folder of this.paths.folders) this.stagingFor(folder);
    this.recover();
    for (const { path } of writes && interrupted.length > 0 ? this.paths.files : []) {
      if (!isOutside(scope, path) && statIfThere(draftPath(path))) rmSync(draftPath(path));
    }
    for (const target of interrupted) this.#settlePending(target);
  }

  /** There is none in a run that writes nothing. */
  stagingFor(folder: HostPath): Staging | undefined {
    if (!this.#writes || isOutside(this.scope, folder.path)) return undefined;
    return ensured(this.#stagings, folder, () => new Staging(folder.path));
  }

  /** From a path to the target that has written it, for all targets but one. */
  ownersBesides(own: string): Map<string, string> {
    const owners = new Map<string, string>();
    for (const [target, { entries }] of this.record.targets) {
      if (target === own) continue;
      for (const entry of entries) if (entry.files.length > 0) owners.set(this.#locate(entry), target);
    }
    return owners;
  }

  /** A place has one owner, so the other targets forget those that `own` has taken over. Gives those targets. */
  settleOwners(own: TargetRecord): string[] {
    const others = [...this.record.targets].filter(([, target]) => target !== own);
    if (others.length === 0) return [];
    const taken = new Set(own.entries.filter(({ files }) => files.length > 0).map((entry) => this.#locate(entry)));
    const losers: string[] = [];
    for (const [name, target] of others) {
      const left = target.entries.filter((entry) => entry.files.length === 0 || !taken.has(this.#locate(entry)));
      if (left.length < target.entries.length) losers.push(name);
      target.entries = left;
    }
    return losers;
  }

  /** A folder that is gone, and most of whose items this share has, is this target under its former name. */
  findFormerName({ sources }: Share): string | undefined {
    const isFolder = (name: string): boolean => isAbsolute(name) || !name.includes(":");
    for (const [name, { entries }] of this.record.targets) {
      if (!isFolder(name) || existsSync(resolve(this.scope.root, name))) continue;
      const ids = new Set(sources.flatMap(({ items }) => items.map(({ id }) => id)));
      const plugins = new Set(sources.flatMap((source) => source.plugins.map((plugin) => plugin.name)));
      const known = entries.filter((entry) => (entry.kind === "plugin" ? plugins.has(entry.name) : ids.has(entry.id)));
      if (known.length > 0 && known.length >= entries.length / 2) return name;
    }
    return undefined;
  }

  /** It tells the user's files from sync's by the record, so it must come before the record gets a run's results. */
  recover(): void {
    const entryAt = (path: string): RecordedItem | undefined =>
      [...this.record.targets.values()].flatMap(({ entries }) => entries).find((entry) => this.#locate(entry) === path);
    this.stuck = [...this.#stagings].flatMap(([folder, staging]) =>
      staging.recover((place) => entryAt(`${folder.path}/${place}`)?.files ?? []),
    );
  }

  /** After a crash, what was about to be written is sync's own if it is there. */
  #settlePending(target: TargetRecord): void {
    const entries = new Map(target.entries.map((entry) => [this.#locate(entry), entry]));
    for (const entry of target.pending ?? []) {
      const folder = this.paths.named(entry.folder, "folders");
      if (folder && holds(folder.path, entry.place, entry.files)) entries.set(this.#locate(entry), entry);
    }
    target.entries = [...entries.values()];
    target.pending = undefined;
    this.isRecordStale = true;
  }

  #locate({ folder, place }: RecordedItem): string {
    return `${this.paths.named(folder, "folders")?.path ?? folder}/${place}`;
  }
}
