import { encodeHeader } from "../../../src/framework/protocol/header-value.js";
import type { JsonSchema } from "../../../src/framework/schema/json-schema.js";

/** The headers that mirror the arguments which a tool's schema marks with `x-mcp-header`. */
export function parameterHeaders(schema: JsonSchema | undefined, value: unknown): [string, string][] {
  if (!schema || value === undefined || value === null) return [];
  const name = schema["x-mcp-header"];
  if (name) return [[`Mcp-Param-${name}`, encodeHeader(String(value))]];
  return Object.entries(value).flatMap(([key, inner]) => parameterHeaders(schema.properties?.[key], inner));
}
