// The changes to some files, each with the lines of today's text that it brought.

import { ensured } from "../../../framework/support/maps.js";
import { isInside } from "../../../library/trees/paths.js";
import type { ItemHistory, Revision } from "../contract.js";
import type { BlamedLine, GitHistory, LoggedCommit } from "./git-history.js";

/** A file as it is served today. */
export interface TracedFile {
  /** In the library. */
  readonly path: string;
  readonly bytes: Uint8Array;
  readonly pathInGit: string;
  /** The commit that it is served from. */
  readonly from: string;
}

/** Each costs a run of git, and a skill may have hundreds. The rest are named without their lines. */
const MOST_BLAMED_FILES = 20;
/** Some of them changed only files that the visitor cannot see. */
const MOST_IN_A_FOLDER = 500;

/** The files in `folder` are looked up together. */
export async function traceFiles(
  repository: GitHistory,
  files: TracedFile[],
  folder: string | undefined,
  limit: number,
): Promise<ItemHistory> {
  // One more than is shown takes the blame for all older lines.
  const logs = await logFiles(repository, files, folder, limit + 1);
  const commits = new Map([...logs.values()].flat().map((commit) => [commit.id, commit]));
  const ids = files.length > 1 ? await repository.order([...new Set(files.map(({ from }) => from))]) : commits.keys();
  const newest = [...ids].flatMap((id) => commits.get(id) ?? []).slice(0, limit);

  const changed = new Map<LoggedCommit["id"], Revision["files"]>(newest.map(({ id }) => [id, []]));
  let blamed = 0;
  for (const [file, log] of logs) {
    const shown = log.filter(({ id }) => changed.has(id));
    if (shown.length === 0) continue;
    const lines = ++blamed <= MOST_BLAMED_FILES ? await blameTodaysLines(repository, file, log) : [];
    for (const { id } of shown) {
      const own = lines.filter(({ commit }) => commit === id).map(({ number, text }) => ({ number, text }));
      changed.get(id)?.push({ path: file.path, lines: own });
    }
  }

  const pages = await repository.commitPages();
  const revisions: Revision[] = [];
  for (const { id, date, author, isMerge, files: touched } of newest) {
    const paths = files.map(({ pathInGit }) => pathInGit).filter((path) => files.length === 1 || touched.has(path));
    const authors = isMerge ? await repository.mergedAuthors(id, paths) : [];
    revisions.push({
      commit: id,
      date,
      author: authors.join(", ") || author,
      url: pages && pages + id,
      files: changed.get(id) ?? [],
    });
  }
  return { revisions, hasMore: commits.size > limit };
}

/** A file's log ends where it was added: an earlier file at its path was another. */
async function logFiles(
  repository: GitHistory,
  files: TracedFile[],
  folder: string | undefined,
  most: number,
): Promise<Map<TracedFile, LoggedCommit[]>> {
  const asked = new Map<string, Promise<LoggedCommit[]>>();
  const logs = new Map<TracedFile, LoggedCommit[]>();
  for (const file of files) {
    const { from, pathInGit } = file;
    const path = folder && isInside(pathInGit, folder) ? folder : pathInGit;
    const log = await ensured(asked, `${from} ${path}`, () =>
      repository.log(from, path, path === folder ? MOST_IN_A_FOLDER : most),
    );
    const own = log.filter((commit) => commit.files.has(pathInGit));
    const added = own.findIndex((commit) => commit.files.get(pathInGit));
    logs.set(file, added === -1 ? own : own.slice(0, added + 1));
  }
  return logs;
}

/** A folder's file may have been edited since its last commit, and a line that is gone from it is not shown. */
async function blameTodaysLines(repository: GitHistory, file: TracedFile, log: LoggedCommit[]): Promise<BlamedLine[]> {
  const [newest, oldest] = [log[0] as LoggedCommit, log.at(-1) as LoggedCommit];
  if (file.bytes.includes(0)) return [];
  const today = new Set(new TextDecoder().decode(file.bytes).split(/\r?\n/));
  const lines = await repository.blame(oldest.id, newest.id, file.pathInGit).catch(() => []);
  return lines
    .map((line) => ({ ...line, text: line.text.replace(/^\uFEFF|\r$/g, "") }))
    .filter(({ text }) => today.has(text));
}
