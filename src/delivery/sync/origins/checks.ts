// Nothing that a server says is trusted until it has passed these.

import { isObject, isStringList } from "../../../framework/protocol/guards.js";
import type { LooseObject } from "../../../framework/protocol/types.js";
import {
  type Share,
  type SharedFile,
  type SharedItem,
  type SharedSource,
  sharedFiles,
} from "../../../framework/share/share.js";
import { shorten } from "../../../framework/support/text.js";
import { digestOf } from "../../../library/formats/digest.js";
import { isDigest } from "../../hosts/files.js";
import { staysInside } from "../../hosts/names.js";
import type { ShareFault, ShareListing } from "./origin.js";

const MOST_ITEMS = 100_000;
const MOST_BYTES = 2 ** 30;
const LONGEST_TEXT = 2048;
const KINDS = ["prompt", "skill", "subagent", "instruction", "hooks", "mcp"];
/** What stands for the library, and for its one source, if a server names neither. */
const UNNAMED = { name: "prompts", allow: [], plugins: [] };

/** Why `bytes` are not the file that was listed, if they are not. */
export function findMismatch({ path, size, digest }: SharedFile, bytes: Uint8Array): string | undefined {
  if (bytes.length === size && digestOf(bytes) === digest) return undefined;
  return `'${path}' does not have the ${bytes.length === size ? "digest" : "size"} that the server listed`;
}

export function isSharedFile(file: unknown): file is SharedFile {
  if (!isObject(file)) return false;
  const { path, digest, size } = file;
  return isText(path) && isDigest(digest) && Number.isSafeInteger(size) && (size as number) >= 0;
}

/** Sorts a `ListedShare` into a share and faults. Throws if an item cannot even be named, or if they are too many. */
export function checkListing(protocol: string, listed: LooseObject): ShareListing {
  const { name = UNNAMED.name, reportsUsage, sources = [UNNAMED], items, components = [] } = listed;
  const hasId = (item: unknown): boolean => isObject(item) && isText(item.id);
  if (!isText(name) || !isListOf(sources, isSource) || !isListOf(items, hasId) || !isListOf(components, hasId)) {
    throw new Error("The server's list is malformed.");
  }
  if (items.length + components.length > MOST_ITEMS) throw new Error("The library has more than 100,000 items.");

  const share: Share = {
    name,
    reportsUsage,
    sources: sources.map((source: SharedSource) => ({ ...source, items: [] })),
  };
  const faults: ShareFault[] = [];
  for (const { source = 0, ...item } of [...items, ...components]) {
    const holder = Number.isInteger(source) ? share.sources[source] : undefined;
    const fault = holder && isItem(item) ? findFault(item) : "its entry in the list is malformed";
    if (fault) faults.push({ id: item.id, reason: fault });
    else holder?.items.push(item);
  }
  const sizes = new Map(sharedFiles(share).map(({ digest, size }) => [digest, size]));
  if ([...sizes.values()].reduce((sum, size) => sum + size, 0) > MOST_BYTES) {
    throw new Error("The library is larger than 1 GiB.");
  }
  return { protocol, share, faults, omitsRules: listed.sources ? undefined : true };
}

function isSource(source: unknown): boolean {
  if (!isObject(source)) return false;
  const { name, prefix, allow, plugins } = source;
  return isText(name) && isAbsentOr(prefix, isText) && isStringList(allow) && isListOf(plugins, isPlugin);
}

function isPlugin(plugin: unknown): boolean {
  if (!isObject(plugin)) return false;
  const { name, path, hosts, entry, files } = plugin;
  const isDescribed = isText(name) && typeof path === "string" && isStringList(hosts) && isAbsentOr(entry, isObject);
  return isDescribed && isListOf(files, isSharedFile);
}

function isItem(item: LooseObject): boolean {
  const { kind, name, dialect, aliases = [], plugin, reason, description = "", settings = {} } = item;
  const { files, used = [], original, nestedName } = item;
  const isNamed = KINDS.includes(kind) && isText(name) && isText(dialect) && isListOf(aliases, isText);
  const isDescribed = typeof description === "string" && isObject(settings);
  const hasFiles = isListOf(files, isSharedFile) && isListOf(used, isSharedFile);
  const hasOptions =
    [plugin, reason, nestedName].every((text) => isAbsentOr(text, isText)) && isAbsentOr(original, isSharedFile);
  return isNamed && isDescribed && hasFiles && hasOptions;
}

function findFault({ kind, files, reason }: SharedItem): string | undefined {
  if (reason) return undefined;
  if (kind === "prompt" && files.length === 0) return "it has no file";
  const outside = files.slice(1).find(({ path }) => !staysInside(path));
  if (outside) return `the path '${shorten(outside.path)}' leads outside it`;
  return kind === "skill" && files[0]?.path !== "SKILL.md" ? "it has no SKILL.md" : undefined;
}

export function isListOf(value: unknown, isElement: (element: unknown) => boolean): boolean {
  return Array.isArray(value) && value.every(isElement);
}

function isAbsentOr(value: unknown, isPresent: (value: unknown) => boolean): boolean {
  return value === undefined || isPresent(value);
}

function isText(value: unknown): value is string {
  return typeof value === "string" && value !== "" && value.length <= LONGEST_TEXT;
}
