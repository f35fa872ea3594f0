import { join } from "node:path";
import { errorIn } from "../../formats/report.js";
import { diffLines } from "../patch.js";
import { parseCases } from "./cases.js";
import type { TestFiles } from "./find.js";
import type { CaseFailure, Judge } from "./judge.js";
import { parseSnapshots, SNAPSHOTS_EXTENSION, type Snapshots, writeSnapshots } from "./snapshots.js";

export interface FileResult {
  /** The test file. It may be gone, and have left its snapshots. */
  path: string;
  passed: number;
  /** One without a title is the file itself, none of whose cases could run. */
  failed: { title?: string; line: number; failures: CaseFailure[] }[];
  /** The titles of the snapshots that no case has. An update has removed them. */
  stale: string[];
  written: number;
}

interface TestOptions {
  /** Where the paths start. */
  folder: string;
  update: boolean;
}

/** Gives each file's result as soon as it is known. */
export async function* runTests({ files }: TestFiles, judge: Judge, options: TestOptions): AsyncGenerator<FileResult> {
  const paths = [...files.keys()].map((path) =>
    path.endsWith(SNAPSHOTS_EXTENSION) ? path.slice(0, -SNAPSHOTS_EXTENSION.length) : path,
  );
  for (const path of new Set(paths)) {
    yield await runFile(path, files, judge, options).catch((error): FileResult => {
      const { line, message } = errorIn(path, error);
      return { path, passed: 0, failed: [{ line, failures: [{ message }] }], stale: [], written: 0 };
    });
  }
}

async function runFile(
  path: string,
  files: TestFiles["files"],
  judge: Judge,
  { folder, update }: TestOptions,
): Promise<FileResult> {
  const [written, saved] = [path, path + SNAPSHOTS_EXTENSION].map((each) => files.get(each)?.());
  const snapshotsPath = join(folder, path + SNAPSHOTS_EXTENSION);
  const cases = written ? parseCases(written) : [];
  const stored: Snapshots | undefined = saved ? parseSnapshots(snapshotsPath, saved) : new Map();
  if (!stored && !update) throw new Error(`'${snapshotsPath}' is damaged. Restore it, or write it anew with --update`);

  const wanted = new Set(cases.flatMap(({ snapshot, title }) => (snapshot ? title : [])));
  const stale = [...(stored?.keys() ?? [])].filter((title) => !wanted.has(title));
  const kept: Snapshots = new Map([...(stored ?? [])].filter(([title]) => wanted.has(title)));
  const result: FileResult = { path, passed: 0, failed: [], stale, written: 0 };
  for (const testCase of cases) {
    const { title, line } = testCase;
    const { failures, snapshot } = await judge.judge(testCase);
    const expected = kept.get(title);
    if (snapshot !== undefined && snapshot !== expected) {
      if (!update) failures.push(mismatch(expected, snapshot));
      else if (failures.length === 0) {
        kept.set(title, snapshot);
        result.written++;
      }
    }
    if (failures.length > 0) result.failed.push({ title, line, failures });
    else result.passed++;
  }
  if (update && (result.written > 0 || stale.length > 0 || !stored)) writeSnapshots(snapshotsPath, kept);
  return result;
}

function mismatch(expected: string | undefined, given: string): CaseFailure {
  const message =
    expected === undefined
      ? "there is no snapshot yet; --update writes this one"
      : "the text differs from its snapshot (- snapshot, + given); --update accepts it";
  return { message, patch: diffLines(expected ?? "", given) };
}
