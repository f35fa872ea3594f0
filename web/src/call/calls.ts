// What the form's values mean for each kind of item.
import { parseTemplate as expander } from "url-template";
import type { CompleteResult } from "../../../src/framework/protocol/types.js";
import { parseTemplate } from "../../../src/framework/protocol/uri-template/parse.js";
import { decoderFor } from "../../../src/framework/schema/decode.js";
import { type JsonSchema, objectOf } from "../../../src/framework/schema/json-schema.js";
import { asText } from "../../../src/framework/support/text.js";
import { type Field, fieldsOf, jsonArguments, textArguments, type Values } from "../form/fields.js";
import type { Completer } from "../form/suggestions.js";
import { type Call, request } from "../mcp/client.js";
import { parameterHeaders } from "../mcp/headers.js";
import type { Item } from "./item.js";

const LIST: JsonSchema = { type: "array", items: { type: "string" } };

/** A tool lists its schema. A prompt or a template lists only names, so the types come from `declared`. */
export function itemFields({ listing }: Item, declared: JsonSchema | undefined): Field[] {
  if (listing.inputSchema) return fieldsOf(declared ?? listing.inputSchema);
  const {
    properties: typed = {},
    required: needed = [],
    anyOf,
    oneOf,
    allOf,
    $ref,
    ...root
  } = objectOf(declared ?? {}) ?? {};
  const listed = listing.arguments ?? variablesOf(listing.uriTemplate ?? "");
  // A listing's description repeats an enum's choices, for hosts that show nothing else.
  const properties = listed.map(({ name, required, ...rest }) => [
    name,
    { ...rest, ...(typed[name] ?? untyped(name)) },
  ]);
  const required = listed.filter((each) => each.required || needed.includes(each.name)).map(({ name }) => name);
  return fieldsOf({ ...root, type: "object", properties: Object.fromEntries(properties), required });

  function untyped(name: string): JsonSchema {
    return explodedIn(listing.uriTemplate ?? "").includes(name) ? LIST : { type: "string" };
  }
}

function variablesOf(uriTemplate: string): { name: string; required: boolean }[] {
  return parseTemplate(uriTemplate).flatMap(({ variables, optional }) =>
    variables.map(({ name }) => ({ name, required: !optional })),
  );
}

function explodedIn(uriTemplate: string): string[] {
  const variables = parseTemplate(uriTemplate).flatMap((step) => step.variables);
  return variables.filter(({ explode }) => explode).map(({ name }) => name);
}

export function callFor(endpoint: string, { kind, key, listing }: Item, fields: Field[], values: Values): Call {
  if (kind === "tools") {
    const args = jsonArguments(fields, values);
    const headers = parameterHeaders(listing.inputSchema, args);
    return { endpoint, method: "tools/call", params: { name: key, arguments: args }, headers };
  }
  const args = textArguments(fields, values);
  if (kind === "prompts") return { endpoint, method: "prompts/get", params: { name: key, arguments: args } };
  return { endpoint, method: "resources/read", params: { uri: kind === "resources" ? key : expand(key, args) } };
}

/** A variable with `*` is a list, whose values each get a segment or a pair of their own. */
function expand(uriTemplate: string, args: Record<string, string>): string {
  const exploded = explodedIn(uriTemplate);
  const entries = Object.entries(args).map(([name, text]) => {
    const list = exploded.includes(name) && decoderFor(LIST, LIST).decode(text);
    return [name, Array.isArray(list) ? list.map(asText) : text];
  });
  return expander(uriTemplate).expand(Object.fromEntries(entries));
}

export function completerFor(
  endpoint: string,
  { kind, key }: Item,
  name: string,
  given: Record<string, string>,
): Completer {
  const { [name]: _, ...others } = given;
  const ref = kind === "prompts" ? { type: "ref/prompt", name: key } : { type: "ref/resource", uri: key };
  return async (value, signal) => {
    const params = { ref, argument: { name, value }, context: { arguments: others } };
    return (await request<CompleteResult>({ endpoint, method: "completion/complete", params }, { signal })).completion;
  };
}
