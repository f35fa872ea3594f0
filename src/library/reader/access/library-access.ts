// The rules of a whole library: one `Access` for its own tree, and one for each git source's.

import { ensured } from "../../../framework/support/maps.js";
import type { Problem } from "../../formats/report.js";
import { ancestorsOf, joinPath, nameOf, parentOf } from "../../trees/paths.js";
import type { FileTree } from "../../trees/tree.js";
import { type FolderEntry, listingAt, realPathIn } from "../folder/folder.js";
import type { LibraryOptions } from "../options.js";
import { isExcludedByName } from "../source/filter.js";
import type { Scan } from "../source/scan.js";
import { type FoundSources, libraryPath, neighbours, type OpenSource } from "../sources.js";
import { Access, type ItemFindings, joinRules, NO_RULES, NOBODY, type Rules } from "./access.js";

interface TreeAccess {
  access: Access;
  root: string;
  /** Absent for a git source that could not be opened. */
  tree?: FileTree;
}

/** `[vendor]/a.md` is `a.md` in the git source `vendor`. */
const IN_GIT_SOURCE = /^(\[[^/\]]+\])(?:\/(.*))?$/s;

/** The rules that one reading has over the paths of a library, such as `[vendor]/a.md`. What its errors withhold is not counted. */
export class LibraryAccess {
  /** By each source's `top`: `[NAME]` for a git source, and empty for the library's own tree. */
  readonly #parts = new Map<string, TreeAccess>();

  constructor(
    library: FileTree,
    { named, open }: Pick<FoundSources, "named" | "open">,
    scans: readonly Scan[],
    whole: LibraryOptions,
  ) {
    // `whole` is not kept, since it may hold the reading before this one, and so every earlier one.
    const { roles, permissions, restrict, exclude } = whole;
    const local = named.find(({ top }) => top === "");
    for (const source of [local, ...named.filter(({ top }) => top !== "")]) {
      const top = source?.top ?? "";
      const tree = top === "" ? library : open.find((each) => each.top === top)?.tree;
      const root = tree?.root ?? top;
      const areas = (source ? neighbours(source, named) : []).map(({ folder, spec }) => ({
        real: realPathIn(tree ?? library, root, folder),
        settings: spec,
      }));
      const settings = top === "" ? { roles, permissions, restrict, exclude } : { roles, permissions };
      const found = findInItems(
        scans.filter((scan) => scan.source.top === top),
        whole,
      );
      this.#parts.set(top, { access: new Access(tree ?? library, areas, { real: root, settings }, found), root, tree });
    }
  }

  of(source: OpenSource): Access {
    return this.#parts.get(source.top)?.access as Access;
  }

  /** Whether or not a file is there. `NOBODY` is among them if the path is excluded, or a header cannot be read. */
  rulesAt(path: string): Rules {
    const { part, real } = this.#locate(path);
    return part?.access.rulesAt(real) ?? [];
  }

  has(path: string): boolean {
    const { part, real } = this.#locate(path);
    if (!part?.tree || real === part.root) return part !== undefined;
    return listingAt(part.tree, parentOf(real)).has(nameOf(real));
  }

  /** Whether its own header, or that of a SKILL.md above it, cannot be read. */
  isUnreadable(path: string): boolean {
    const { part, real } = this.#locate(path);
    return part !== undefined && !part.access.isExcluded(real) && part.access.rulesAt(real).includes(NOBODY);
  }

  isExcluded(path: string): boolean {
    const { part, real } = this.#locate(path);
    return part?.access.isExcluded(real) ?? false;
  }

  #locate(path: string): { part?: TreeAccess; real: string } {
    const inGitSource = IN_GIT_SOURCE.exec(path);
    const part = this.#parts.get(inGitSource?.[1] ?? "");
    const inside = inGitSource ? (inGitSource[2] ?? "") : path;
    // A file that a link has led to outside the tree has an absolute path.
    return { part, real: inside.startsWith("/") ? inside : joinPath(part?.root ?? "", inside) };
  }
}

/** Gives the rules under which a file is served, or nothing if it is served to nobody. */
export type Guard = (file: Pick<FolderEntry, "real" | "via">) => Rules | undefined;

/** Adds to a source's rules the folders that errors withhold, and the rules of another commit. */
export function guardFor(
  source: OpenSource,
  access: Access,
  withheld: ReadonlySet<string>,
  alsoUnder: ((path: string) => Rules) | undefined,
): Guard {
  const folders = new Map<string, boolean>();
  const isWithheld = (real: string): boolean =>
    withheld.has(real) || ensured(folders, parentOf(real), () => ancestorsOf(real).some((each) => withheld.has(each)));
  const rulesAt = (real: string): Rules => {
    if (withheld.size > 0 && isWithheld(real)) return [NOBODY];
    return joinRules(access.rulesAt(real), alsoUnder?.(libraryPath(source, real)) ?? NO_RULES);
  };
  return ({ real, via }) => {
    const rules = via.length === 0 ? rulesAt(real) : [...via, real].flatMap(rulesAt);
    return rules.includes(NOBODY) ? undefined : rules;
  };
}

const HEADER_FAULTS: readonly Problem["id"][] = ["unreadable", "not-text", "bad-header"];

function findInItems(scans: readonly Scan[], whole: LibraryOptions): ItemFindings {
  const found = { excluded: new Set<string>(), headers: new Map<string, Rules>() };
  for (const scan of scans) {
    for (const item of scan.items) {
      const { file, own, place } = item.candidate;
      if (place.inline !== undefined) continue;
      const { real, via } = own?.folder ?? file;
      // To exclude a link by its name says nothing of the file that it leads to.
      if (via.length === 0 && isExcludedByName(scan, item, whole)) found.excluded.add(real);
      const { item: compiled, problems } = item.now;
      const isUnreadable = problems.some(({ id, usedBy }) => !usedBy && HEADER_FAULTS.includes(id));
      if (isUnreadable) found.headers.set(file.real, [NOBODY]);
      else if (compiled) found.headers.set(file.real, compiled.rule ? [compiled.rule] : NO_RULES);
    }
  }
  return found;
}
