// YAML, for headers, the manifest and test files.
// js-yaml stays at version 4, since on Node 20 version 5 takes four times as long over a short header.

import { CORE_SCHEMA, dump, FAILSAFE_SCHEMA, type LoadOptions, load, Type, types, YAMLException } from "js-yaml";
import { isObject } from "../../framework/protocol/guards.js";
import { messageOf } from "../../framework/support/errors.js";
import { FileError } from "./report.js";
import { lineAt } from "./text.js";

declare module "js-yaml" {
  /** The library exports these for custom schemas, and its typings leave them out. */
  export const types: Record<"null" | "bool" | "int" | "float" | "merge", Type>;
}

/** A scalar or a collection, and the text that spells it. */
export interface YamlNode {
  start: number;
  end: number;
  value: unknown;
  /** In a map, keys and values. */
  children: YamlNode[];
}

/** `1.10`, `007`, `12e45` and long ids are versions and codes. As numbers they would be served as 1.1, 7 and so on. */
const SPELT_NUMBER = new Type("!spelt-number", {
  kind: "scalar",
  resolve: (text) => /^(?:\d+\.\d*0|0\d+|\d{16,}|\d+[eE]\d+|0[xob][\da-fA-F]+)$/.test(text),
});
const SCHEMA = FAILSAFE_SCHEMA.extend({
  implicit: [SPELT_NUMBER, types.null, types.bool, types.int, types.float, types.merge],
});
const MOST_ALIASED = 2 ** 18;
const BLANKS_AND_COMMENTS = /(?:\s|#.*)*/y;

/** The one document in `text`, if there is any. Throws a `FileError` with the line. */
export function parseYaml(text: string): unknown {
  return parse(text, { schema: SCHEMA });
}

/** As `parseYaml`, but by the standard's own types, and with each value's place. */
export function parseYamlNodes(text: string): YamlNode | undefined {
  const top: YamlNode = { start: 0, end: text.length, value: undefined, children: [] };
  const open = [top];
  const listener: LoadOptions["listener"] = (event, { position, result }) => {
    if (event === "open") {
      BLANKS_AND_COMMENTS.lastIndex = position;
      BLANKS_AND_COMMENTS.test(text);
      open.push({ start: BLANKS_AND_COMMENTS.lastIndex, end: position, value: undefined, children: [] });
      return;
    }
    const node = Object.assign(open.pop() as YamlNode, { end: position, value: result });
    // What might have been the first key of a map, and was not, is reported twice.
    const [first] = node.children;
    open.at(-1)?.children.push(first && first.value === result ? first : node);
  };
  parse(text, { schema: CORE_SCHEMA, listener });
  return top.children[0];
}

/** The line of the key or item that `path` leads to in valid YAML, or else of the last one on the way that is there. */
export function lineOfPath(text: string, path: readonly PropertyKey[]): number {
  const isKey = ({ value, end }: YamlNode, step: PropertyKey): boolean =>
    String(value) === String(step) && /^[ \t]*:/.test(text.slice(end, end + 80));
  let node = parseYamlNodes(text);
  let offset = 0;
  for (const step of path) {
    const children = node?.children ?? [];
    const isList = Array.isArray(node?.value);
    const position = isList ? Number(step) : children.findIndex((child) => isKey(child, step));
    const found = children[position];
    if (!found) break;
    offset = found.start;
    node = isList ? found : children[position + 1];
  }
  return lineAt(text, offset);
}

/** Keys whose value is `undefined` are left out. Each value takes one line, unless `isUnfolded`. */
export function writeYaml(value: unknown, { isUnfolded = false } = {}): string {
  return dump(value, { lineWidth: -1, flowLevel: isUnfolded ? -1 : 1 });
}

/** All on one line, as in `{ roles: [a, b] }`. */
export function writeFlowYaml(value: unknown): string {
  if (!isObject(value)) return dump(value, { lineWidth: -1, flowLevel: 0, quotingType: '"' }).trimEnd();
  const entries = Object.entries(value).map(([key, member]) => `${writeFlowKey(key)}: ${writeFlowYaml(member)}`);
  return `{ ${entries.join(", ")} }`;
}

/** Written as an item of a list, it is quoted wherever a comma or a bracket would end it. */
export function writeFlowKey(key: string): string {
  return writeFlowYaml([key]).slice(1, -1);
}

function parse(text: string, { schema, listener }: LoadOptions): unknown {
  // The library only warns of a quote or bracket that runs on into the next key, which would swallow that key.
  const onWarning = (warning: YAMLException): void => {
    const { position, column } = warning.mark;
    if (/^[ \t]*[^\]}\s]$/.test(text.slice(position - column, position + 1))) throw warning;
  };
  let value: unknown;
  try {
    value = load(text, { schema, listener, onWarning });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw new FileError("bad-yaml", messageOf(error));
    const offset = Math.min(error.mark?.position ?? 0, text.trimEnd().length);
    const advice = /alias/.test(error.reason) ? "; if a value starts with '*', put it in quotes" : "";
    throw new FileError("bad-yaml", error.reason + advice, lineAt(text, offset));
  }
  if (text.includes("*") && !fits(value, text.length + MOST_ALIASED)) {
    throw new FileError("bad-yaml", "its aliases repeat more than 256 KiB");
  }
  return value ?? undefined;
}

/** Aliases of aliases multiply, and one may even hold itself. */
function fits(value: unknown, size: number): boolean {
  const pending = [value];
  for (let left = size; pending.length > 0; ) {
    const next = pending.pop();
    const members = typeof next === "object" && next !== null ? Object.entries(next).flat() : [];
    left -= typeof next === "string" ? next.length : members.length;
    if (left < 0) return false;
    for (const member of members) pending.push(member);
  }
  return true;
}
