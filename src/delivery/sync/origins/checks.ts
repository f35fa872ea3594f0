// Nothing that a server says is trusted until it has passed these.

import { isObject } from "../../../framework/protocol/guards.js";
import type { SyncFile, SyncItem } from "../../../framework/protocol/sync.js";
import { MOST_SKILL_BYTES, MOST_SKILL_FILES } from "../../../framework/sources/library.js";
import { shorten } from "../../../framework/support/text.js";
import { digestOf } from "../../../library/formats/digest.js";
import { staysInside, unportablePath } from "../names.js";
import type { Listing } from "./origin.js";

const MOST_ITEMS = 100_000;
const MOST_BYTES = 2 ** 30;
const LONGEST_TEXT = 2048;
const DIGEST = /^sha256:[\da-f]{64}$/;

export function sizeOf(files: SyncFile[]): number {
  return files.reduce((sum, { size }) => sum + size, 0);
}

/** Why `bytes` are not the file that was listed, if they are not. */
export function mismatchOf({ path, size, digest }: SyncFile, bytes: Uint8Array): string | undefined {
  if (bytes.length === size && digestOf(bytes) === digest) return undefined;
  return `'${path}' does not have the ${bytes.length === size ? "digest" : "size"} that the server listed`;
}

/** Whether it starts with `#!`. */
export function isScript(bytes: Uint8Array): boolean {
  return bytes[0] === 0x23 && bytes[1] === 0x21;
}

export function isSyncFile(file: unknown): file is SyncFile {
  if (!isObject(file)) return false;
  const { path, digest, size } = file;
  return isText(path) && isText(digest) && DIGEST.test(digest) && Number.isSafeInteger(size) && (size as number) >= 0;
}

/** Sorts what a server listed into items and faults. Throws if one cannot even be named, or if they are too many. */
export function checkedListing(protocol: string, listed: unknown): Listing {
  if (!Array.isArray(listed) || !listed.every((item) => isObject(item) && isText(item.id))) {
    throw new Error("The server's list is malformed.");
  }
  if (listed.length > MOST_ITEMS) throw new Error("The library has more than 100,000 prompts and skills.");
  const listing: Listing = { protocol, items: [], faults: [] };
  for (const item of listed) {
    const fault = faultOf(item);
    if (fault) listing.faults.push({ id: item.id, reason: fault });
    else listing.items.push(withinLimits(item));
  }
  if (listing.items.reduce((sum, { files }) => sum + sizeOf(files), 0) > MOST_BYTES) {
    throw new Error("The library is larger than 1 GiB.");
  }
  return listing;
}

function faultOf({ kind, name, dialect, files, original, reason }: SyncItem): string | undefined {
  const hasFields = (kind === "prompt" || kind === "skill") && isText(name) && isText(dialect);
  const hasFiles = Array.isArray(files) && files.every(isSyncFile) && (original === undefined || isSyncFile(original));
  if (!hasFields || !hasFiles || !(reason === undefined || isText(reason))) return "its entry in the list is malformed";
  if (reason) return undefined;
  if (kind === "prompt") return files.length === 1 ? undefined : "it does not have exactly one file";
  const outside = files.find(({ path }) => !staysInside(path));
  if (outside) return `the path '${shorten(outside.path)}' leads outside the skill`;
  return files[0]?.path === "SKILL.md" ? undefined : "it has no SKILL.md";
}

function withinLimits(item: SyncItem): SyncItem {
  const reason = item.reason ?? unfitnessOf(item);
  return reason ? { ...item, files: [], original: undefined, reason } : item;
}

function unfitnessOf({ kind, files, original }: SyncItem): string | undefined {
  const size = Math.max(sizeOf(files), original?.size ?? 0);
  if (files.length > MOST_SKILL_FILES || size > MOST_SKILL_BYTES) return "it has more than 512 files or 16 MiB";
  const path = kind === "skill" && unportablePath(files.map(({ path }) => path));
  return path ? `'${shorten(path)}' is not a file name that every system takes` : undefined;
}

function isText(value: unknown): value is string {
  return typeof value === "string" && value !== "" && value.length <= LONGEST_TEXT;
}
