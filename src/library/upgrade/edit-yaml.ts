// Adds keys to YAML as a person would, so that its comments and its layout stay.

import { parseYamlNodes, writeFlowYaml, type YamlNode } from "../formats/yaml.js";

/** `keys` lead to a map that lacks `key`. Throws if that map is not written out there, as an alias is not. */
export function withKey(text: string, keys: readonly string[], key: string, value: unknown): string {
  let map = parseYamlNodes(text);
  for (const step of keys) map = map && valueUnder(map, step);
  const first = map?.children[0];
  if (!map || !first) {
    throw new Error(`'${keys.join(".")}' cannot be changed; add '${key}: ${writeFlowYaml(value)}' to it`);
  }

  const entry = writeFlowYaml({ [key]: value }).slice(2, -2);
  const last = map.children.at(-1) as YamlNode;
  const end = findEnd(text, last);
  if (/\{\s*$/.test(text.slice(map.start, first.start))) return `${text.slice(0, end)}, ${entry}${text.slice(end)}`;
  const indent = " ".repeat(first.start - text.lastIndexOf("\n", first.start - 1) - 1);
  const lineEnd = text.includes("\n", end) ? text.indexOf("\n", end) : text.length;
  return `${text.slice(0, lineEnd)}\n${indent}${entry}${text.slice(lineEnd)}`;
}

function valueUnder({ children }: YamlNode, key: string): YamlNode | undefined {
  const position = children.findIndex((child, index) => index % 2 === 0 && String(child.value) === key);
  return position === -1 ? undefined : children[position + 1];
}

/** The parser reads on to the next key, past any blank lines and comments. */
function findEnd(text: string, node: YamlNode): number {
  const last = node.children.at(-1);
  const isFlow = /^(?:&\S+\s+)?[[{]/.test(text.slice(node.start));
  if (last && !isFlow) return findEnd(text, last);
  return node.start + text.slice(node.start, node.end).trimEnd().length;
}
