import { join } from "node:path";
import { describeProblem } from "../../../library/formats/report.js";
import { upgradeLibrary } from "../../../library/upgrade/upgrade.js";
import { UsageError } from "../errors.js";
import { targetKind } from "../target-kind.js";
import { note, printLines } from "../terminal/output.js";
import { oneLine } from "../terminal/text.js";

/** Exits 1 while errors remain. */
export async function upgrade(folder: string, { data }: { data?: string }): Promise<number> {
  if (targetKind(folder) !== "folder") throw new UsageError("'upgrade' changes cuecard.yaml, so it needs a folder.");
  const { added, differences, errors, hasManifest } = await upgradeLibrary(folder, { data, onProgress: note });
  const remaining = errors.map((error) => describeProblem({ ...error, file: join(folder, error.file) }));
  await printLines([
    ...section(`Added to ${oneLine(join(folder, "cuecard.yaml"))}`, added),
    ...section("Check these, which people may get otherwise than before", differences),
    ...section("Errors that remain", remaining),
  ]);
  if (added.length > 0) note("Merge this change before you upgrade the servers. Older ones pass over it.");
  else if (hasManifest) note("The manifest needs no change.");
  else note("No manifest is needed. With keys or OAuth, serve it with --public.");
  return errors.length > 0 ? 1 : 0;
}

function section(title: string, lines: string[]): string[] {
  return lines.length === 0 ? [] : [title, ...lines.map((line) => `  ${oneLine(line)}`), ""];
}
