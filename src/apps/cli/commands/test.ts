import { dirname, join } from "node:path";
import { MCPServer } from "../../../index.js";
import { describeProblem, type LoadReport } from "../../../library/formats/report.js";
import { librariesOf } from "../../../library/reader/publisher.js";
import { readTarget } from "../../../library/reader/read-target.js";
import { findTests } from "../../../library/review/test/find.js";
import { Judge } from "../../../library/review/test/judge.js";
import { type FileResult, runTests } from "../../../library/review/test/run.js";
import { SNAPSHOTS_EXTENSION } from "../../../library/review/test/snapshots.js";
import { DiskTree } from "../../../library/trees/disk.js";
import type { FileTree } from "../../../library/trees/tree.js";
import { UsageError } from "../errors.js";
import { installation } from "../installation.js";
import { patchLines } from "../review/patch-lines.js";
import { folderName, openTarget } from "../target.js";
import { targetKind } from "../target-kind.js";
import { complain, note, paint, printLines } from "../terminal/output.js";
import { count, oneLine } from "../terminal/text.js";

interface TestFlags {
  update?: boolean;
  data?: string;
}

/** What is tested, and where its tests lie. */
interface Tested {
  server: MCPServer;
  tree: FileTree;
  /** What stands in front of the paths that are shown. */
  folder: string;
  reports: LoadReport[];
}

export async function test(path: string, { update = false, data }: TestFlags): Promise<number> {
  const kind = targetKind(path);
  if (kind === "git" && update) throw new UsageError("--update needs a folder to write in. Clone the repository.");
  const { server, tree, folder, reports } = await (kind === "module" ? openModule(path) : openFiles(path, data));
  const promptFolders = reports.flatMap(({ folders }) => folders);
  const unserved = reports.flatMap(({ skipped }) => skipped.map(({ file }) => file));
  const results: FileResult[] = [];
  try {
    const tests = await findTests(tree, promptFolders);
    for (const library of tests.libraries) note(`Passed over ${join(folder, library)}: a library of its own.`);
    for await (const result of runTests(tests, new Judge(server, unserved), { folder, update })) {
      results.push(result);
      await printLines(describeFile(result, oneLine(join(folder, result.path)), update));
    }
  } finally {
    await server.close();
  }
  if (results.every(({ passed, failed }) => passed + failed.length === 0)) {
    throw new Error(`There are no tests: no file in ${folder ? `'${folder}'` : "the commit"} is named *.test.yaml.`);
  }
  await printLines(["", sumUp(results, update)]);
  return results.some(({ failed }) => failed.length > 0) ? 1 : 0;
}

async function openModule(path: string): Promise<Tested> {
  const { server } = await openTarget(path);
  const reports = librariesOf(server).map(({ report }) => report);
  return { server, tree: new DiskTree(dirname(path)), folder: dirname(path), reports };
}

/** Of a git URL, it is the newest commit that is tested, whether or not that would be released. */
async function openFiles(path: string, data: string | undefined): Promise<Tested> {
  const { tree, snapshot } = await readTarget(path, { data, onProgress: note });
  const folder = tree.commit ? "" : path;
  const { library, report, origin } = snapshot;
  for (const problem of report.problems.filter(({ severity }) => severity === "error")) {
    const message = describeProblem({ ...problem, file: join(folder, problem.file) });
    if (problem === origin.failure) throw new Error(message);
    complain("warning", `not served: ${message}`);
  }
  const server = new MCPServer({ name: folderName(tree.location), version: installation.version });
  // A caller who is refused is what a case expects, and nothing to warn of.
  server.configure({ logger: { ...server.logger, warn: () => {} } });
  server.internals.publish(server, library);
  return { server, tree, folder, reports: [report] };
}

function describeFile({ passed, failed, stale }: FileResult, file: string, update: boolean): string[] {
  const mark = failed.length > 0 ? paint("red", "✗") : paint("green", "✓");
  const cases = passed + failed.filter(({ title }) => title !== undefined).length;
  const heading = `${mark} ${file}${cases > 0 ? paint("dim", `  ${count(cases, "case")}`) : ""}`;
  const details = failed.flatMap(({ title, line, failures }) => [
    "",
    `  ${paint("cyan", `${file}:${line}`)}  ${paint("bold", oneLine(title ?? "the file cannot be run"))}`,
    ...failures.flatMap(({ message, patch = [] }) => [`  ${oneLine(message)}`, ...patchLines(patch, "  ")]),
  ]);
  const remark = update ? "Removed from" : "No case has this snapshot in";
  return [
    ...(passed + failed.length > 0 ? [heading] : []),
    ...(failed.length > 0 ? [...details, ""] : []),
    ...stale.map((title) => `${paint("yellow", "!")} ${remark} ${file}${SNAPSHOTS_EXTENSION}: ${oneLine(title)}`),
  ];
}

function sumUp(results: FileResult[], update: boolean): string {
  const total = (figure: (result: FileResult) => number): number =>
    results.reduce((sum, result) => sum + figure(result), 0);
  const failed = total((result) => result.failed.length);
  const written = total((result) => result.written);
  const stale = total((result) => result.stale.length);
  const parts = [
    failed && paint("red", `${failed} failed`),
    paint(failed ? "bold" : "green", `${total(({ passed }) => passed)} passed`),
    written && `${count(written, "snapshot")} written`,
    stale && paint("yellow", `${count(stale, "stale snapshot")} ${update ? "removed" : "(--update removes them)"}`),
  ];
  return parts.filter(Boolean).join(", ");
}
