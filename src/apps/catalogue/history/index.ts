// An item's history, from git's log and blame. It has no text but today's, so it needs no rule of its own.

import { Turns } from "../../../delivery/marketplace/turns.js";
import { ErrorCode, MCPError } from "../../../framework/protocol/errors.js";
import type { Entry } from "../../../framework/sources/entry.js";
import { type Bundle, isSkill, type PromptFile } from "../../../framework/sources/library.js";
import { blobId } from "../../../library/trees/git/blobs.js";
import { isInside, joinPath, parentOf, pathFrom } from "../../../library/trees/paths.js";
import type { ItemHistory } from "../contract.js";
import type { Visitor } from "../visitor.js";
import { GitHistory } from "./git-history.js";
import { type TracedFile, traceFiles } from "./revisions.js";

type ServedFile = Pick<PromptFile, "path" | "bytes">;

/** An item that the server has just agreed to give the visitor, with only the files that they may see. */
export interface Traced {
  entry: Entry;
  file: ServedFile & Pick<PromptFile, "used">;
  bundle?: Bundle;
}

const MOST_REVISIONS = 100;
const READ_AT_ONCE = 4;
const MOST_FOR_A_VISITOR = 16;

export class Histories {
  readonly #turns = new Turns(READ_AT_ONCE);

  /** The newest `limit` changes. */
  async read(visitor: Visitor, item: Traced, limit: number): Promise<ItemHistory> {
    await visitor.requireWholeFiles();
    const most = Math.max(1, Math.min(Math.floor(limit), MOST_REVISIONS));
    const userId = visitor.caller?.userId ?? "";
    if (this.#turns.countFor(userId) >= MOST_FOR_A_VISITOR) {
      throw new MCPError(ErrorCode.RateLimited, "You have asked for many histories at once. Try again in a moment.");
    }
    try {
      const { revisions, hasMore } = await this.#turns.run(userId, () => readHistory(visitor, item, most));
      return { revisions, hasMore: hasMore && most < MOST_REVISIONS };
    } catch (error) {
      throw visitor.signal.aborted ? new MCPError(ErrorCode.Unavailable, "The request was abandoned.") : error;
    }
  }
}

async function readHistory(visitor: Visitor, item: Traced, limit: number): Promise<ItemHistory> {
  const { entry, file, bundle } = item;
  const origin = entry.published?.source.origin;
  const repository = origin && (await GitHistory.find(origin, visitor.signal));
  if (!repository) return { revisions: [], hasMore: false };

  const inGit = (path: string): string => joinPath(repository.folder, pathFrom(origin.path, path));
  const files = listFiles(item)
    .filter(({ path }) => isInside(path, origin.path))
    .map(({ path, bytes }) => ({ path, bytes, pathInGit: inGit(path), from: repository.commit }));
  // A git source has the commits of another repository.
  const branch = entry.published?.source.commit ? undefined : entry.published?.commit;
  const traced = branch && branch !== repository.commit ? await fromBranch(repository, branch, files) : files;
  const folder = bundle && isSkill(bundle) ? parentOf(inGit(file.path)) : undefined;
  return traceFiles(repository, traced, folder, limit);
}

/** Its own file, what that renders or attaches, and the files of its skill. */
function listFiles({ file, bundle }: Traced): ServedFile[] {
  const inSkill = (bundle && isSkill(bundle) ? bundle.files : []).map(({ path, bytes }) => ({
    path: joinPath(parentOf(file.path), path),
    bytes,
  }));
  const files = [file, ...(file.used ?? []), ...inSkill];
  return [...new Map(files.map((each) => [each.path, each])).values()];
}

/** In a channel, a file that is the branch's and not stable's has the branch's history. */
async function fromBranch(repository: GitHistory, branch: string, files: TracedFile[]): Promise<TracedFile[]> {
  const paths = files.map(({ pathInGit }) => pathInGit);
  const ids = await repository.differences(repository.commit, branch, paths);
  return files.map((file) =>
    ids.get(file.pathInGit) === blobId(file.bytes, branch) ? { ...file, from: branch } : file,
  );
}
