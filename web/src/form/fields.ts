import { UNDECODABLE } from "../../../src/framework/schema/decode.js";
import { Field as Argument } from "../../../src/framework/schema/field.js";
import { alternatives, itemsOf, type JsonSchema, objectOf } from "../../../src/framework/schema/json-schema.js";
import { asText } from "../../../src/framework/support/text.js";

interface Choice {
  member: unknown;
  value: string;
  label: string;
}

export interface Field {
  name: string;
  label: string;
  description?: string;
  required: boolean;
  /** The JSON types that it takes. Empty if it takes any. */
  types: string[];
  control: "text" | "number" | "switch" | "select" | "checkboxes";
  choices: Choice[];
  /** The default, as it would be typed. */
  preset?: string;
  argument: Argument;
}

/** What the form holds, by field name. An empty text counts as absent. */
export type Values = ReadonlyMap<string, string>;

export function fieldsOf(schema: JsonSchema | undefined): Field[] {
  const root = (schema && objectOf(schema)) ?? {};
  return Object.keys(root.properties ?? {}).map((name) => {
    const argument = new Argument(name, root, undefined);
    const { title, description, required, branches, isList } = argument;
    const types = typesOf(branches);
    const choices = choicesOf(isList ? alternatives(itemsOf(branches[0] ?? {}), root) : branches, title);
    const control = choices.length > 0 ? (isList ? "checkboxes" : "select") : controlFor(types);
    const preset = argument.default === undefined ? undefined : asText(argument.default);
    return { name, label: title ?? name, description, required, types, control, choices, preset, argument };
  });
}

function typesOf(branches: readonly JsonSchema[]): string[] {
  if (branches.some((branch) => !branch.type && !branch.enum)) return [];
  const types = branches.flatMap((branch) => branch.type ?? branch.enum?.map(jsonTypeOf) ?? []);
  return [...new Set(types)].filter((type) => type !== "null");
}

function jsonTypeOf(value: unknown): string {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : typeof value;
}

function controlFor(types: string[]): Field["control"] {
  if (types.join() === "boolean") return "switch";
  return types.length > 0 && types.every((type) => type === "number" || type === "integer") ? "number" : "text";
}

/** A branch inherits its field's title, which is no label for one choice. */
function choicesOf(branches: readonly JsonSchema[], fieldTitle: string | undefined): Choice[] {
  if (!branches.every((branch) => branch.enum)) return [];
  return branches.flatMap(({ enum: members = [], enumNames, title }) => {
    const labels = (enumNames ?? (members.length === 1 && title !== fieldTitle ? [title] : [])) as string[];
    return members
      .map((member, index) => ({ member, value: asText(member), label: labels[index] ?? asText(member) }))
      .filter(({ member }) => member !== null);
  });
}

/** The filled fields as text, which is how a prompt takes them. */
export function textArguments(fields: Field[], values: Values): Record<string, string> {
  return Object.fromEntries(filled(fields, values).map(([field, text]) => [field.name, text]));
}

/** The filled fields as JSON values. Text that does not decode is sent as it is, for the server to name the fault. */
export function jsonArguments(fields: Field[], values: Values): Record<string, unknown> {
  const entries = filled(fields, values).map(([field, text]) => {
    const value = jsonValue(field, text);
    return [field.name, value === UNDECODABLE ? text : value];
  });
  return Object.fromEntries(entries);
}

/** What is wrong with each field whose text is not of its type, for where the server cannot be asked. */
export function typeErrors(fields: Field[], values: Values): Map<string, string> {
  const wrong = filled(fields, values).filter(([field, text]) => field.argument.decode(text) === UNDECODABLE);
  return new Map(wrong.map(([{ name, argument }]) => [name, `Must be ${argument.expected}`]));
}

/** The required fields that are empty. */
export function unfilled(fields: Field[], values: Values): Field[] {
  return fields.filter((field) => field.required && !textOf(field, values));
}

function filled(fields: Field[], values: Values): [Field, string][] {
  return fields.map((field): [Field, string] => [field, textOf(field, values)]).filter(([, text]) => text);
}

/** A required switch that nobody has touched shows as off, so it is. */
function textOf({ name, required, control }: Field, values: Values): string {
  return values.get(name) || (required && control === "switch" ? "false" : "");
}

/** Where a string is one of several types allowed, JSON that spells one of them is read as JSON. */
function jsonValue({ types, control, argument }: Field, text: string): unknown {
  if (control !== "text" || types.join() === "string") return argument.decode(text);
  try {
    const value: unknown = JSON.parse(text);
    const type = jsonTypeOf(value);
    if (types.length === 0 || types.includes(type) || (Number.isInteger(value) && types.includes("integer")))
      return value;
  } catch {
    // It is plain text, or a list with commas.
  }
  return argument.decode(text);
}
