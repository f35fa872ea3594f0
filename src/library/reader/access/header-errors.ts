// A header cannot keep another file secret: to delete a restricted file must not turn another into an open prompt.

import { type AccessRules, RULE_KEYS } from "../../../framework/access/rule.js";
import { addTo } from "../../../framework/support/maps.js";
import { readRule } from "../../formats/header/rule.js";
import { errorIn, FileError, type Problem } from "../../formats/report.js";
import { writeFlowYaml } from "../../formats/yaml.js";
import { joinPath } from "../../trees/paths.js";
import { type FolderEntry, realPathIn } from "../folder/folder.js";
import type { PlacedFile } from "../folder/scope.js";
import type { LibraryOptions } from "../options.js";
import { isIncluded } from "../source/filter.js";
import { attachesLinks } from "../source/named-files.js";
import type { Scan } from "../source/scan.js";
import { type Access, NOBODY, type Rules } from "./access.js";
import type { AccessError } from "./source-errors.js";

/** A `restrict` entry that a source lacks. */
export interface MissingEntry extends AccessError {
  source: string;
  path: string;
  rule: AccessRules;
}

export function findMissingEntries(scan: Scan, access: Access, whole: LibraryOptions): MissingEntry[] {
  const { source, items } = scan;
  const missing: MissingEntry[] = [];
  const add = (file: FolderEntry, rules: Rules, why: string): void => {
    if (access.isExcluded(file.real)) return;
    const rule = innermost(rules);
    const entry = `restrict: ${writeFlowYaml({ [file.path]: rule })}`;
    const advice = source.isNamed
      ? `add '${entry}' to the source '${source.name}'`
      : `run 'cuecard upgrade', to add '${entry}'`;
    const fault = new FileError("needs-restrict", `${why}, so this one is not served; ${advice}`);
    const problem = errorIn(joinPath(source.path, file.path), fault);
    missing.push({ problem, withholds: file.real, source: source.name, path: file.path, rule });
  };
  /** Whether the manifest restricts a file apart from what is at `other`, or else as tightly as `rules` do. */
  const standsAlone = (file: FolderEntry, other: string, rules: Rules, own: Rules = []): boolean => {
    const [has, shared] = [access.manifestRulesAt(file.real), access.manifestRulesAt(other)];
    const isMet = (wide: AccessRules): boolean => [...has, ...own].some((narrow) => isWithin(narrow, wide));
    return has.some((rule) => !shared.includes(rule)) || rules.every(isMet);
  };

  const rulesOver = ({ real }: FolderEntry): Rules => access.rulesAt(real).filter((rule) => rule !== NOBODY);
  for (const [file, owners] of findWouldBePrompts(scan, whole)) {
    if (owners.some((owner) => rulesOver(owner).length === 0)) continue;
    const own = access.headerRuleAt(file.real);
    if (owners.some((owner) => standsAlone(file, owner.real, rulesOver(owner), own))) continue;
    const [owner] = owners as [FolderEntry];
    add(file, rulesOver(owner), `only ${owner.path}, which is restricted, keeps this file from being an open prompt`);
  }

  for (const { candidate, served } of items) {
    const { kind, file, place } = candidate;
    const rule = served.item?.rule;
    if (!rule || !place.plugin || kind === "skill") continue;
    if (standsAlone(file, realPathIn(source.tree, source.real, place.plugin.path), [rule])) continue;
    add(file, [rule], "a plugin is copied whole, and only in its skills can a header restrict a file");
  }
  return missing;
}

/** Each file that is no prompt only because of others: those that attach it, or the SKILL.md beside it. */
function findWouldBePrompts(scan: Scan, whole: LibraryOptions): Map<FolderEntry, FolderEntry[]> {
  const { items } = scan;
  const headerless = new Map<string, FolderEntry>();
  for (const item of items) {
    const { kind, file } = item.candidate;
    const isHeaderless = kind === "prompt" && item.served.item?.hasHeader === false;
    if (isHeaderless && isIncluded(scan, item, whole)) headerless.set(file.real, file);
  }
  const owners = new Map<FolderEntry, FolderEntry[]>();
  for (const { candidate, served, attached, named } of items) {
    for (const file of candidate.own?.loose ?? []) addTo(owners, file, candidate.file);
    if (attached.length === 0 && named.length === 0) continue;
    const linked = served.item && attachesLinks(candidate, served.item) ? named.map(([, file]) => file) : [];
    const siblings = [...attached, ...linked].flatMap(({ real }) => headerless.get(real) ?? []);
    for (const file of siblings) addTo(owners, file, candidate.file);
  }
  return owners;
}

/** The files that name a rule and cannot be read, less the items, which have errors of their own. */
export function findUnreadableRules({ scope, items, plugins }: Scan, access: Access): Problem[] {
  const files = new Map<string, FolderEntry>();
  const addPlaced = (placed: readonly PlacedFile[]): void => {
    for (const [, file] of placed) files.set(file.real, file);
  };
  for (const { candidate, named } of items) {
    if (candidate.own) addPlaced(candidate.own.files);
    addPlaced(named);
  }
  for (const placed of plugins.values()) addPlaced(placed);
  for (const file of items.flatMap(({ used }) => used)) files.set(file.real, file);
  for (const { candidate } of items) files.delete(candidate.file.real);

  const problems: Problem[] = [];
  for (const file of files.values()) {
    if (access.headerRuleAt(file.real)[0] !== NOBODY || access.isExcluded(file.real)) continue;
    const { path } = file;
    try {
      const fault = readRule(file.name, scope.folder.read(file)) as FileError;
      // A skill may show a GitHub workflow, whose `permissions` are a map.
      problems.push(fault.id === "bad-rule" ? leftOut(path, fault) : errorIn(path, fault));
    } catch (error) {
      problems.push(leftOut(path, error));
    }
  }
  return problems;
}

function leftOut(path: string, error: unknown): Problem {
  const problem = errorIn(path, error);
  return { ...problem, id: "skill-file", severity: "warning", message: `this file is left out: ${problem.message}` };
}

/** A `restrict` entry has room for one list of roles and one of permissions, so it gets the innermost of each. */
function innermost(rules: Rules): AccessRules {
  return Object.fromEntries(
    RULE_KEYS.flatMap((key) => {
      const names = rules.findLast((rule) => rule[key])?.[key];
      return names ? [[key, names]] : [];
    }),
  );
}

/** Whether everyone whom `narrow` admits is admitted by `wide` too. */
function isWithin(narrow: AccessRules, wide: AccessRules): boolean {
  return RULE_KEYS.every((key) => !wide[key] || narrow[key]?.every((name) => wide[key]?.includes(name)));
}
