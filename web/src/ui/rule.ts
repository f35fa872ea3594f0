import type { AccessRules } from "../../../src/framework/access/rule.js";

/** "role sre or admin, and permission deploy". */
export function ruleText(rules: AccessRules[]): string {
  if (rules.some(({ roles, permissions }) => roles?.length === 0 || permissions?.length === 0)) return "nobody";
  const needs = rules.flatMap(({ roles, permissions }) => [
    roles && `role ${roles.join(" or ")}`,
    permissions && `permission ${permissions.join(" or ")}`,
  ]);
  return needs.filter(Boolean).join(", and ");
}
