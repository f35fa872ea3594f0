// A file's history: the versions that a visitor could see then, less what is hidden from them today.

import { allows } from "../../../framework/access/rule.js";
import { type Readable, requireWholeFiles } from "../card.js";
import type { History, Revision } from "../contract.js";
import type { Visitor } from "../visitor.js";
import { type ServedFile, servedFiles } from "./served-files.js";
import type { HistoryThread } from "./thread.js";

type MaySee = (file: ServedFile | undefined) => boolean;

/** The newest `limit` versions of a prompt's own file. */
export async function historyFor(
  visitor: Visitor,
  { entry, prompt }: Readable,
  limit: number,
  thread: HistoryThread,
): Promise<History> {
  await requireWholeFiles(visitor);
  const origin = entry.published?.source.origin;
  if (!origin) return { revisions: [], hasMore: false };
  const { caller } = visitor;
  const grants = caller && { roles: [...caller.roles], permissions: [...caller.permissions] };
  const { versions, hasMore } = await thread.ask({ origin, path: prompt.file.path, caller: grants, limit });

  const libraries = visitor.view.releases.map((release) => servedFiles(release));
  const maySee: MaySee = (file) => file !== undefined && allows(file.rule, caller);
  // Two libraries may have a file at one path.
  const isTheirs = (path: string): boolean => {
    const files = libraries.flatMap((files) => files.get(path) ?? []);
    return files.length > 0 && files.every(maySee);
  };
  const revisions = versions.map(({ changed, subject, ...rest }) => ({
    ...rest,
    subject: changed?.every(isTheirs) ? subject : undefined,
  }));
  const withdrawn = hiddenAmong(
    revisions,
    libraries.flatMap((files) => [...files.values()]),
    maySee,
  );
  const end = revisions.findIndex(({ text }) => linesOf(text).some((line) => withdrawn.has(line)));
  return end < 0 ? { revisions, hasMore } : { revisions: revisions.slice(0, end), hasMore: false };
}

/** The lines of `revisions` that today are only in files that the visitor may not see, as after a move to one. */
function hiddenAmong(revisions: Revision[], files: ServedFile[], maySee: MaySee): Set<string> {
  const linesIn = ({ bytes }: ServedFile): string[] => linesOf(new TextDecoder().decode(bytes));
  const old = new Set(revisions.flatMap(({ text }) => linesOf(text)));
  const hidden = new Set<string>();
  for (const file of files.filter((each) => !maySee(each))) {
    for (const line of linesIn(file)) if (old.has(line)) hidden.add(line);
  }
  for (const file of files.filter(maySee)) {
    if (hidden.size === 0) break;
    for (const line of linesIn(file)) hidden.delete(line);
  }
  return hidden;
}

/** Those with a word in them. A blank line or a `---` tells nothing. */
function linesOf(text: string): string[] {
  return text
    .split(/[\r\n]/)
    .map((line) => line.trim())
    .filter((line) => /[\p{L}\p{N}]/u.test(line));
}
