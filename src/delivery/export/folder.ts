// A marketplace in a folder, which is often a repository with files of its own. A record there says which files are the
// export's, so that the next one can take them away and touches no other.

import { lstatSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isObject, isStringList } from "../../framework/protocol/guards.js";
import { messageOf } from "../../framework/support/errors.js";
import { digestOf } from "../../library/formats/digest.js";
import { ancestorsOf } from "../../library/trees/paths.js";
import type { DeliveredFile, Delivery } from "../hosts/delivery.js";
import { jsonFile, textDigest } from "../hosts/files.js";
import { unportablePaths } from "../hosts/names.js";

const RECORD = ".cuecard/export.json";
const VERSION = 1;
const MOST_NAMED = 5;

interface ExportRecord {
  /** Every plugin that it has ever listed. */
  plugins: string[];
  /** The digest of each file, by its path. */
  files: Record<string, string>;
}

export function readExportRecord(folder: string): ExportRecord {
  const path = join(folder, RECORD);
  if (!lstatSync(path, { throwIfNoEntry: false })) return { plugins: [], files: {} };
  try {
    const { version, plugins, files } = JSON.parse(readFileSync(path, "utf8"));
    if (version > VERSION) throw new Error("a newer version of Cuecard wrote it");
    if (!isStringList(plugins) || !isObject(files) || unportablePaths(Object.keys(files)).length > 0) {
      throw new Error("it is malformed");
    }
    return { plugins, files: files as ExportRecord["files"] };
  } catch (error) {
    throw new Error(`Cannot read ${path}: ${messageOf(error)}.`);
  }
}

/** Throws before it changes anything if a file that is not the export's is in the way. Gives the number of changes. */
export function writeExport(folder: string, { files, plugins }: Delivery, before: ExportRecord): number {
  const wanted = new Map(files.map((file) => [file.path, file]));
  const paths = [...new Set([...Object.keys(before.files), ...wanted.keys()])];
  const found = new Map(paths.map((path) => [path, digestsAt(folder, path)]));
  const isOurs = (path: string): boolean =>
    found.get(path)?.some((digest) => digest === before.files[path] || digest === wanted.get(path)?.digest) ?? true;
  const foreign = paths.filter((path) => !isOurs(path));
  if (digestsAt(folder, RECORD)?.length === 0) foreign.push(RECORD);
  if (foreign.length > 0) {
    const more = foreign.length > MOST_NAMED ? `, and ${foreign.length - MOST_NAMED} more` : "";
    const named = foreign.slice(0, MOST_NAMED).join(", ") + more;
    throw new Error(`Nothing was exported, since export did not write these as they are: ${named}. Move them away.`);
  }

  const withdrawn = paths.filter((path) => !wanted.has(path) && found.get(path));
  const changed = files.filter((file) => !found.get(file.path)?.includes(file.digest) || hasOtherMode(folder, file));
  for (const path of withdrawn) remove(folder, path);
  for (const file of changed) write(folder, file);
  const record = {
    version: VERSION,
    plugins: [...new Set([...before.plugins, ...plugins.map(({ name }) => name)])].sort(),
    files: Object.fromEntries(files.map(({ path, digest }) => [path, digest]).sort()),
  };
  write(folder, jsonFile(RECORD, record));
  return withdrawn.length + changed.length;
}

/**
 * The digests that a file has, as it is and with the line ends that git may have changed. The list is empty for what is
 * no plain file or lies behind a link, and absent if nothing is there.
 */
function digestsAt(folder: string, path: string): string[] | undefined {
  for (const parent of ancestorsOf(path).reverse().slice(1)) {
    const stats = lstatSync(join(folder, parent), { throwIfNoEntry: false });
    if (!stats?.isDirectory()) return stats && [];
  }
  const stats = lstatSync(join(folder, path), { throwIfNoEntry: false });
  if (!stats?.isFile()) return stats && [];
  const bytes = readFileSync(join(folder, path));
  return [digestOf(bytes), textDigest(bytes) ?? []].flat();
}

function hasOtherMode(folder: string, { path, executable }: DeliveredFile): boolean {
  if (process.platform === "win32") return false;
  const isExecutable = (lstatSync(join(folder, path)).mode & 0o100) !== 0;
  return isExecutable !== Boolean(executable);
}

function write(folder: string, { path, bytes, executable }: DeliveredFile): void {
  const place = join(folder, path);
  mkdirSync(dirname(place), { recursive: true });
  rmSync(place, { force: true });
  writeFileSync(place, bytes, { mode: executable ? 0o777 : 0o666 });
}

function remove(folder: string, path: string): void {
  rmSync(join(folder, path));
  for (const parent of ancestorsOf(path).slice(0, -1)) {
    if (readdirSync(join(folder, parent)).length > 0) return;
    rmdirSync(join(folder, parent));
  }
}
