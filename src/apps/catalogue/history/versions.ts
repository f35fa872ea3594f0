// The versions of a file that a caller could see at the time. docs/catalogue.md states the rules.

import type { Caller } from "../../../framework/access/caller.js";
import { allows } from "../../../framework/access/rule.js";
import { decode } from "../../../library/formats/text.js";
import type { Revision } from "../contract.js";
import type { Commit, Past } from "./past.js";
import type { ServedFile } from "./served-files.js";

interface Version extends Revision {
  /** Set with `subject`: the files that it may speak of, all of which the caller could see before and after. */
  changed?: string[];
}

export interface Versions {
  /** The newest first. */
  versions: Version[];
  hasMore: boolean;
}

const MOST_COMMITS = 50;

export async function versionsOf(
  past: Past,
  from: string,
  path: string,
  caller: Caller | undefined,
  limit: number,
): Promise<Versions> {
  const versions: Version[] = [];
  for (const commit of await past.commitsTo(path, from, MOST_COMMITS)) {
    if (versions.length >= limit) return { versions, hasMore: true };
    const { version, isLast } = await judge(past, commit, path, caller);
    if (version) versions.push(version);
    if (isLast) break;
  }
  return { versions, hasMore: false };
}

/** What the caller may know of one commit, and whether anything before it is theirs to know. */
async function judge(
  past: Past,
  commit: Commit,
  path: string,
  caller: Caller | undefined,
): Promise<{ version?: Version; isLast: boolean }> {
  const isVisible = (file: ServedFile | undefined): boolean => file !== undefined && allows(file.rule, caller);
  const isHidden = (file: ServedFile | undefined): boolean => file !== undefined && !allows(file.rule, caller);
  const changes = await past.changesIn(commit);
  const after = await past.filesAt(commit.id);
  const file = after.get(path);
  // Before it was added, any file at its path was another.
  const before = commit.parent && !changes.get(path) ? await past.filesAt(commit.parent) : undefined;
  const isLast = !before || isHidden(file) || isHidden(before.get(path));
  if (!file || isHidden(file)) return { isLast };

  const { id, date, author, subject } = commit;
  const wasAllVisible = [...changes].every(
    ([each, isNew]) => isVisible(after.get(each)) && (isNew || isVisible(before?.get(each))),
  );
  const described = wasAllVisible && { subject, changed: [...changes.keys()] };
  return { version: { commit: id, date, author, text: decode(file.bytes), ...described }, isLast };
}
