// What sync has written under one root, for every target. It holds nothing of this machine, so a project can commit it.

import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { isObject, isStringList } from "../../framework/protocol/guards.js";
import type { SyncFile, SyncItem } from "../../framework/protocol/sync.js";
import { DamagedFile, readStored, STORAGE_FOLDER, writeStored } from "../../framework/storage/stored.js";
import { staysInside } from "./names.js";
import { isSyncFile } from "./origins/checks.js";

const FORMAT_VERSION = 1;

/** One item in one folder. */
export interface RecordedItem extends Pick<SyncItem, "id" | "kind" | "name" | "reason"> {
  /** The host's folder, from the root. */
  folder: string;
  /** The item's file or folder in there. */
  place: string;
  /** A digest of all that decides what is written. While it is the same, nothing need be fetched. */
  inputs: string;
  /** As they were written. Their paths are from the host's folder. There are none if there is a `reason`. */
  files: SyncFile[];
  runsCommands?: true;
}

export interface TargetRecord {
  protocol?: string;
  hosts: string[];
  entries: RecordedItem[];
  /** Saved before the hosts' folders are touched, so that after a crash each of these is known for sync's own. */
  pending?: RecordedItem[];
}

export class SyncRecord {
  readonly path: string;
  /** A file that is newer than this has been touched since sync wrote it. */
  readonly savedAt: number;
  readonly targets: Map<string, TargetRecord>;

  static pathIn(root: string): string {
    return join(root, STORAGE_FOLDER, "sync.json");
  }

  constructor(root: string) {
    this.path = SyncRecord.pathIn(root);
    this.savedAt = statSync(this.path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const { targets } = readStored(this.path, FORMAT_VERSION) ?? { targets: {} };
    // A project's record comes with its repository, so its paths are no more trusted than a server's.
    if (!isObject(targets) || !Object.values(targets).every(isTargetRecord)) throw new DamagedFile(this.path);
    this.targets = new Map(Object.entries(targets as Record<string, TargetRecord>));
  }

  save(): void {
    const used = [...this.targets].filter(([, { hosts, entries }]) => hosts.length > 0 || entries.length > 0);
    const stored = { version: FORMAT_VERSION, targets: Object.fromEntries(used) };
    if (used.length > 0) writeStored(this.path, stored);
    else rmSync(this.path, { force: true });
  }
}

function isTargetRecord(record: unknown): boolean {
  if (!isObject(record)) return false;
  const { hosts, entries, pending = [] } = record;
  return isStringList(hosts) && [entries, pending].every((list) => Array.isArray(list) && list.every(isRecordedItem));
}

function isRecordedItem(entry: unknown): boolean {
  if (!isObject(entry)) return false;
  const { id, name, folder, place, files } = entry;
  if (!isStringList([id, name, folder]) || typeof place !== "string" || /[/\\]/.test(place)) return false;
  const isInPlace = ({ path }: SyncFile): boolean => `${path}/`.startsWith(`${place}/`) && staysInside(path);
  return staysInside(place) && Array.isArray(files) && files.every((file) => isSyncFile(file) && isInPlace(file));
}
