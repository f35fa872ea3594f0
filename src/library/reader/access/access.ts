// Who sees a file: those who pass every rule over it. These are the rule of each source that holds it, each `restrict`
// entry on its path or above it, the header of each SKILL.md above it, and its own header. Nothing else counts, so the
// same files always give the same answer. The files beside this one have the mistakes that keep a file from everybody.

import { type AccessRules, isRestricted } from "../../../framework/access/rule.js";
import { addTo, ensured } from "../../../framework/support/maps.js";
import { readRule } from "../../formats/header/rule.js";
import { FileError } from "../../formats/report.js";
import { isInside, joinPath, nameOf, parentOf, pathFrom } from "../../trees/paths.js";
import type { FileTree } from "../../trees/tree.js";
import { skillFileIn } from "../folder/documents.js";
import { kindAt, listingAt, realPathIn } from "../folder/folder.js";
import { asPath, matchesPath } from "../manifest/patterns.js";
import type { SourceOptions } from "../options.js";

/** Over a file that is excluded, or whose rule cannot be read. Such a file is not served at all. */
export const NOBODY: AccessRules = { roles: [] };

export type Rules = readonly AccessRules[];

export const NO_RULES: Rules = [];

/** A folder, by its real path, and what a source or `loadPrompts` says of it. */
interface Area {
  real: string;
  settings: SourceOptions;
}

/** What the reading of the items has told, by real path. */
export interface ItemFindings {
  /** The items that `exclude` has by name. */
  excluded: ReadonlySet<string>;
  /** The rule in each header, or `NOBODY` for one that cannot be read. */
  headers: ReadonlyMap<string, Rules>;
}

/** The rules over the files of one tree. */
export class Access {
  readonly #tree: FileTree;
  /** Innermost first. */
  readonly #sources: Area[];
  readonly #whole: Area;
  readonly #found: ItemFindings;
  readonly #byPath = new Map<string, AccessRules[]>();
  readonly #byPattern: { folder: string; pattern: string; rule: AccessRules }[] = [];
  readonly #folders = new Map<string, Rules>();
  readonly #excludesAnything: boolean;
  readonly #excludedFolders = new Map<string, boolean>();

  /** `whole` has the options of `loadPrompts`, which hold over every source. */
  constructor(tree: FileTree, sources: Area[], whole: Area, found: ItemFindings) {
    this.#tree = tree;
    this.#sources = sources.toSorted((a, b) => b.real.length - a.real.length);
    this.#whole = whole;
    this.#found = found;
    this.#excludesAnything = found.excluded.size > 0 || [whole, ...sources].some(({ settings }) => settings.exclude);
    for (const { real, settings } of [whole, ...sources]) {
      const { roles, permissions, restrict = {} } = settings;
      if (isRestricted(settings)) addTo(this.#byPath, real, { roles, permissions });
      for (const [entry, rule] of Object.entries(restrict)) {
        const path = asPath(entry);
        if (path.includes("*")) this.#byPattern.push({ folder: real, pattern: path, rule });
        else addTo(this.#byPath, joinPath(realPathIn(tree, real, parentOf(path)), nameOf(path)), rule);
      }
    }
  }

  /** Every rule over a real path, outermost first. There need be nothing at that path. */
  rulesAt(real: string): Rules {
    const own = joinRules(this.#inManifest(real), this.#inHeaders(real));
    const rules = joinRules(this.#overFolder(parentOf(real)), own);
    return this.isExcluded(real) ? [...rules, NOBODY] : rules;
  }

  /** Only those that the manifest has. */
  manifestRulesAt(real: string): Rules {
    return real === "" ? NO_RULES : joinRules(this.manifestRulesAt(parentOf(real)), this.#inManifest(real));
  }

  /** A source's `exclude` is about its own files, and not about those of a source inside it. */
  isExcluded(real: string): boolean {
    if (!this.#excludesAnything) return false;
    if (this.#found.excluded.has(real) || excludes(this.#whole, real)) return true;
    const source = this.#sources.find((each) => isInside(real, each.real));
    if (real === "" || real === source?.real) return false;
    const parent = parentOf(real);
    return excludes(source, real) || ensured(this.#excludedFolders, parent, () => this.isExcluded(parent));
  }

  /** The rule in a file's own header. It is `NOBODY` if that cannot be read. */
  headerRuleAt(file: string): Rules {
    const known = this.#found.headers.get(file);
    if (known) return known;
    try {
      const rule = readRule(nameOf(file), this.#tree.read(file));
      if (rule instanceof FileError) return [NOBODY];
      return rule ? [rule] : NO_RULES;
    } catch {
      return [NOBODY];
    }
  }

  #overFolder(real: string): Rules {
    if (real === "") return NO_RULES;
    return ensured(this.#folders, real, () => {
      const own = joinRules(this.#inManifest(real), this.#inSkillFile(real));
      return joinRules(this.#overFolder(parentOf(real)), own);
    });
  }

  #inManifest(real: string): Rules {
    let rules = this.#byPath.get(real) ?? NO_RULES;
    for (const { folder, pattern, rule } of this.#byPattern) {
      if (isInside(real, folder) && matchesPath(pattern, pathFrom(folder, real))) rules = [...rules, rule];
    }
    return rules;
  }

  /** A link is judged where it ends. */
  #inHeaders(real: string): Rules {
    const kind = kindAt(this.#tree, real);
    if (kind === "file") return this.headerRuleAt(real);
    if (kind === "folder") return this.#inSkillFile(real);
    const end = kind === "link" && this.#tree.follow(real);
    return end ? this.rulesAt(end.path) : NO_RULES;
  }

  #inSkillFile(folder: string): Rules {
    const name = skillFileIn(folder, listingAt(this.#tree, folder));
    return name === undefined ? NO_RULES : this.headerRuleAt(realPathIn(this.#tree, folder, name));
  }
}

/** Most paths add no rule of their own, and so share one list. */
export function joinRules(outer: Rules, inner: Rules): Rules {
  if (inner.length === 0) return outer;
  return outer.length === 0 ? inner : [...outer, ...inner];
}

function excludes(area: Area | undefined, real: string): boolean {
  if (!area?.settings.exclude || real === area.real || !isInside(real, area.real)) return false;
  return area.settings.exclude.some((entry) => matchesPath(entry, pathFrom(area.real, real)));
}
