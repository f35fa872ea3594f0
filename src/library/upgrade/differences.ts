// What today's rules give otherwise than Cuecard 0.1 did, and no manifest can undo by itself.

import { type FilePrompt, otherFiles, type Source } from "../../framework/sources/library.js";
import { decode } from "../formats/text.js";
import { matchesPath } from "../reader/manifest/patterns.js";
import type { Snapshot } from "../reader/snapshot.js";
import type { HeldFile } from "../reader/source/files.js";
import { joinPath, pathFrom } from "../trees/paths.js";
import { sourceFolder } from "./additions.js";

/** As in a header below a title, or `allowed-roles`. */
const RULE_LIKE = /(?:^\W*[\w-]*(?:role|permission)s["']?[ \t]*[:=]|\broles: \[)/m;

export function listDifferences(snapshot: Snapshot): string[] {
  const lines = snapshot.library.sources.flatMap((source) => [
    ...source.prompts.flatMap((prompt) => promptDifferences(prompt, source, snapshot)),
    ...(source.components ?? []).map(
      ({ kind, file }) => `${file.path} is served as its own kind, ${kind}, and as no prompt`,
    ),
    ...(source.plugins ?? []).map(
      ({ path }) => `${path || "."} is delivered whole, with each file that 'restrict' does not cover`,
    ),
    ...patternDifferences(source, snapshot),
  ]);
  return [...new Set(lines)];
}

function promptDifferences(
  { file, item, rules, bundle }: FilePrompt,
  source: Source,
  { access, library }: Snapshot,
): string[] {
  const lines: string[] = [];
  const isRestricted = item.rule !== undefined;
  if (!isRestricted && RULE_LIKE.test(decode(file.bytes))) {
    lines.push(`${file.path} has no rule, though a line of it reads like one`);
  }
  const own = access.rulesAt(file.path).length;
  const isUnderOthers = (rules?.length ?? 0) + (source.rules?.length ?? 0) > own;
  for (const { path, isAttached } of file.used ?? []) {
    if (isUnderOthers || access.rulesAt(path).length > 0) {
      lines.push(`${file.path} is served to those who also see ${path}`);
    }
    const holder = isAttached && isRestricted && skillWith(path, library.sources);
    if (holder) {
      lines.push(`${path} comes with the skill ${holder.file.path}, though ${file.path} attaches it under a rule`);
    }
  }
  for (const { origin, rules: more } of (bundle ? otherFiles(bundle) : []) as HeldFile[]) {
    if (more) lines.push(`${origin} comes with ${file.path} to those who pass its rules`);
  }
  return lines;
}

function skillWith(path: string, sources: readonly Source[]): FilePrompt | undefined {
  return sources
    .flatMap(({ prompts }) => prompts)
    .find(({ bundle }) => bundle?.files.some((file) => (file as HeldFile).origin === path));
}

/** `include` and `exclude` used to match names alone. */
function patternDifferences({ name }: Source, { origin, findings, report }: Snapshot): string[] {
  const spec = origin.manifest?.sources?.[name] ?? {};
  const folder = sourceFolder(name, spec);
  const paths = [...findings.skipped, ...report.prompts]
    .filter(({ file }) => file.startsWith(folder))
    .map(({ file }) => pathFrom(folder, file));
  return [...(spec.include ?? []), ...(spec.exclude ?? [])]
    .filter((entry) => paths.some((path) => matchesPath(entry, path) || matchesPath(`${entry}/*`, path)))
    .map((entry) => `${joinPath(folder, entry)} is matched as a path too, by the source '${name}'`);
}
