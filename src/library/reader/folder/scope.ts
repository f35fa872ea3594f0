// One source's files, during one reading: which are there, and which may be used.

import { messageOf } from "../../../framework/support/errors.js";
import { holdsAccessRule } from "../../formats/header/access.js";
import type { ProblemId } from "../../formats/problem-ids.js";
import type { Problem, Skipped } from "../../formats/report.js";
import { isInside, isPassedOver, joinPath, nameOf, pathFrom } from "../../trees/paths.js";
import type { Layout } from "../layouts/layout.js";
import type { Memory } from "../memory.js";
import { isBackup, TEST_FILE } from "./documents.js";
import type { Folder, FolderEntry } from "./folder.js";
import type { Ignored } from "./ignored.js";

const FOR_TESTS = "for 'cuecard test'";

const ruled = new WeakMap<Buffer, boolean>();

export class Scope {
  readonly problems: Problem[] = [];
  readonly skipped: Skipped[] = [];
  /** Set by discovery. */
  layout: Layout = { kind: "whole", folders: [] };
  readonly #ignored: Ignored;
  readonly #top: string;

  constructor(
    readonly folder: Folder,
    /** The folder as people know it. */
    readonly location: string,
    ignored: Ignored,
    /** Set for a running server. */
    readonly memory?: Memory,
  ) {
    this.#ignored = ignored;
    this.#top = folder.tree.root;
  }

  /** What the memory calls a real path. It lasts when the library's folder is swapped for another. */
  keyOf(real: string): string {
    const { commit, location } = this.folder.tree;
    if (commit) return `${location}:${real}`;
    return isInside(real, this.#top) ? pathFrom(this.#top, real) : real;
  }

  skip(item: FolderEntry, reason: string): void {
    this.skipped.push({ file: item.path, reason });
  }

  report(severity: Problem["severity"], id: ProblemId, file: string, message: string, line = 1): void {
    this.problems.push({ id, file, line, severity, message });
  }

  /** What git has ignored stays so while a server runs, since another branch may lack the pattern. */
  isIgnored(item: FolderEntry, chosen: FolderEntry): boolean {
    const known = this.memory?.ignored;
    if (!this.#ignored.has(item, chosen)) return known?.size ? known.has(this.keyOf(item.real)) : false;
    known?.add(this.keyOf(item.real));
    return true;
  }

  /** A prompt folder may itself be hidden. A host's own folder keeps private notes beside its prompt folders. */
  isHidden(path: string): boolean {
    const root = this.layout.folders.find((folder) => isInside(path, folder.path));
    if (!root && this.layout.kind === "host") return true;
    return (root ? pathFrom(root.path, path) : path).split("/").some(isPassedOver);
  }

  /** The files below a folder that may go with `owner`, each with its path from there. */
  filesUnder(
    parent: FolderEntry,
    owner: FolderEntry,
    onSkip?: (item: FolderEntry, reason: string) => void,
  ): [string, FolderEntry][] {
    const files: [string, FolderEntry][] = [];
    const entered = new Set([parent.real]);
    const gather = (folder: FolderEntry, prefix: string): void => {
      const items = this.folder.list(folder);
      for (const item of items.values()) {
        const reason =
          whyClosed(item) ??
          (isBackup(item, items) ? "a backup copy" : undefined) ??
          (this.isIgnored(item, owner) ? "ignored by git" : undefined) ??
          (entered.has(item.real) ? "a folder that is already there" : undefined);
        if (reason) onSkip?.(item, reason);
        else if (item.kind === "file") files.push([joinPath(prefix, item.name), item]);
        else {
          entered.add(item.real);
          gather(item, joinPath(prefix, item.name));
        }
      }
    };
    gather(parent, "");
    return files;
  }

  /** The content of a file that will be served under the rule of `owner`, or else why it cannot be. */
  borrow(file: FolderEntry, owner: FolderEntry): Buffer | string {
    if (file.reason) return `${file.path} is ${file.reason}`;
    if (isTest(file)) return `${file.path} is ${FOR_TESTS}`;
    try {
      if (this.isIgnored(file, owner))
        return `${file.path} is ignored by git; to serve it, take it out of the patterns`;
      const bytes = this.folder.read(file);
      if (!ruled.has(bytes)) ruled.set(bytes, holdsAccessRule(nameToJudgeBy(file, bytes), bytes));
      return ruled.get(bytes) ? `${file.path} has an access rule, which would not apply here` : bytes;
    } catch (error) {
      return `${file.path} cannot be read: ${messageOf(error)}`;
    }
  }
}

export function whyClosed(item: FolderEntry): string | undefined {
  const { name, reason } = item;
  if (!isPassedOver(name)) return isTest(item) ? FOR_TESTS : reason;
  return name.startsWith(".") ? "hidden" : "installed packages";
}

function isTest({ kind, name, real }: FolderEntry): boolean {
  return kind === "file" && (TEST_FILE.test(name) || TEST_FILE.test(real));
}

/** A restricted prompt is no less so for being renamed to `admin.txt`. YAML has such keys for its own purposes. */
function nameToJudgeBy({ real }: FolderEntry, bytes: Buffer): string {
  const name = nameOf(real);
  const opensHeader = /^\uFEFF?\s*---/.test(bytes.toString("utf8", 0, 16)) && !/\.ya?ml\b/i.test(name);
  return opensHeader ? `${name}.md` : name.replace(/(?<=\.(?:md|toml))[^a-z].*/i, "");
}
