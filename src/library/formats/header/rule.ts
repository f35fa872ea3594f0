// The access rule in a file's header.

import { type AccessRules, RULE_KEYS } from "../../../framework/access/rule.js";
import { isObject } from "../../../framework/protocol/guards.js";
import { FileError, type Warn } from "../report.js";
import { isScalar, memoizedByBytes } from "../support.js";
import { decode } from "../text.js";
import { refuseConflict } from "../text-advice.js";
import type { Document, Header } from "./header.js";
import { namesRule, opensWithRule, ruleMeantBy } from "./rule-keys.js";
import { splitMarkdown } from "./split.js";
import { BODY_KEY, readToml, TOML_PATH } from "./toml.js";
import { readMarkdown } from "./yaml.js";

/** Other tools restrict with these. */
const FOREIGN_KEYS = ["users", "groups", "access", "visibility"];
const MARKDOWN = /\.(?:md|markdown|mdc|liquid)$/i;
const YAML = /\.ya?ml$/i;

const knownRule = memoizedByBytes(findRule);

/** The rule of any file, if it has one. It is an error if the file names a rule, and that cannot be read. */
export function readRule(name: string, bytes: Buffer): AccessRules | FileError | undefined {
  return mayHaveHeader(name, bytes) ? knownRule(bytes, name) : undefined;
}

/** Throws for a rule that is misspelt, misplaced or no list. */
export function ruleIn({ header, body, bodyLine }: Document, warn?: Warn): AccessRules | undefined {
  if (opensWithRule(body)) {
    const message = "this access rule is outside the header; move it between the two --- lines that open the file";
    throw new FileError("misplaced-rule", message, bodyLine);
  }
  let rule: AccessRules | undefined;
  for (const key of header.keys()) {
    const value = header.get(key);
    const meant = ruleMeantBy(key, Array.isArray(value));
    if (meant === key) rule = { ...rule, [key]: namesUnder(header, key, warn) };
    else if (meant) throw header.error("misspelt-rule", key, `looks like a misspelt access rule; write '${meant}'`);
    else if (FOREIGN_KEYS.includes(key) || (key !== "arguments" && holdsRule(value))) {
      const message = `'${key}' restricts nobody; to restrict this file, add 'roles: [ROLE]' at the header's top level`;
      warn?.("possible-rule", header.lineOf(key), message);
    }
  }
  return rule;
}

/** `admin.md` keeps its rule when it is renamed to `admin.txt`. In YAML, dashes open a document. */
function mayHaveHeader(name: string, bytes: Buffer): boolean {
  if (MARKDOWN.test(name) || TOML_PATH.test(name)) return true;
  return !YAML.test(name) && /^\s*---/.test(bytes.toString("utf8", 0, 16));
}

function findRule(bytes: Buffer, name: string): AccessRules | FileError | undefined {
  const isToml = TOML_PATH.test(name);
  let isNamed = false;
  try {
    const text = decode(bytes);
    if (isToml) {
      const document = BODY_KEY.test(text) ? readToml(text) : undefined;
      return document && ruleIn(document);
    }
    // Most headers name no rule, and need not be parsed.
    const { yaml, body } = splitMarkdown(text);
    refuseConflict(yaml ?? body);
    if (!namesRule(yaml ?? "") && !opensWithRule(body)) return undefined;
    isNamed = true;
    return ruleIn(readMarkdown(text));
  } catch (error) {
    return isNamed || namesRule(asciiIn(bytes)) ? (error as FileError) : undefined;
  }
}

function namesUnder(header: Header, key: string, warn: Warn | undefined): string[] {
  const flaw = header.flaws.get(key);
  if (flaw) throw flaw;
  const value = header.get(key) ?? [];
  const written = typeof value === "string" ? value.split(",") : value;
  if (!Array.isArray(written) || !written.every(isScalar)) {
    throw header.error("bad-rule", key, `must be a list of names, as in '${key}: [NAME]'`);
  }
  const names = written.map((name) => String(name).trim()).filter(Boolean);
  if (names.length === 0) warn?.("empty-rule", header.lineOf(key), `'${key}' is empty, so nobody gets this file`);
  return names;
}

function holdsRule(value: unknown): boolean {
  return isObject(value) && RULE_KEYS.some((key) => Object.hasOwn(value, key));
}

/** For a file that may be in any encoding. */
function asciiIn(bytes: Buffer): string {
  return bytes
    .toString("latin1")
    .replaceAll("\0", "")
    .replace(/[\x80-\xff]+/g, " ");
}
