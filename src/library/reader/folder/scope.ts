// One source's files, during one reading: which are there, and which may be used.

import type { ProblemId } from "../../formats/problem-ids.js";
import type { Problem, Skipped } from "../../formats/report.js";
import { isInside, isPassedOver, joinPath, pathFrom } from "../../trees/paths.js";
import type { Layout } from "../layouts/layout.js";
import { MANIFEST } from "../manifest/manifest.js";
import { isBackup, TEST_FILE } from "./documents.js";
import { BROKEN_LINK, type Folder, type FolderEntries, type FolderEntry, LINK_OUTSIDE, SUBMODULE } from "./folder.js";
import type { Ignored } from "./ignored.js";

export const PARTIALS = "partials, for other prompts to render";
const FOR_TESTS = "for 'cuecard test'";

/** The refusals that a person would not expect. */
const WARNINGS: Record<string, { id: ProblemId; message: string }> = {
  [LINK_OUTSIDE]: {
    id: "outside-link",
    message: `this link leads outside the folder; to follow it, set 'links: true' for the source in ${MANIFEST}`,
  },
  [BROKEN_LINK]: { id: "left-out", message: "this link leads nowhere; mend it, or remove it" },
  [SUBMODULE]: {
    id: "not-in-commit",
    message: `a submodule's files are not in the commit; name its repository as a git source in ${MANIFEST}`,
  },
};

/** A file, and its path in the skill or plugin that it goes with. */
export type PlacedFile = readonly [path: string, file: FolderEntry];

export class SourceScope {
  readonly problems: Problem[] = [];
  readonly skipped: Skipped[] = [];
  /** Set before discovery. */
  layout: Layout = { kind: "whole", folders: [], plugins: [] };
  readonly #ignored: Ignored;
  readonly #inner: readonly string[];

  constructor(
    readonly folder: Folder,
    /** The folder as people know it. */
    readonly location: string,
    ignored: Ignored,
    /** The real folders of the sources inside this one. */
    inner: readonly string[],
  ) {
    this.#ignored = ignored;
    this.#inner = inner;
  }

  skip(item: FolderEntry, reason: string): void {
    this.skipped.push({ file: item.path, reason });
    const warning = Object.hasOwn(WARNINGS, reason) && WARNINGS[reason];
    if (warning) this.report("warning", warning.id, item.path, warning.message);
  }

  report(severity: Problem["severity"], id: ProblemId, file: string, message: string, line = 1): void {
    this.problems.push({ id, file, line, severity, message });
  }

  /** Whether anything is at a path. In a folder that cannot be read, nothing is. */
  has(path: string): boolean {
    try {
      return this.folder.reach(path) !== undefined;
    } catch {
      return false;
    }
  }

  isIgnored(item: FolderEntry, chosen: FolderEntry): boolean {
    return this.#ignored.has(item, chosen);
  }

  /** Whether it lies in the folder of another source inside this one, to which it then belongs. */
  isInInnerSource({ real, via }: Pick<FolderEntry, "real" | "via">): boolean {
    return this.#inner.some((folder) => isInside(via[0] ?? real, folder));
  }

  /**
   * Only the names below a prompt folder count: `.claude/commands/a.md` is not hidden, and `commands/.a.md` is. In a
   * host's own folder, all that is outside the prompt folders is hidden, since private notes lie there.
   */
  isHidden(path: string): boolean {
    const root = this.layout.folders.findLast((folder) => folder.path !== path && isInside(path, folder.path));
    if (!root && this.layout.kind === "host") return true;
    return (root ? pathFrom(root.path, path) : path).split("/").some(isPassedOver);
  }

  /** The files below a folder that may go with `owner`. `expected` has the hidden names that need not be committed. */
  filesUnder(
    parent: FolderEntry,
    owner: FolderEntry,
    { onSkip, expected = [] }: { onSkip?: (item: FolderEntry, reason: string) => void; expected?: string[] } = {},
  ): PlacedFile[] {
    const files: PlacedFile[] = [];
    const entered = new Set([parent.real]);
    const gather = (folder: FolderEntry, prefix: string, isInHidden: boolean): void => {
      const items = this.folder.list(folder);
      for (const item of items.values()) {
        const path = joinPath(prefix, item.name);
        const isHidden = isInHidden || item.name.startsWith(".");
        const needsCommit = isHidden && !expected.some((each) => isInside(each, path));
        const reason = this.#whyLeftOut(item, items, owner, needsCommit);
        if (reason) onSkip?.(item, reason);
        else if (item.kind === "file") files.push([path, item]);
        else if (!entered.has(item.real)) {
          entered.add(item.real);
          gather(item, path, isHidden);
        }
      }
    };
    gather(parent, "", false);
    return files;
  }

  /** Why a file cannot be rendered, attached or named by `owner`, if it cannot. */
  whyNotUsable(file: FolderEntry, owner: FolderEntry): string | undefined {
    if (file.reason) return file.reason;
    if (isTest(file)) return FOR_TESTS;
    return this.isIgnored(file, owner) ? "ignored by git; to serve it, take it out of the patterns" : undefined;
  }

  #whyLeftOut(
    item: FolderEntry,
    siblings: FolderEntries,
    owner: FolderEntry,
    needsCommit: boolean,
  ): string | undefined {
    if (item.name === ".git" || item.name === "node_modules") return whyClosed(item);
    if (item.name === "_partials") return PARTIALS;
    if (/^cuecard\.(?:yaml|lock)$/.test(item.name)) return "a library's own file";
    if (needsCommit && !this.#ignored.isTracked(item)) return "hidden, and not committed";
    if (isTest(item)) return FOR_TESTS;
    if (isBackup(item, siblings)) return "a backup copy";
    return item.reason ?? (this.isIgnored(item, owner) ? "ignored by git" : undefined);
  }
}

/** Why no item is looked for here, if none is. */
export function whyClosed(item: FolderEntry): string | undefined {
  const { name, reason } = item;
  if (!isPassedOver(name)) return isTest(item) ? FOR_TESTS : reason;
  return name.startsWith(".") ? "hidden" : "installed packages";
}

function isTest({ kind, name, real }: FolderEntry): boolean {
  return kind === "file" && (TEST_FILE.test(name) || TEST_FILE.test(real));
}
