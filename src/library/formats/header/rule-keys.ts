// What may be meant as an access rule, however it is spelt and even where the text around it does not parse.

import leven from "leven";
import type { RULE_KEYS } from "../../../framework/access/rule.js";
import { matchesOf } from "../text.js";

const PREFIX = /^(?:allowed|allow|required|requires|require|access|only|user)/;
/** A word that opens a line or follows a brace or comma, and then what may open a value. */
const KEY = /(?:^[ \t]*(?:- )?|[{,] ?)["']?([a-z][\w-]{2,24})["']?[ \t]*[:=[]/gim;

/** A word that opens a line, or that has after it what may open a value. */
const LOOSE_KEY = /^[\w-]+|(?<![\w-])[\w-]+(?=["']?[ \t]*[:：=[])/gm;
/** A key and its value, unless that is a map or is still in quotes, and then a rule's key and a list or bare names. */
const RUN_ON =
  /^([\w-]+):[ \t]+(?:"[^"\n]*" ?|'[^'\n]*' ?|[^\s"'{#][^\n{#]*?)(roles|permissions):[ \t]*(?:(\[|\n[ \t]*- )|[\w:.-]+(?:, ?[\w:.-]+)*$)/gim;

/** Each rule that stands on another key's line, as when a line end is lost. Without a list, it may be prose. */
export function runOnRulesIn(yaml: string): { key: string; rule: string; isList: boolean }[] {
  return matchesOf(yaml, RUN_ON).map(({ 1: key = "", 2: rule = "", 3: list }) => ({
    key: key.toLowerCase(),
    rule: rule.toLowerCase(),
    isList: !!list,
  }));
}

/** The rule that a key in lower case is, or is close to. */
export function ruleResembling(key: string): (typeof RULE_KEYS)[number] | undefined {
  const word = key.replace(/[^a-z]/g, "").replace(PREFIX, "");
  if (word === "perms" || (word.startsWith("p") && leven(word, "permissions") <= 2)) return "permissions";
  if (!word.startsWith("r") || word.length > 6 || word === "rules") return undefined;
  const hasSwappedLetters = [...word].sort().join("") === "elors";
  return hasSwappedLetters || leven(word, "roles") <= 1 ? "roles" : undefined;
}

/** Headers use these words for other things, such as a persona. With a single value they may mean just that. */
export function isAmbiguous(key: string): boolean {
  return key === "role" || key === "permission";
}

/** Each place in `text` that reads like the key of a rule. The key is the first group. */
export function ruleKeysIn(text: string): RegExpExecArray[] {
  return matchesOf(text, KEY).filter(({ 0: all, 1: spelling = "", index }) => {
    const key = spelling.toLowerCase();
    const end = index + all.length;
    return ruleResembling(key) && (!isAmbiguous(key) || /^[:=]?\s*(?:\[|- )/.test(text.slice(end - 1, end + 20)));
  });
}

/** For text that does not parse, where even a lost colon or line end may have left a rule. It errs towards yes. */
export function mayHoldRule(text: string): boolean {
  return matchesOf(text, LOOSE_KEY).some(({ 0: word }) => ruleResembling(word.toLowerCase()));
}
