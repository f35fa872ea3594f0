import { isStringList } from "../protocol/guards.js";
import type { Caller } from "./caller.js";

/** A caller needs one of the roles and one of the permissions. An empty list admits nobody. */
export interface AccessRules {
  roles?: readonly string[];
  permissions?: readonly string[];
}

export interface Rule extends AccessRules {
  /** A rule that must be met as well, such as that of the item's source. */
  readonly outer?: Rule;
  /** Set if the roles that a library's `people` gives count too: which library's, or those that all of them give. */
  readonly library?: number | "all";
  /** Equal for rules that are equal. */
  readonly key: string;
}

/** What a caller holds. */
export type Grants = Pick<Caller, "roles" | "permissions">;

/** `allows` alone knows nothing of `people`. A server's registry has the check that does. */
export type RuleCheck = (rule: Rule | undefined, caller: Caller | undefined) => boolean;

export const RULE_KEYS = ["roles", "permissions"] as const;

export function isRestricted({ roles, permissions }: AccessRules): boolean {
  return roles !== undefined || permissions !== undefined;
}

/** The rule of a definition, within `outer`. It is `undefined` if both are open to all. */
export function ruleOf({ roles, permissions }: AccessRules, outer?: Rule): Rule | undefined {
  if (roles === undefined && permissions === undefined) return outer;
  if ([roles, permissions].some((list) => list !== undefined && !isStringList(list))) {
    throw new TypeError("roles and permissions must be lists of strings");
  }
  const own = { roles: roles?.toSorted(), permissions: permissions?.toSorted() };
  return { ...own, outer, key: JSON.stringify(own) + (outer?.key ?? "") };
}

/** The rule that admits a caller only if each of these does. */
export function allOf(rules: readonly (AccessRules | undefined)[], outer?: Rule): Rule | undefined {
  return rules.reduce<Rule | undefined>((joined, each) => (each ? ruleOf(each, joined) : joined), outer);
}

export function inLibrary(rule: Rule, library: NonNullable<Rule["library"]>): Rule {
  return { ...rule, library, key: `${library}:${rule.key}` };
}

/** What a rule asks, innermost first. */
export function partsOf(rule: Rule | undefined): AccessRules[] {
  return rule ? [{ roles: rule.roles, permissions: rule.permissions }, ...partsOf(rule.outer)] : [];
}

/** The one access check. */
export function allows(rule: Rule | undefined, caller: Grants | undefined): boolean {
  if (rule === undefined) return true;
  return (
    holdsOne(rule.roles, caller?.roles) && holdsOne(rule.permissions, caller?.permissions) && allows(rule.outer, caller)
  );
}

function holdsOne(wanted: readonly string[] | undefined, held: ReadonlySet<string> | undefined): boolean {
  return wanted === undefined || (held !== undefined && wanted.some((name) => held.has(name)));
}
