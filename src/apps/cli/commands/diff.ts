import { messageOf } from "../../../framework/support/errors.js";
import { IMPACTS, type Impact } from "../../../library/review/diff/change.js";
import { compare } from "../../../library/review/diff/compare.js";
import { readSides } from "../../../library/review/diff/read.js";
import { UsageError } from "../errors.js";
import { diffAsMarkdown } from "../review/diff-markdown.js";
import { diffAsText } from "../review/diff-text.js";
import { inline, outlineSections } from "../review/outline.js";
import { targetKind } from "../target-kind.js";
import { complain, note, printJson, printLines } from "../terminal/output.js";

const MOST_REASONS = 90;

interface DiffFlags {
  format?: "text" | "markdown" | "json";
  failOn?: string[];
  data?: string;
}

/** As with diff(1), 1 is a finding, and 2 means that nothing could be compared. */
export async function diff(folder: string, revision: string, flags: DiffFlags): Promise<number> {
  try {
    return await report(folder, revision, flags);
  } catch (error) {
    complain("error", messageOf(error));
    return 2;
  }
}

async function report(folder: string, revision: string, { format, failOn, data }: DiffFlags): Promise<number> {
  if (failOn?.length === 0 || failOn?.some((word) => !IMPACTS.includes(word as Impact))) {
    throw new UsageError("--fail-on takes runs, access or breaking, or several with commas between them.");
  }
  if (targetKind(folder) !== "folder") throw new UsageError("diff takes a folder in a git repository.");
  const { base, head, commit } = await readSides(folder, revision, { data, onProgress: note });
  const comparison = { base: { revision, commit }, ...(await compare(base, head)) };
  if (format === "json") await printJson(comparison);
  else await printLines(format === "markdown" ? diffAsMarkdown(comparison) : diffAsText(comparison));

  // Stdout may have gone to a file, and a CI job's log must still say why it failed.
  const failed = outlineSections(comparison.changes, MOST_REASONS).filter(({ impact }) => failOn?.includes(impact));
  for (const { impact, headlines } of failed) {
    for (const headline of headlines) complain("error", `--fail-on ${impact}: ${inline(headline.toJSON())}`);
  }
  return failed.length > 0 ? 1 : 0;
}
