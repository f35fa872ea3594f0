// An elicitation form holds only flat, plain fields. Anything richer becomes a text field, decoded like an argument.

import type { Field } from "./field.js";
import { itemsOf, type JsonSchema } from "./json-schema.js";

const FORMATS = ["email", "uri", "date", "date-time"];

/** Before this revision a form has no multi-select, and only a boolean has a default. */
const RICH_FORMS_SINCE = "2025-11-25";

/** The form for these fields, with only what the client's revision has. */
export function formOf(fields: readonly Field[], version = RICH_FORMS_SINCE): JsonSchema {
  const controlFor = version >= RICH_FORMS_SINCE ? controlOf : basicControlOf;
  const properties = fields.map((field) => [
    field.name,
    { title: field.title, description: field.description, ...controlFor(field) },
  ]);
  const required = fields.filter((field) => field.required).map(({ name }) => name);
  return { type: "object", properties: Object.fromEntries(properties), required };
}

function controlOf(field: Field): JsonSchema {
  const { branches } = field;
  const preset = field.default ?? undefined;
  const presetText = typeof preset === "string" ? preset : JSON.stringify(preset);
  if (branches.every((branch) => branch.enum)) {
    return { type: "string", enum: branches.flatMap((branch) => branch.enum ?? []).map(String), default: presetText };
  }

  const only = branches.length === 1 ? (branches[0] as JsonSchema) : {};
  const { type, minimum, maximum, minLength, maxLength, minItems, maxItems, format } = only;
  const choices = type === "array" && itemsOf(only).enum;
  if (choices) {
    const items = { type: "string", enum: choices.map(String) };
    return { type, items, minItems, maxItems, default: (preset as unknown[] | undefined)?.map(String) };
  }
  if (type === "boolean") return { type, default: preset };
  if (type === "number" || type === "integer") return { type, minimum, maximum, default: preset };
  if (type === "string")
    return { type, minLength, maxLength, format: FORMATS.find((known) => known === format), default: presetText };
  return { ...textControlOf(field), default: presetText };
}

function basicControlOf(field: Field): JsonSchema {
  const control = controlOf(field);
  if (control.type === "boolean") return control;
  const { default: _, ...basic } = control.type === "array" ? textControlOf(field) : control;
  return basic;
}

function textControlOf({ description, expected }: Field): JsonSchema {
  return { type: "string", description: [description, `Enter ${expected}.`].filter(Boolean).join(" ") };
}
