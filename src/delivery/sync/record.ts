// What sync has written under one root, for every target. It holds nothing of this machine, so a project can commit it.

import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { DamagedFile, readStored, STORAGE_FOLDER, writeStored } from "../../framework/storage/stored.js";
import type { Label, Omission } from "../hosts/delivery.js";
import { refuseOutside, resolveLinks, type SyncScope } from "./folders.js";
import type { Originals } from "./parts/editor.js";
import { isWellFormed } from "./record-checks.js";
import { statIfThere, type WrittenFile } from "./survey.js";

/** Format 1 is format 2 with no parts, no `hosts` in an entry, and a `reason` in one that has no files. */
const FORMAT_VERSION = 2;
const RECORD = `${STORAGE_FOLDER}/sync.json`;

interface Recorded extends Pick<Label, "id" | "kind" | "name"> {
  /** The ids of those for whose sake it is there. */
  hosts?: string[];
}

/** What a parcel was made into. */
export interface ParcelFiles {
  /** A digest of all that decides what is written. While it is the same, nothing need be fetched. */
  inputs: string;
  /** Their paths are from the host's folder. */
  files: WrittenFile[];
}

/** One file or folder in a host's folder, as it was written. */
export interface RecordedItem extends Recorded, ParcelFiles {
  /** The host's folder, from the root. */
  folder: string;
  place: string;
  runsCommands?: true;
  omissions?: RecordedOmission[];
  /** What would be there, if the user's files were not in the way. */
  waiting?: ParcelFiles;
}

interface RecordedOmission extends Omit<Omission, "hosts"> {
  hosts: string[];
}

/** A part of a file of the user's. */
export interface RecordedPart extends Recorded {
  /** From the root. */
  file: string;
  format: "markdown" | "json" | "toml";
  key: string[];
  isElement?: true;
  digest: string;
  /** Those that it holds. */
  items: Pick<Label, "id" | "kind">[];
  /** The user had the very same already, so it is never changed or removed. */
  isUsers?: true;
}

export interface TargetRecord {
  protocol?: string;
  hosts: string[];
  /** The optional sources that were chosen. */
  with?: string[];
  /** The ids of the items that stay on MCP. */
  onMcp?: string[];
  entries: RecordedItem[];
  parts?: RecordedPart[];
  /** As an entry's `inputs`, for all parts. Absent unless all were written. */
  partInputs?: string;
  /** Saved before the hosts' folders are touched, so that after a crash each of these is known for sync's own. */
  pending?: RecordedItem[];
  pendingParts?: RecordedPart[];
}

export class SyncRecord {
  /** A file that is older than this has not been touched since sync wrote it. */
  readonly savedAt: number;
  readonly targets: Map<string, TargetRecord>;
  /** By the name of a file of the user's. They outlast the target that noted them, while another has a part there. */
  readonly originals: Map<string, Originals>;
  readonly #scope: SyncScope;

  /** The record may be a link, as into a repository of dotfiles. */
  static locate(scope: SyncScope): string {
    const path = resolveLinks(join(scope.root, RECORD));
    refuseOutside(scope, { name: RECORD, path });
    return path;
  }

  constructor(scope: SyncScope) {
    const path = SyncRecord.locate(scope);
    this.#scope = scope;
    this.savedAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const { targets, originals = {} } = readStored(path, FORMAT_VERSION) ?? { targets: {} };
    if (!isWellFormed(targets, originals)) throw new DamagedFile(path);
    this.targets = new Map(Object.entries(targets as Record<string, TargetRecord>));
    this.originals = new Map(Object.entries(originals as Record<string, Originals>));
  }

  save(): void {
    const path = SyncRecord.locate(this.#scope);
    const used = [...this.targets].filter(([, { hosts, entries, parts = [] }]) =>
      [hosts, entries, parts].some((list) => list.length > 0),
    );
    const originals = [...this.originals].filter(([, noted]) => Object.keys(noted).length > 0);
    const stored = {
      version: FORMAT_VERSION,
      targets: Object.fromEntries(used),
      originals: originals.length > 0 ? Object.fromEntries(originals) : undefined,
    };
    if (used.length > 0 || statIfThere(join(this.#scope.root, RECORD))?.isSymbolicLink()) writeStored(path, stored);
    else rmSync(path, { force: true });
  }
}
