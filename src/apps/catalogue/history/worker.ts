// Runs on a thread of its own: to read a large library at a dozen commits takes seconds, and no call may wait for that.

import { parentPort } from "node:worker_threads";
import { Caller, type LocalCaller } from "../../../framework/access/caller.js";
import type { Origin } from "../../../framework/sources/library.js";
import { messageOf } from "../../../framework/support/errors.js";
import { ensured } from "../../../framework/support/maps.js";
import { Past, repositoryOf } from "./past.js";
import { type Versions, versionsOf } from "./versions.js";

export interface Question {
  origin: Origin;
  path: string;
  caller: LocalCaller | undefined;
  limit: number;
}

/** Answers come in the order of their questions. */
export type Answer = Versions | { failure: string };

const pasts = new Map<string, Past>();
let queue = Promise.resolve();

parentPort?.on("message", (question: Question) => {
  queue = queue
    .then(() => answer(question))
    .catch((error): Answer => ({ failure: messageOf(error) }))
    .then((answered) => parentPort?.postMessage(answered));
});

async function answer({ origin, path, caller, limit }: Question): Promise<Versions> {
  const repository = await repositoryOf(origin);
  if (!repository) return { versions: [], hasMore: false };
  const key = JSON.stringify([repository.gitDir, repository.folder, origin.path]);
  const past = ensured(pasts, key, () => new Past(origin, repository));
  return versionsOf(past, repository.commit, path, caller && Caller.local(caller), limit);
}
