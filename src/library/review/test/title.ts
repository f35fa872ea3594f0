import type { LocalCaller } from "../../../framework/access/caller.js";
import type { JsonObject } from "../../../framework/protocol/types.js";
import { digestOf } from "../../formats/digest.js";
import { abridge } from "../../formats/text.js";

const LONGEST_VALUE = 32;

/** What a case asks for, as `cuecard get` would. It does not depend on the order of cases, arguments or roles. */
export function defaultTitle(prompt: string, args: JsonObject, caller: LocalCaller | undefined): string {
  const words = Object.keys(args)
    .sort()
    .map((name) => `${name}=${asWord(args[name])}`);
  return [prompt, ...words, ...(caller ? callerFlags(caller) : [])].join(" ");
}

function callerFlags({ userId, roles = [], permissions = [] }: LocalCaller): string[] {
  const lists = Object.entries({ roles, permissions }).filter(([, names]) => names.length > 0);
  const flags = lists.map(([flag, names]) => `--${flag} ${names.toSorted().join(",")}`);
  return userId === undefined && flags.length > 0 ? flags : [`--user ${userId ?? "local"}`, ...flags];
}

/** A long value is cut, and told from others by its digest. */
function asWord(value: unknown): string {
  const word = typeof value === "string" && /^[\p{L}\p{N}_./-]+$/u.test(value) ? value : JSON.stringify(value);
  if (word.length <= LONGEST_VALUE) return word;
  return abridge(word, LONGEST_VALUE) + digestOf(Buffer.from(word)).slice(-8);
}
