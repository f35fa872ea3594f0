// The parts that the manifest's shape is made of. Each complaint has the keys that lead to its value.

import { isObject } from "../../../framework/protocol/guards.js";
import { messageOf, must } from "../../../framework/support/errors.js";
import { refuseUnknownKeys } from "../../../framework/support/keys.js";
import { didYouMean } from "../../../framework/support/text.js";

/** Gives the value as it is to be used, or throws what is wrong with it. */
export type Check = (value: unknown, keys: string[]) => unknown;

export class Complaint extends Error {
  constructor(
    readonly keys: string[],
    message: string,
  ) {
    super(message);
  }
}

const SYNONYMS = { url: "git", branch: "ref", tag: "ref" };

export function text(value: unknown): string {
  must(typeof value !== "number", "must be text; put it in quotes");
  must(typeof value === "string" && value.trim() !== "", "must be text");
  return value as string;
}

export function flag(value: unknown): boolean {
  must(typeof value === "boolean", "must be true or false");
  return value as boolean;
}

/** As in a header: a list, or names with commas between them. */
export function names(value: unknown): string[] {
  const list = typeof value === "string" ? value.split(",") : value;
  const isName = (name: unknown): boolean => typeof name === "number" || (typeof name === "string" && /\S/.test(name));
  must(Array.isArray(list) && list.every(isName), "must be a list of names");
  return (list as unknown[]).map((name) => String(name).trim());
}

export function namesAmong(known: readonly string[], noun: string): Check {
  return (value) =>
    names(value).map((name) => {
      must(known.includes(name), `has '${name}', which is no ${noun}.${didYouMean(name, known)}`);
      return name;
    });
}

export function fields<Value>(checks: Record<string, Check>, checkWhole?: (value: Value) => void): Check {
  return (value, keys) => {
    if (!isObject(value)) {
      throw new Complaint(keys, `${label(keys)} must be a map with keys such as '${Object.keys(checks)[0]}'`);
    }
    const entries = Object.entries(value).map(([key, member]) => {
      try {
        refuseUnknownKeys({ [key]: member }, Object.keys(checks), SYNONYMS, "key");
      } catch (error) {
        throw new Complaint([...keys, key], messageOf(error));
      }
      return [key, at([...keys, key], () => checks[key]?.(member, [...keys, key]))];
    });
    const checked = Object.fromEntries(entries);
    at(keys, () => checkWhole?.(checked));
    return checked;
  };
}

/** `advice` is for a key that `pattern` refuses. */
export function mapOf(check: Check, pattern: RegExp, advice: string): Check {
  return (value, keys) => {
    must(isObject(value), "must be a map, from each name to its settings");
    const entries = Object.entries(value as object).map(([key, member]) =>
      at([...keys, key], () => {
        must(pattern.test(key), `cannot have that name; ${advice}`);
        return [key, check(member, [...keys, key])];
      }),
    );
    return Object.fromEntries(entries);
  };
}

function at<Value>(keys: string[], check: () => Value): Value {
  try {
    return check();
  } catch (error) {
    if (error instanceof Complaint) throw error;
    const complaint = messageOf(error);
    throw new Complaint(keys, `${label(keys)}${/^(?:an?|in) /.test(complaint) ? ":" : ""} ${complaint}`);
  }
}

function label(keys: string[]): string {
  return keys.length > 0 ? `'${keys.join(".")}'` : "the manifest";
}
