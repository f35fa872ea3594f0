// What sync has written under one root, for every target. It holds nothing of this machine, so a project can commit it.

import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { isObject, isStringList } from "../../framework/protocol/guards.js";
import { DamagedFile, readStored, STORAGE_FOLDER, writeStored } from "../../framework/storage/stored.js";
import { isInside } from "../../library/trees/paths.js";
import type { Label, Omission } from "../hosts/delivery.js";
import { staysInside } from "../hosts/names.js";
import { realPathOf, refuseOutside, type Scope } from "./folders.js";
import { isSharedFile } from "./origins/checks.js";
import type { Originals } from "./parts/editor.js";
import { statsOf, type WrittenFile } from "./survey.js";

/** Format 1 is format 2 with no parts, no `hosts` in an entry, and a `reason` in one that has no files. */
const FORMAT_VERSION = 2;
const RECORD = `${STORAGE_FOLDER}/sync.json`;

interface Recorded extends Pick<Label, "id" | "kind" | "name"> {
  /** The ids of those for whose sake it is there. */
  hosts?: string[];
}

/** What a parcel was made into. */
export interface Edition {
  /** A digest of all that decides what is written. While it is the same, nothing need be fetched. */
  inputs: string;
  /** Their paths are from the host's folder. */
  files: WrittenFile[];
}

/** One file or folder in a host's folder, as it was written. */
export interface RecordedItem extends Recorded, Edition {
  /** The host's folder, from the root. */
  folder: string;
  place: string;
  runsCommands?: true;
  omissions?: RecordedOmission[];
  /** What would be there, if the user's files were not in the way. */
  waiting?: Edition;
}

export interface RecordedOmission extends Omit<Omission, "hosts"> {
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
  /** A file that is newer than this has been touched since sync wrote it. */
  readonly savedAt: number;
  readonly targets: Map<string, TargetRecord>;
  /** By the name of a file of the user's. They outlast the target that noted them, while another has a part there. */
  readonly originals: Map<string, Originals>;
  readonly #scope: Scope;

  /** The record may be a link, as into a repository of dotfiles. */
  static locate(scope: Scope): string {
    const path = realPathOf(join(scope.root, RECORD));
    refuseOutside(scope, { name: RECORD, path });
    return path;
  }

  constructor(scope: Scope) {
    const path = SyncRecord.locate(scope);
    this.#scope = scope;
    this.savedAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const { targets, originals = {} } = readStored(path, FORMAT_VERSION) ?? { targets: {} };
    // A project's record comes with its repository, so it is no more trusted than a server.
    if (!hasValues(targets, isTargetRecord) || !hasValues(originals, isOriginals)) throw new DamagedFile(path);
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
    if (used.length > 0 || statsOf(join(this.#scope.root, RECORD))?.isSymbolicLink()) writeStored(path, stored);
    else rmSync(path, { force: true });
  }
}

function isTargetRecord(record: unknown): boolean {
  if (!isObject(record)) return false;
  const { hosts, with: chosen = [], onMcp = [], entries, pending = [], parts = [], pendingParts = [] } = record;
  return (
    [hosts, chosen, onMcp].every(isStringList) &&
    [entries, pending].every((list) => Array.isArray(list) && list.every(isRecordedItem)) &&
    [parts, pendingParts].every((list) => Array.isArray(list) && list.every(isRecordedPart))
  );
}

function isRecordedItem(entry: unknown): boolean {
  if (!isObject(entry)) return false;
  const { id, name, folder, place, files, hosts = [], omissions = [], waiting } = entry;
  if (!isStringList([id, name, folder]) || !isStringList(hosts) || typeof place !== "string") return false;
  const isEditionValid = waiting === undefined || (isObject(waiting) && liesAt(place, waiting.files));
  return liesAt(place, files) && isEditionValid && Array.isArray(omissions) && omissions.every(isOmission);
}

/** Whether these are files, and all are at or in `place`, and that is inside the host's folder. */
export function liesAt(place: string, files: unknown): boolean {
  const isInPlace = (file: unknown): boolean =>
    isSharedFile(file) && isInside(file.path, place) && staysInside(file.path);
  return staysInside(place) && Array.isArray(files) && files.every(isInPlace);
}

function isOmission(omission: unknown): boolean {
  if (!isObject(omission)) return false;
  const { label, hosts, reason } = omission;
  return isObject(label) && isStringList([label.id, label.name, reason]) && isStringList(hosts);
}

function isRecordedPart(part: unknown): boolean {
  if (!isObject(part)) return false;
  const { id, name, file, digest, format, key, items, hosts } = part;
  const isFormat = format === "markdown" || format === "json" || format === "toml";
  const hasLists = isStringList(key) && key.length > 0 && isStringList(hosts);
  return (
    isFormat && hasLists && isStringList([id, name, file, digest]) && Array.isArray(items) && items.every(isObject)
  );
}

/** They are put into the user's files, so they may be nothing but spaces. */
function isOriginals(originals: unknown): boolean {
  return hasValues(originals, (text) => text === null || (typeof text === "string" && text.trim() === ""));
}

function hasValues(object: unknown, isValue: (value: unknown) => boolean): boolean {
  return isObject(object) && Object.values(object).every(isValue);
}
