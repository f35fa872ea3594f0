// Access rules in headers. Whatever might be a rule, and cannot be read as one, keeps its file from being served.

import type { AccessRules } from "../../../framework/access/rule.js";
import { RULE_KEYS } from "../../../framework/access/rule.js";
import { isObject } from "../../../framework/protocol/guards.js";
import type { Warn } from "../report.js";
import { isScalar } from "../support.js";
import { decode, lineAt } from "../text.js";
import type { Document, Header } from "./header.js";
import { isAmbiguous, mayHoldRule, ruleKeysIn, ruleResembling, runOnRulesIn } from "./rule-keys.js";
import { splitMarkdown } from "./split.js";

export function accessOf(document: Document, warn: Warn): AccessRules {
  const { header } = document;
  const access: AccessRules = {};
  for (const key of header.keys()) {
    if (key !== "roles" && key !== "permissions") {
      flagLookalike(header, key, warn);
      continue;
    }
    const flaw = header.flaws.get(key);
    if (flaw) throw flaw;
    access[key] = namesUnder(header, key);
    if (access[key].length === 0)
      warn("empty-rule", header.lineOf(key), `'${key}' is empty, so nobody can use this prompt`);
  }
  flagNested(document, warn);
  return access;
}

function namesUnder(header: Header, key: string): string[] {
  const value = header.get(key) ?? [];
  const names = typeof value === "string" ? value.split(",") : value;
  if (!Array.isArray(names) || !names.every(isScalar)) {
    throw header.error("bad-rule", key, "must be a list of names, or names with commas between them");
  }
  return names.map((name) => String(name).trim()).filter(Boolean);
}

function flagLookalike(header: Header, key: string, warn: Warn): void {
  const meant = ruleResembling(key);
  if (!meant) return;
  if (!isAmbiguous(key) || Array.isArray(header.get(key))) {
    throw header.error("misspelt-rule", key, `looks like a misspelt access rule; write '${meant}', or rename the key`);
  }
  warn(
    "possible-rule",
    header.lineOf(key),
    `'${key}' restricts nobody; if it is meant as an access rule, write '${meant}'`,
  );
}

/** A rule under another key, at any depth, or in the text that another key holds. */
function flagNested({ header, body }: Document, warn: Warn): void {
  const missing = RULE_KEYS.filter((rule) => !header.has(rule) && header.source.toLowerCase().includes(rule));
  if (missing.length === 0) return;
  for (const { key, rule, isList } of runOnRulesIn(header.source)) {
    if (!header.has(key) || header.has(rule)) continue;
    const complaint = `has '${rule}' on its line, where that restricts nobody; give the rule a line of its own, or put the text in quotes`;
    if (isList) throw header.error("misplaced-rule", key, complaint);
    warn("possible-rule", header.lineOf(key), `'${key}' ${complaint}`);
  }
  const args = header.get("arguments");
  const keyLines = [...header.keys()].map((key) => ({ key, line: header.lineOf(key) }));
  for (const rule of missing) {
    // An argument may have such a name. One that is declared as a list is an error already.
    if (isObject(args) && Object.hasOwn(args, rule) && (body.includes(rule) || Array.isArray(args[rule]))) continue;
    const found = ruleKeysIn(header.source).find((match) => match[1]?.toLowerCase() === rule);
    const line = found && header.firstLine + lineAt(header.source, found.index) - 1;
    const parent = line && keyLines.findLast((above) => above.line <= line)?.key;
    // A TOML file's header holds its prompt too, which has been searched as a body.
    if (!parent || parent === "prompt") continue;
    warn("possible-rule", line, `'${rule}' restricts nobody under '${parent}'; move it to the top level`);
  }
}

export function isRestricted({ roles, permissions }: AccessRules): boolean {
  return roles !== undefined || permissions !== undefined;
}

/** Whether everyone whom `narrow` admits is admitted by `wide` too. */
export function isWithin(narrow: AccessRules, wide: AccessRules): boolean {
  return RULE_KEYS.every((rule) => !wide[rule] || narrow[rule]?.every((name) => wide[rule]?.includes(name)));
}

/** Whether anything in a file reads like a rule, even if the file is not UTF-8. */
export function mentionsRule(bytes: Uint8Array): boolean {
  return mayHoldRule(looseText(bytes));
}

/** For a file that is not served as a prompt itself. It errs towards yes. */
export function holdsAccessRule(name: string, bytes: Uint8Array): boolean {
  if (/\.toml$/i.test(name)) return /^[ \t]*prompt[ \t]*=/im.test(looseText(bytes)) && mentionsRule(bytes);
  if (!/\.(?:md|markdown|liquid)$/i.test(name)) return false;
  try {
    const { yaml = "" } = splitMarkdown(decode(bytes));
    return ruleKeysIn(yaml).length > 0 || runOnRulesIn(yaml).some(({ isList }) => isList);
  } catch {
    return mentionsRule(bytes);
  }
}

/** The ASCII in a file of any encoding. */
function looseText(bytes: Uint8Array): string {
  return Buffer.from(bytes)
    .toString("latin1")
    .replaceAll("\0", "")
    .replace(/[\x80-\xff]+/g, " ");
}
