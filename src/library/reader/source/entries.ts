// Each candidate as it was read. Only a file whose bytes, or whose references, have changed is compiled again.

import { isWithin } from "../../formats/header/access.js";
import { type Draft, type Reading, readPrompt } from "../../formats/read.js";
import { errorIn } from "../../formats/report.js";
import type { Candidate } from "../folder/discover.js";
import { whyNotPrompt } from "../folder/documents.js";
import type { FolderEntry } from "../folder/folder.js";
import { contentOf, type Lookups, lookUp, References, type Used } from "../folder/references.js";
import type { Scope } from "../folder/scope.js";

/** A file that was read without an error. */
export interface Version {
  readonly draft: Draft;
  readonly bytes: Buffer;
  readonly used: readonly Used[];
}

interface Compiled {
  readonly bytes?: Buffer;
  readonly reading: Reading;
  readonly lookups: Lookups;
  /** Absent after an error. */
  readonly version?: Version;
  /** Set if its text may name attachments that `version` does not list. */
  readonly mayAttachMore: boolean;
}

export interface SourceFile {
  readonly candidate: Candidate;
  readonly compiled: Compiled;
  /** Set if it was compiled in this reading. */
  readonly isFresh: boolean;
  /** The file's own version or, in a running server, its last good one. */
  readonly served?: Version;
  /** However long ago that was, and whether or not it may be served. A commit is never half saved, and has none. */
  readonly lastGoodBytes?: Buffer;
}

const TAG_OPENING = Buffer.from("{%");

export async function readEntries(
  scope: Scope,
  candidates: Candidate[],
  earlier: readonly ReadonlyMap<string, SourceFile>[],
  thorough: boolean,
): Promise<Map<string, SourceFile>> {
  const entries = new Map<string, SourceFile>();
  for (const candidate of candidates) {
    const before = earlier.map((reading) => reading.get(candidate.file.path));
    const past = scope.memory && before[0];
    const current = before.find((entry) => entry && isCurrent(scope, entry, candidate));
    const isFresh = !current;
    const compiled = current?.compiled ?? (await compile(scope, candidate, past?.lastGoodBytes, thorough));
    const served = compiled.version ?? lastGood(scope, candidate.file, compiled.reading, past?.served);
    const lastGoodBytes = scope.folder.tree.commit ? undefined : (compiled.version?.bytes ?? past?.lastGoodBytes);
    entries.set(candidate.file.path, { candidate, compiled, isFresh, served, lastGoodBytes });
  }
  return entries;
}

function isCurrent(scope: Scope, { candidate: old, compiled }: SourceFile, now: Candidate): boolean {
  const { file } = now;
  if (old.dialect !== now.dialect || old.name !== now.name || old.inCommands !== now.inCommands) return false;
  if (old.file.real !== file.real || !compiled.bytes || compiled.bytes !== contentOf(scope, file)) return false;
  const isInPlace = (used: Used): boolean => scope.folder.find(used.file.path)?.real === used.file.real;
  return (
    compiled.lookups.every(({ path, isAttached, found }) => lookUp(scope, file, path, isAttached) === found) &&
    (compiled.version?.used.every(isInPlace) ?? true)
  );
}

async function compile(
  scope: Scope,
  { file, name, dialect, inCommands }: Candidate,
  lastGoodBytes: Buffer | undefined,
  thorough: boolean,
): Promise<Compiled> {
  let bytes: Buffer;
  try {
    bytes = scope.folder.read(file);
  } catch (error) {
    return { reading: { problems: [errorIn(file.path, error)] }, lookups: [], mayAttachMore: false };
  }
  const references = new References(scope, file);
  const skipped = inCommands || dialect.isFolder ? undefined : whyNotPrompt(file, name, bytes);
  const reading: Reading = skipped
    ? { skipped, problems: [] }
    : await readPrompt({ path: file.path, name, dialect, bytes, lastGoodBytes }, references, thorough);
  const { draft } = reading;
  // With `arguments` misspelt, a template is plain text.
  const mayAttachMore = draft ? draft.dialect !== "cuecard" && bytes.includes(TAG_OPENING) : !skipped;
  const version = draft && { draft, bytes, used: references.used };
  return { bytes, reading, lookups: references.lookups, version, mayAttachMore };
}

/** An old version stays only if no rule over it, or over any file that it holds, can have changed. */
function lastGood(scope: Scope, file: FolderEntry, { skipped, access }: Reading, old?: Version): Version | undefined {
  if (!old || skipped || !access || !isWithin(old.draft.access, access)) return undefined;
  const isStillOpen = (used: Used): boolean =>
    Buffer.isBuffer(lookUp(scope, file, used.file.path, used.isAttached)) &&
    scope.folder.find(used.file.path)?.real === used.file.real;
  return old.used.every(isStillOpen) ? old : undefined;
}
