// The files that go with a prompt: all of a skill's, and those that a body names. They are held in memory, so that
// what a host reads always matches the digest that it was given.

import type { BundledFile } from "../../../framework/sources/library.js";
import { MOST_SKILL_BYTES, MOST_SKILL_FILES } from "../../../framework/sources/library.js";
import { messageOf } from "../../../framework/support/errors.js";
import { DIALECTS } from "../../formats/dialects/index.js";
import { digestOf } from "../../formats/digest.js";
import { mediaTypeOf } from "../../formats/media.js";
import type { Mention } from "../../formats/mentions.js";
import type { Draft } from "../../formats/read.js";
import { ancestorsOf, isInside, joinPath, parentOf, pathFrom, resolveInside } from "../../trees/paths.js";
import type { Candidate } from "../folder/discover.js";
import type { FolderEntry } from "../folder/folder.js";
import type { Scope } from "../folder/scope.js";

/** A file that goes with a prompt, and where it was read. */
export interface SourcedFile extends BundledFile {
  readonly file: FolderEntry;
}

class File implements SourcedFile {
  #mimeType: string | undefined;

  constructor(
    readonly path: string,
    readonly file: FolderEntry,
    readonly bytes: Buffer,
    readonly isExecutable: boolean,
  ) {}

  get mimeType(): string {
    this.#mimeType ??= mediaTypeOf(this.path, this.bytes);
    return this.#mimeType;
  }

  get digest(): string {
    return digestOf(this.bytes);
  }
}

/** Nothing, for a prompt that needs no files or too many. `refusal` says why another skill's rule keeps one out. */
export function filesFor(
  scope: Scope,
  candidate: Candidate,
  draft: Draft,
  refusal: (file: FolderEntry) => string | undefined,
): BundledFile[] | undefined {
  const { skillFile } = draft;
  if (!skillFile && draft.mentions.length === 0) return undefined;
  const owner = candidate.file;
  const warn = (message: string): void => scope.report("warning", "skill-file", owner.path, message);
  const wanted = new Map([...namedFiles(scope, candidate, draft), ...((skillFile && candidate.own?.files) || [])]);
  if (skillFile) wanted.delete("SKILL.md");

  const files = skillFile ? [new File("SKILL.md", owner, skillFile.bytes as Buffer, false)] : [];
  let size = skillFile?.bytes.length ?? 0;
  for (const [path, file] of wanted) {
    const bytes = refusal(file) ?? scope.borrow(file, owner);
    if (typeof bytes === "string") {
      warn(`${bytes}; it is left out of the ${skillFile ? "skill" : "prompt's files"}`);
      continue;
    }
    files.push(new File(path, file, bytes, scope.folder.tree.isExecutable(file.real)));
    size += bytes.length;
    if (files.length > MOST_SKILL_FILES || size > MOST_SKILL_BYTES) {
      warn("hosts take skills of at most 512 files and 16 MiB, so this one is served only as a prompt");
      return undefined;
    }
  }
  return files.length > 0 ? files : undefined;
}

export function areSameFiles(a: readonly BundledFile[] = [], b: readonly BundledFile[] = []): boolean {
  const isSame = (file: BundledFile, other: BundledFile | undefined): boolean =>
    file.path === other?.path &&
    file.isExecutable === other.isExecutable &&
    (file.bytes === other.bytes || Buffer.compare(file.bytes, other.bytes) === 0);
  return a.length === b.length && a.every((file, index) => isSame(file, b[index]));
}

/** For `check`. In a skill, a link to a file elsewhere usually means one in the user's own project. */
export function warnOfMissingFiles(scope: Scope, candidate: Candidate, { mentions }: Draft): void {
  for (const mention of mentions) {
    const path = pathOf(candidate, mention);
    if (path === undefined || scope.folder.reach(path)) continue;
    scope.report("warning", "missing-file", candidate.file.path, `there is no file '${mention.path}'`, mention.line);
  }
}

/** By their paths from the plugin's folder, or else from the nearest folder that holds them and the prompt. */
function namedFiles(
  scope: Scope,
  candidate: Candidate,
  { mentions, dialect, skillFile }: Draft,
): [string, FolderEntry][] {
  const named = (base: Mention["base"]): FolderEntry[] =>
    mentions.filter((mention) => mention.base === base).flatMap((mention) => filesAt(scope, candidate, mention));
  const linked = DIALECTS[dialect].attachesLinks && !skillFile ? named("folder") : [];
  const top = ancestorsOf(candidate.file.path).find((folder) => linked.every(({ path }) => isInside(path, folder)));
  return [
    ...linked.map((file): [string, FolderEntry] => [pathFrom(top ?? "", file.path), file]),
    ...named("plugin").map((file): [string, FolderEntry] => [pathFrom(pluginPathOf(candidate), file.path), file]),
  ];
}

function filesAt(scope: Scope, candidate: Candidate, mention: Mention): FolderEntry[] {
  const path = pathOf(candidate, mention);
  if (!path || path === pluginPathOf(candidate) || scope.isHidden(path)) return [];
  try {
    const item = scope.folder.find(path);
    if (item?.kind !== "folder") return item ? [item] : [];
    // A link to a folder is for a person to browse.
    return mention.base === "plugin" ? scope.filesUnder(item, candidate.file).map(([, file]) => file) : [];
  } catch (error) {
    scope.report("warning", "skill-file", candidate.file.path, `${path} cannot be read: ${messageOf(error)}`);
    return [];
  }
}

function pluginPathOf({ place }: Candidate): string {
  return place.plugin?.path ?? "";
}

/** Nothing, if it leads outside the plugin or the source, or if there is no plugin. */
function pathOf({ file, place }: Candidate, { base, path }: Mention): string | undefined {
  if (base === "folder") return resolveInside(parentOf(file.path), path);
  const inside = place.plugin && resolveInside("", path);
  return place.plugin && inside !== undefined ? joinPath(place.plugin.path, inside) : undefined;
}
