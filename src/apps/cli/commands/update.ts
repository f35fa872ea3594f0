import { updateLock } from "../../../library/reader/manifest/update.js";
import { UsageError } from "../errors.js";
import { targetKind } from "../target-kind.js";
import { note, printLines } from "../terminal/output.js";

export async function update(path: string, source: string | undefined, { data }: { data?: string }): Promise<number> {
  if (targetKind(path) !== "folder") throw new UsageError("'update' writes cuecard.lock, so it needs a folder.");
  const updates = await updateLock(path, source, { data, onProgress: note });
  if (updates.length === 0) note("There are no git sources to lock.");
  await printLines(
    updates.map(({ source, before, commit }) => {
      const change = before === commit ? "stays at" : before ? `moves from ${before.slice(0, 12)} to` : "is locked at";
      return `${source} ${change} ${commit.slice(0, 12)}`;
    }),
  );
  return 0;
}
