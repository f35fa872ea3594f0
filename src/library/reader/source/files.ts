// The files that go with a skill, a plugin or a text that names them. They are held in memory, so that what a host reads
// always matches the digest that it was given.

import type { AccessRules } from "../../../framework/access/rule.js";
import { type BundledFile, MOST_SKILL_BYTES, MOST_SKILL_FILES } from "../../../framework/sources/library.js";
import { memoized } from "../../../framework/support/memoized.js";
import { digestOf } from "../../formats/digest.js";
import { mediaTypeOf } from "../../formats/media.js";
import type { Rules } from "../access/access.js";
import type { Guard } from "../access/library-access.js";
import type { FolderEntry } from "../folder/folder.js";
import type { PlacedFile, SourceScope } from "../folder/scope.js";
import { libraryPath, type OpenSource } from "../sources.js";
import { haveSameRules } from "./names.js";
import type { OfferedItem } from "./offers.js";
import type { Scan, Scanned } from "./scan.js";

const LFS_POINTER = Buffer.from("version https://git-lfs.github.com/spec/");

export class HeldFile implements BundledFile {
  #mimeType: string | undefined;

  constructor(
    readonly path: string,
    /** Where it really lies in the library. */
    readonly origin: string,
    readonly bytes: Buffer,
    readonly isExecutable = false,
    readonly rules?: Rules,
  ) {}

  get mimeType(): string {
    this.#mimeType ??= mediaTypeOf(this.path, this.bytes);
    return this.#mimeType;
  }

  get digest(): string {
    return digestOf(this.bytes);
  }
}

/** Gathers the files of one source, each under the rules that it has beyond those of what holds it. */
export class FileGatherer {
  readonly #source: OpenSource;
  readonly #scope: SourceScope;
  readonly #guard: Guard;
  /** By real path, the rules of the item that a file belongs to, or `undefined` if that item is not served. */
  readonly #ofItems = new Map<string, Rules | undefined>();
  readonly #checked = new Set<string>();

  constructor({ source, scope }: Scan, guard: Guard, offers: readonly OfferedItem[], dropped: readonly Scanned[]) {
    this.#source = source;
    this.#scope = scope;
    this.#guard = guard;
    const claim = ({ candidate: { file, own, place } }: Scanned, rules: Rules | undefined): void => {
      if (place.inline !== undefined || file.via.length > 0) return;
      const files = place.plugin && own ? own.files.filter(([, { via }]) => via.length === 0) : [];
      for (const { real } of [file, ...files.map(([, each]) => each)]) this.#ofItems.set(real, rules);
    };
    for (const scanned of dropped) if (scanned.candidate.place.plugin) claim(scanned, undefined);
    for (const { scanned, rules } of offers) if (rules.length > 0 || dropped.length > 0) claim(scanned, rules);
  }

  /** Nothing, for an item that needs no files or too many. */
  forItem({ scanned: { candidate, served, named, used }, item, rules }: OfferedItem): BundledFile[] | undefined {
    this.#warnOfLfsPointers([candidate.file, ...used]);
    const skillFile = "skillFile" in item ? item.skillFile : undefined;
    if (!skillFile && named.length === 0) return undefined;
    const wanted = new Map([...named, ...(candidate.own?.files ?? [])]);
    if (skillFile) wanted.delete("SKILL.md");
    const files = this.gather([...wanted], rules);
    if (skillFile) {
      const origin = libraryPath(this.#source, candidate.file.real);
      files.unshift(new HeldFile("SKILL.md", origin, skillFile.mended ?? served.bytes));
    }

    const size = files.reduce((sum, { bytes }) => sum + bytes.length, 0);
    if (files.length <= MOST_SKILL_FILES && size <= MOST_SKILL_BYTES) return files.length > 0 ? files : undefined;
    const message = "hosts take skills of at most 512 files and 16 MiB, so this one is served without its files";
    this.#scope.report("warning", "skill-file", candidate.file.path, message);
    return undefined;
  }

  gather(placed: readonly PlacedFile[], outer: Rules): BundledFile[] {
    const { folder } = this.#scope;
    const files: BundledFile[] = [];
    for (const [path, file] of placed) {
      const own = this.#guard(file);
      const ofItem = this.#ofItems.has(file.real) ? this.#ofItems.get(file.real) : [];
      if (!own || !ofItem) continue;
      this.#warnOfLfsPointers([file]);
      const origin = libraryPath(this.#source, file.real);
      const rules = rulesBeyond(outer, [...own, ...ofItem]);
      files.push(new HeldFile(path, origin, folder.read(file), folder.tree.isExecutable(file.real), rules));
    }
    return files;
  }

  #warnOfLfsPointers(files: FolderEntry[]): void {
    const scope = this.#scope;
    if (!scope.folder.tree.commit) return;
    for (const file of files) {
      const bytes = scope.folder.read(file);
      if (bytes.length > 1024 || bytes.indexOf(LFS_POINTER) !== 0 || this.#checked.has(file.real)) continue;
      this.#checked.add(file.real);
      const message = "this file is in Git LFS, so only its pointer is served; commit it without LFS";
      scope.report("warning", "not-in-commit", file.path, message);
    }
  }
}

const ruleKey = memoized(({ roles, permissions }: AccessRules) => JSON.stringify([roles, permissions]));

/** Each of the `rules` once, less those of `outer`. Nothing, if none is left. */
export function rulesBeyond(outer: Rules, rules: Rules): Rules | undefined {
  if (rules.length === 0) return undefined;
  const distinct = new Map(rules.map((rule) => [ruleKey(rule), rule]));
  for (const rule of outer) distinct.delete(ruleKey(rule));
  return distinct.size > 0 ? [...distinct.values()] : undefined;
}

export function areSameFiles(a: readonly BundledFile[] = [], b: readonly BundledFile[] = []): boolean {
  const isSame = (file: BundledFile, other: BundledFile | undefined): boolean =>
    file.path === other?.path &&
    file.isExecutable === other.isExecutable &&
    haveSameRules(file, other) &&
    (file.bytes === other.bytes || Buffer.compare(file.bytes, other.bytes) === 0);
  return a.length === b.length && a.every((file, index) => isSame(file, b[index]));
}
