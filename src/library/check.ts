import { hostsNamed } from "../framework/hosts/hosts.js";
import type { Library } from "../framework/sources/library.js";
import { refuseUnknownKeys } from "../framework/support/keys.js";
import type { LoadReport, Problem } from "./formats/report.js";
import { checkLibraryOptions, LIBRARY_OPTIONS } from "./reader/manifest/manifest.js";
import type { LibraryOptions } from "./reader/options.js";
import { asTarget, readTarget } from "./reader/read-target.js";
import type { Advice } from "./review/check/advice.js";
import type { MirrorOptions } from "./trees/git/options.js";

/** @example await checkPrompts("vendor", { include: ["review-*"] }); */
export interface CheckOptions extends LibraryOptions, MirrorOptions {
  /** Adds what these hosts cannot do with the prompts, such as `["gemini", "codex"]`. */
  hosts?: readonly string[];
}

/**
 * Reads a folder or git URL as `loadPrompts` would, serves nothing, and reports more: unused arguments, names that
 * hosts cannot call, and pasted secrets.
 *
 * @example
 * const { problems } = await checkPrompts("prompts");
 * if (problems.some(({ severity }) => severity === "error")) process.exitCode = 1;
 */
export function checkPrompts(folder: string | URL, options: CheckOptions = {}): Promise<LoadReport> {
  return checkLibrary(folder, options);
}

/** @internal Looks for more problems than the library's own checks do. */
export type Adviser = (library: Library) => Promise<Advice[]>;

/** @internal */
export async function checkLibrary(folder: string | URL, options: CheckOptions, advise?: Adviser): Promise<LoadReport> {
  refuseUnknownKeys(options, [...LIBRARY_OPTIONS, "data", "onProgress", "hosts"]);
  const hosts = options.hosts?.length ? hostsNamed(options.hosts.join()) : undefined;
  const { snapshot } = await readTarget(asTarget(folder), {
    ...options,
    ...checkLibraryOptions(options),
    thorough: true,
  });
  const { findUnserved, withoutPluginAdvice } = await import("./review/check/advice.js");
  const { findSecrets } = await import("./review/check/secrets.js");
  const { report, library } = snapshot;
  report.problems = withoutPluginAdvice(report.problems, library);
  if (hosts) report.problems = report.problems.concat(await snapshot.problemsIn(hosts));
  const { manifest } = snapshot.origin;
  const advice = await Promise.all([findUnserved(snapshot), findSecrets(library), advise?.(library) ?? []]);
  for (const { source, ...problem } of advice.flat()) {
    const ignored = [manifest?.ignore, source && manifest?.sources?.[source]?.ignore];
    if (!ignored.flat().includes(problem.id)) report.problems.push(problem);
  }
  report.problems.sort(byFileAndLine);
  return report;
}

function byFileAndLine(a: Problem, b: Problem): number {
  if (a.file === b.file) return a.line - b.line;
  return a.file < b.file ? -1 : 1;
}
