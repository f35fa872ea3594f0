// The one check for an access rule that is not where, or not as, it must be written.

import leven from "leven";
import { RULE_KEYS } from "../../../framework/access/rule.js";
import { areAnagrams } from "../support.js";
import { allMatches } from "../text.js";

/** A word that opens a line or stands before a value, and then the opening of a list, if there is one. */
const KEY = /(^[\w-]+|(?<![\w-])[\w-]+(?=["']?[ \t]*[:：=[]))(?:["']?[ \t]*[:=]\s*(\[|- ))?/gm;
/** A text's first word, if it is a key with a list or with a value on its line. */
const OPENING_KEY = /^\P{L}*([\w-]+)["']?[ \t]*[:=](?:\s*(\[)|\s*(- )|[ \t]*\S)/u;

/**
 * The rule that a key is, or is one slip away from: `rolse` gives `roles`. Headers use `rules`, and `role` with a
 * single value, for other things.
 */
export function ruleMeantBy(key: string, holdsList: boolean): string | undefined {
  if (key === "rules" || (!holdsList && (key === "role" || key === "permission"))) return undefined;
  return RULE_KEYS.find((rule) => {
    if (Math.abs(rule.length - key.length) > 1) return false;
    const distance = leven(key, rule);
    return distance <= 1 || (distance === 2 && areAnagrams(key, rule));
  });
}

/** For a header, whether or not it parses. */
export function namesRule(text: string): boolean {
  return allMatches(text, KEY).some(({ 1: key = "", 2: list }) => ruleMeantBy(key.toLowerCase(), list !== undefined));
}

/** Whether a body begins as `roles: [sre]` does. With a capital and no bracket it is prose: "Roles: a critic". */
export function opensWithRule(body: string): boolean {
  const [, key, bracket, dash] = OPENING_KEY.exec(body) ?? [];
  if (key === undefined || (!bracket && key !== key.toLowerCase())) return false;
  return ruleMeantBy(key.toLowerCase(), (bracket ?? dash) !== undefined) !== undefined;
}
