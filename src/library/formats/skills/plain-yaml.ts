import { isObject } from "../../../framework/protocol/guards.js";
import type { JsonObject } from "../../../framework/protocol/types.js";
import { parseYamlNodes, type YamlNode } from "../yaml.js";

/**
 * A header as a host will read it. Nothing, if it is not strict YAML, or uses what the official client's small parser
 * refuses: anchors, tags, an indentation digit, and quotes or brackets that span lines.
 */
export function fieldsForHosts(source: string): JsonObject | undefined {
  try {
    const top = parseYamlNodes(source);
    return top && isObject(top.value) && isPlain(top, source) ? top.value : undefined;
  } catch {
    return undefined;
  }
}

function isPlain({ start, end, children }: YamlNode, source: string): boolean {
  const written = source.slice(start, end).trimEnd();
  const isInline = children.length > 0 ? /^[[{]/.test(written) : /^["']/.test(written);
  if (/^(?:[&*!]|[|>][+-]?\d)/.test(written) || (isInline && written.includes("\n"))) return false;
  return children.every((child) => isPlain(child, source));
}
