// A `*.test.yaml`. Whatever is not understood is an error, since a check that is passed over looks like one that holds.

import type { LocalCaller } from "../../../framework/access/caller.js";
import { isObject } from "../../../framework/protocol/guards.js";
import type { JsonObject } from "../../../framework/protocol/types.js";
import { messageOf, must } from "../../../framework/support/errors.js";
import { refuseUnknownKeys } from "../../../framework/support/keys.js";
import { FileError } from "../../formats/report.js";
import { isScalar } from "../../formats/support.js";
import { decode, lineFinder } from "../../formats/text.js";
import { lineOfPath, parseYaml, parseYamlNodes } from "../../formats/yaml.js";
import { defaultTitle } from "./title.js";

export interface Case {
  /** Its `name`, or else what it asks for. Its snapshot is kept under this. */
  title: string;
  line: number;
  prompt: string;
  args: JsonObject;
  as?: LocalCaller;
  contains?: string[];
  lacks?: string[];
  matches?: RegExp[];
  equals?: string;
  snapshot?: boolean;
  hidden?: boolean;
  /** The get must fail, with a message that holds this. */
  error?: string;
}

/** Each gives the value as it is to be used, or throws what is wrong with it. */
const READERS: Record<string, (value: unknown) => unknown> = {
  name: text,
  prompt: text,
  args: readArguments,
  as: readCaller,
  contains: texts,
  lacks: texts,
  matches: (value) => texts(value).map(readPattern),
  equals: text,
  snapshot: flag,
  hidden: flag,
  error: readError,
};
const SYNONYMS = {
  arguments: "args",
  vars: "args",
  caller: "as",
  roles: "as",
  description: "name",
  title: "name",
  includes: "contains",
  excludes: "lacks",
  "not-contains": "lacks",
  regex: "matches",
  throws: "error",
  fails: "error",
};
const ABOUT_TEXT = ["contains", "lacks", "matches", "equals", "snapshot"] as const;

/** Throws a `FileError` with the line. */
export function parseCases(bytes: Uint8Array): Case[] {
  const yaml = decode(bytes);
  const list = parseYaml(yaml);
  if (!Array.isArray(list) || list.length === 0) {
    throw new FileError("bad-yaml", "a test file is a list of cases, each of which starts with '- prompt: NAME'");
  }
  const nodes = parseYamlNodes(yaml)?.children ?? [];
  const lineAt = lineFinder(yaml, 1);
  const names = new Set<string>();
  return list.map((written, index) => {
    const within = <Value>(keys: string[], read: () => Value): Value => {
      try {
        return read();
      } catch (error) {
        throw new FileError("bad-yaml", messageOf(error), lineOfPath(yaml, [index, ...keys]));
      }
    };
    within([], () => must(isObject(written), "a case is a map, such as { prompt: review, contains: [text] }"));
    const fields = Object.entries(written).map(([key, value]) => [key, within([key], () => readField(key, value))]);
    const { name, args = {}, ...rest } = Object.fromEntries(fields);
    within([], () => checkWhole(rest));
    within(["name"], () => must(!names.has(name), `another case has the name '${name}'`));
    if (name !== undefined) names.add(name);
    return {
      ...rest,
      args,
      title: name ?? defaultTitle(rest.prompt, args, rest.as),
      line: lineAt(nodes[index]?.start ?? 0),
    };
  });
}

function readField(key: string, value: unknown): unknown {
  refuseUnknownKeys({ [key]: value }, Object.keys(READERS), SYNONYMS, "key");
  try {
    return READERS[key]?.(value);
  } catch (error) {
    throw new Error(`'${key}': ${messageOf(error)}`);
  }
}

function checkWhole(fields: Partial<Case>): void {
  must(fields.prompt !== undefined, "a case needs 'prompt'");
  const ofText = ABOUT_TEXT.find((key) => fields[key]);
  const asserted = [ofText, fields.hidden && "hidden", fields.error !== undefined && "error"].filter(Boolean);
  must(asserted.length < 2, `'${asserted[0]}' and '${asserted[1]}' cannot both hold; make two cases`);
  const advice = `add one of ${ABOUT_TEXT.join(", ")}, hidden or error`;
  must(asserted.length > 0 || fields.hidden === false, `this case asserts nothing; ${advice}`);
}

function text(value: unknown): string {
  must(!isObject(value), "expected text; put quotes around text that holds ': ' or starts with '{'");
  must(isScalar(value) && value !== "", "expected text");
  return String(value);
}

function texts(value: unknown): string[] {
  const list = Array.isArray(value) ? value : [value];
  must(list.length > 0, "an empty list asserts nothing");
  return list.map(text);
}

function flag(value: unknown): boolean {
  must(typeof value === "boolean", "expected true or false");
  return value as boolean;
}

/** `true` asks for any error, and every message holds the empty text. */
function readError(value: unknown): string {
  must(value !== false, "expected text");
  return value === true ? "" : text(value);
}

function readPattern(source: string): RegExp {
  return new RegExp(source, "m");
}

/** Hosts send a number or a flag as text, and the prompt decodes it. */
function readArguments(value: unknown): JsonObject {
  must(isObject(value), "expected a map, from each argument to its value");
  const entries = Object.entries(value as JsonObject);
  return Object.fromEntries(entries.map(([name, given]) => [name, isScalar(given) ? String(given) : given]));
}

function readCaller(value: unknown): LocalCaller {
  must(isObject(value), "expected a map, such as { roles: [engineer] }");
  refuseUnknownKeys(value as JsonObject, ["roles", "permissions", "user", "userId"], {}, "key");
  const { roles, permissions, userId, user = userId } = value as JsonObject;
  const names = (given: unknown = []): string[] =>
    (typeof given === "string" ? given.split(",") : [given].flat()).map((name) => text(name).trim());
  return { userId: user === undefined ? undefined : text(user), roles: names(roles), permissions: names(permissions) };
}
