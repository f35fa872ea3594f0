// `x-mcp-header`: arguments that a modern HTTP client repeats in headers, for proxies to route by.

import { isObject } from "../protocol/guards.js";
import { checkMirrored } from "../protocol/header-value.js";
import type { JsonSchema } from "../schema/json-schema.js";

export interface MirroredParam {
  readonly header: string;
  readonly path: readonly string[];
}

const KEYWORD = "x-mcp-header";
const HEADER_TOKEN = /^[!#$%&'*+.^_`|~\w-]+$/;
const MIRRORABLE_TYPES: readonly unknown[] = ["string", "integer", "boolean"];

/** Throws for an annotation that would make clients drop the tool. */
export function mirroredParams(schema: JsonSchema): MirroredParam[] {
  const params = collect(schema, []);
  if (JSON.stringify(schema).split(`"${KEYWORD}":`).length - 1 > params.length) {
    throw new TypeError(`${KEYWORD} can stand only on a property that is reached through "properties" alone`);
  }
  if (new Set(params.map(({ header }) => header)).size < params.length) {
    throw new TypeError(`two properties have the same ${KEYWORD}`);
  }
  return params;
}

function collect(parent: JsonSchema, parentPath: readonly string[]): MirroredParam[] {
  return Object.entries(parent.properties ?? {}).flatMap(([key, schema]) => {
    const path = [...parentPath, key];
    const name = schema[KEYWORD];
    if (name === undefined) return collect(schema, path);
    if (typeof name !== "string" || !HEADER_TOKEN.test(name)) {
      throw new TypeError(`the ${KEYWORD} of '${key}' must be a valid header name`);
    }
    if (!MIRRORABLE_TYPES.includes(schema.type)) {
      throw new TypeError(`'${key}' must be a string, an integer or a boolean to have ${KEYWORD}`);
    }
    return [{ header: `mcp-param-${name.toLowerCase()}`, path }];
  });
}

/** Throws unless each mirrored argument is in its header. */
export function checkMirroredParams(
  params: readonly MirroredParam[],
  args: unknown,
  headerOf: (name: string) => string | undefined,
): void {
  for (const { header, path } of params) {
    const value = path.reduce<unknown>(
      (at, key) => (isObject(at) && Object.hasOwn(at, key) ? at[key] : undefined),
      args,
    );
    checkMirrored(header, headerOf(header), value);
  }
}
