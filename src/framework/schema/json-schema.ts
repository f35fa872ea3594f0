import { isObject } from "../protocol/guards.js";

/** The keywords that Cuecard reads. Any others are passed on as they are. */
export interface JsonSchema {
  type?: string | readonly string[];
  title?: string;
  description?: string;
  default?: unknown;
  enum?: readonly unknown[];
  const?: unknown;
  properties?: Record<string, JsonSchema>;
  required?: readonly string[];
  items?: JsonSchema | boolean;
  prefixItems?: readonly JsonSchema[];
  anyOf?: readonly JsonSchema[];
  oneOf?: readonly JsonSchema[];
  allOf?: readonly JsonSchema[];
  $ref?: string;
  [keyword: string]: unknown;
}

/** Deep enough for any real union, and an end to one that refers to itself. */
const DEEPEST_UNION = 8;

/** The schema with a local `$ref`, and an `allOf`, folded into it. */
export function resolve(schema: JsonSchema, root: JsonSchema, depth = 0): JsonSchema {
  const { $ref, allOf = [], ...own } = schema;
  const target = $ref && lookUp($ref, root);
  const parts = isObject(target) ? [target, ...allOf] : allOf;
  if (depth > DEEPEST_UNION) return own;
  return [...parts.map((part) => resolve(part, root, depth + 1)), own].reduce(merge);
}

function merge(first: JsonSchema, second: JsonSchema): JsonSchema {
  const merged = { ...first, ...second };
  if (first.properties && second.properties) {
    merged.properties = { ...first.properties, ...second.properties };
    merged.required = [...(first.required ?? []), ...(second.required ?? [])];
  }
  return merged;
}

/** The names in a JSON Pointer that is written as a URI fragment. */
export function stepsOf(pointer: string): string[] {
  const steps = pointer.split("/").slice(1);
  return steps.map((step) => decodeURIComponent(step).replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** What a `$ref` such as `#/$defs/port` points at, if anything. */
export function lookUp(reference: string, root: JsonSchema): unknown {
  if (reference !== "#" && !reference.startsWith("#/")) return undefined;
  return stepsOf(reference).reduce<unknown>((target, step) => (target as JsonSchema | undefined)?.[step], root);
}

const HOLD_SCHEMAS = `items prefixItems additionalItems unevaluatedItems contains additionalProperties
  unevaluatedProperties propertyNames anyOf oneOf allOf not if then else`.split(/\s+/);
const HOLD_NAMED_SCHEMAS = "properties patternProperties dependentSchemas dependencies $defs definitions".split(" ");

/** The schemas directly inside this one, each with its name if it has one. */
export function subschemasOf(schema: JsonSchema): [name: string | undefined, schema: JsonSchema][] {
  const found: [string | undefined, unknown][] = [];
  for (const [keyword, value] of Object.entries(schema)) {
    if (HOLD_NAMED_SCHEMAS.includes(keyword)) found.push(...Object.entries(value ?? {}));
    else if (HOLD_SCHEMAS.includes(keyword)) for (const each of [value].flat()) found.push([undefined, each]);
  }
  return found.filter((entry): entry is [string | undefined, JsonSchema] => isObject(entry[1]));
}

/** The branches of a union, flattened, each with one `type` at most and any `const` as an `enum`. */
export function alternatives(schema: JsonSchema, root: JsonSchema, depth = 0): JsonSchema[] {
  const { anyOf, oneOf, ...own } = resolve(schema, root);
  const branches = anyOf ?? oneOf;
  if (branches) {
    if (depth > DEEPEST_UNION) return [];
    return branches.flatMap((branch) => alternatives({ ...own, ...resolve(branch, root) }, root, depth + 1));
  }
  if ("const" in own) return [{ ...own, enum: [own.const] }];
  return Array.isArray(own.type) && !own.enum ? own.type.map((type) => ({ ...own, type })) : [own];
}

export function itemsOf(array: JsonSchema): JsonSchema {
  return isObject(array.items) ? array.items : {};
}

/** A root as one object schema, if it describes objects. A union has the properties of all its branches. */
export function objectOf(root: JsonSchema): JsonSchema | undefined {
  const branches = alternatives(root, root);
  if (!branches.every(({ type, properties }) => type === "object" || (!type && properties))) return undefined;
  const names = new Set(branches.flatMap(({ properties = {} }) => Object.keys(properties)));
  const schemaOf = (name: string): JsonSchema => {
    const options = new Set(branches.map(({ properties }) => properties?.[name]).filter((each) => each !== undefined));
    return options.size === 1 ? ([...options][0] as JsonSchema) : { anyOf: [...options] };
  };
  const required = [...names].filter((name) => branches.every((branch) => branch.required?.includes(name)));
  return { ...root, required, properties: Object.fromEntries([...names].map((name) => [name, schemaOf(name)])) };
}
