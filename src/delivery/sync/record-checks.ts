// A project's record comes with its repository, so it is no more trusted than a server.

import { isObject, isStringList } from "../../framework/protocol/guards.js";
import { isInside } from "../../library/trees/paths.js";
import { staysInside } from "../hosts/names.js";
import { isListOf, isSharedFile } from "./origins/checks.js";

export function isWellFormed(targets: unknown, originals: unknown): boolean {
  return hasValues(targets, isTargetRecord) && hasValues(originals, isOriginals);
}

function isTargetRecord(record: unknown): boolean {
  if (!isObject(record)) return false;
  const { hosts, with: chosen = [], onMcp = [], entries, pending = [], parts = [], pendingParts = [] } = record;
  return (
    [hosts, chosen, onMcp].every(isStringList) &&
    [entries, pending].every((list) => isListOf(list, isRecordedItem)) &&
    [parts, pendingParts].every((list) => isListOf(list, isRecordedPart))
  );
}

function isRecordedItem(entry: unknown): boolean {
  if (!isObject(entry)) return false;
  const { id, name, folder, place, files, hosts = [], omissions = [], waiting } = entry;
  if (!isStringList([id, name, folder]) || !isStringList(hosts) || typeof place !== "string") return false;
  const isEditionValid = waiting === undefined || (isObject(waiting) && liesAt(place, waiting.files));
  return liesAt(place, files) && isEditionValid && isListOf(omissions, isOmission);
}

/** Whether these are files, and all are at or in `place`, and that is inside the host's folder. */
export function liesAt(place: string, files: unknown): boolean {
  const isInPlace = (file: unknown): boolean =>
    isSharedFile(file) && isInside(file.path, place) && staysInside(file.path);
  return staysInside(place) && isListOf(files, isInPlace);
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
  return isFormat && hasLists && isStringList([id, name, file, digest]) && isListOf(items, isObject);
}

/** They are put into the user's files, so they may be nothing but spaces. */
function isOriginals(originals: unknown): boolean {
  return hasValues(originals, (text) => text === null || (typeof text === "string" && text.trim() === ""));
}

function hasValues(object: unknown, isValue: (value: unknown) => boolean): boolean {
  return isObject(object) && Object.values(object).every(isValue);
}
