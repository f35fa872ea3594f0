// The names under which a library's prompts are listed, for a caller who sees them all, and what is wrong with them.

import { normalName } from "../../framework/sources/entry.js";
import type { Clash, FilePrompt, Library, Source } from "../../framework/sources/library.js";
import type { View } from "../../framework/sources/view.js";
import { adviceOnName } from "../formats/advice.js";
import type { ProblemId } from "../formats/problem-ids.js";
import type { LoadReport, Problem } from "../formats/report.js";
import { MANIFEST } from "./manifest/manifest.js";
import { isNamedAlike } from "./source/names.js";

export interface Alias {
  name: string;
  target: string;
  /** In the manifest. Absent if its prompt may have been left out on purpose, so that a lost one is no error. */
  line?: number;
}

export type NameReport = Pick<LoadReport, "prompts" | "skills" | "problems">;

/** A library once it is published, on a server or on a registry of its own. */
export interface Settled {
  view: View;
  clashes: readonly Clash[];
}

export interface LibraryNames {
  library: Library;
  aliases: readonly Alias[];
  /** For each source, the ids of the warnings that it ignores. */
  ignored: readonly (readonly string[])[];
  thorough: boolean;
}

export function reportOnNames(
  { library, aliases, ignored, thorough }: LibraryNames,
  { view, clashes }: Settled,
): NameReport {
  const ignoredBy = new Map(library.sources.map((source, at) => [source as Source | undefined, ignored[at]]));
  const skills = view
    .list("bundle")
    .filter(({ entry }) => entry.item.frontmatter && ignoredBy.has(entry.published?.source));
  const report: NameReport = { prompts: [], skills: skills.length, problems: clashes.flatMap(clashProblem) };

  for (const { name, entry } of view.list("prompt")) {
    const ids = ignoredBy.get(entry.published?.source);
    if (!ids) continue;
    const { path: file, dialect } = (entry.prompt as FilePrompt).file;
    const warn = (id: ProblemId, message: string | undefined): void => {
      if (message && !ids.includes(id)) report.problems.push({ id, file, line: 1, severity: "warning", message });
    };
    report.prompts.push({ name, file, dialect });
    if (thorough) warn("uncallable-name", adviceOnName(name));
    const [wanted] = entry.names;
    if (name !== wanted) {
      warn("name-clash", `the name '${wanted}' clashes with another prompt's, so this one is served as '${name}'`);
    }
  }
  report.problems.push(...aliases.flatMap((alias) => aliasProblem(alias, view)));
  return report;
}

/** Whether the names are sure to be settled as before. Most changes are to a prompt's text. */
export function isSameNaming(a: LibraryNames, b: LibraryNames): boolean {
  const isAlike = (one: FilePrompt, other: FilePrompt): boolean =>
    one === other ||
    (one.file.path === other.file.path &&
      one.file.dialect === other.file.dialect &&
      isNamedAlike(one, other) &&
      String(one.bundle?.names) === String(other.bundle?.names));
  return (
    JSON.stringify([a.aliases, a.ignored]) === JSON.stringify([b.aliases, b.ignored]) &&
    areAlike(a.library, b.library, isAlike)
  );
}

/** Whether two readings of a library give a server the very same. */
export function isSameLibrary(a: Library, b: Library): boolean {
  const settings = ({ name, roles, people, reportsUsage, sources }: Library): string =>
    JSON.stringify([name, roles, people, reportsUsage, sources.map(({ allow, isOptional }) => [allow, isOptional])]);
  const parts = ({ sources }: Library): object[] =>
    sources.flatMap(({ components = [], plugins = [] }) => [...components, ...plugins]);
  const [had, has] = [parts(a), parts(b)];
  const hasSameParts = had.length === has.length && had.every((part, index) => part === has[index]);
  return hasSameParts && settings(a) === settings(b) && areAlike(a, b, Object.is);
}

/** Whether two libraries have the same sources and aliases, and prompts that are alike. */
function areAlike(a: Library, b: Library, isAlike: (one: FilePrompt, other: FilePrompt) => boolean): boolean {
  const outline = ({ sources, aliases }: Library): string =>
    JSON.stringify([aliases, sources.map(({ name, prefix, rules, prompts }) => [name, prefix, rules, prompts.length])]);
  return (
    outline(a) === outline(b) &&
    a.sources.every(({ prompts }, at) =>
      prompts.every((one, index) => isAlike(one, b.sources[at]?.prompts[index] as FilePrompt)),
    )
  );
}

/** It is no problem if the prompt that holds the name is an exact copy of this one, under the same rules. */
function clashProblem({ name, source, prompt, holder }: Clash): Problem[] {
  const fingerprint = (from: Source, { file, rules, bundle }: FilePrompt): string =>
    JSON.stringify([from.rules, rules, file.dialect, file.digest, bundle?.files.map(({ digest }) => digest)]);
  if (holder && fingerprint(holder.source, holder.prompt) === fingerprint(source, prompt)) return [];
  const rival = holder ? `${holder.prompt.file.path}, in the source '${holder.source.name}'` : "a prompt from code";
  const message = `the name '${name}' belongs to ${rival}; rename one, or give a source a prefix`;
  return [{ id: "name-taken", file: prompt.file.path, line: 1, severity: "error", message }];
}

function aliasProblem({ name, target, line }: Alias, view: View): Problem[] {
  const taken = view.holdersOf("prompt", name).find(({ names }) => names.map(normalName).includes(normalName(name)));
  const targets = view.holdersOf("prompt", target).length;
  if (!line || (!taken && targets === 1)) return [];
  const complaint = taken
    ? `is already the name of ${taken.prompt?.file.path ?? "a prompt from code"}`
    : `is for '${target}', which is the name of ${targets || "no"} prompts`;
  return [{ id: "bad-alias", file: MANIFEST, line, severity: "error", message: `the alias '${name}' ${complaint}` }];
}
