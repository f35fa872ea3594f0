// A prompt's listing has no place for types, so what a person needs to know of one goes into descriptions.

import { asText } from "../support/text.js";
import type { Field } from "./field.js";

const MOST_CHOICES_NAMED = 12;

/** The only values that it takes, if they can be counted. */
export function choicesOf({ branches }: Field): unknown[] | undefined {
  if (branches.length === 0 || !branches.every((branch) => branch.enum || branch.type === "boolean")) return undefined;
  return branches.flatMap((branch) => branch.enum ?? [true, false]).filter((value) => value !== null);
}

/** Such as "What to look at (one of: bugs, style; default: bugs)". */
export function describeArgument(field: Field): string | undefined {
  const [choices, preset] = [namedChoices(field, ", "), defaultText(field)];
  const facts = [choices && `one of: ${choices}`, preset && `default: ${preset}`].filter(Boolean).join("; ");
  if (!facts) return field.description;
  return field.description ? `${field.description} (${facts})` : facts.charAt(0).toUpperCase() + facts.slice(1);
}

/** Such as "<language> [focus: bugs|style = bugs] [limit = 5]". */
export function usageOf(fields: readonly Field[]): string {
  const slots = fields.map((field) => {
    const [choices, preset] = [namedChoices(field, "|"), defaultText(field)];
    const slot = field.name + (choices ? `: ${choices}` : "") + (preset ? ` = ${preset}` : "");
    return field.required ? `<${slot}>` : `[${slot}]`;
  });
  return slots.join(" ");
}

function namedChoices(field: Field, separator: string): string | undefined {
  const choices = choicesOf(field)?.map(asText);
  if (choices && choices.length > MOST_CHOICES_NAMED) choices.splice(MOST_CHOICES_NAMED, Infinity, "…");
  return choices?.join(separator);
}

function defaultText({ default: preset }: Field): string | undefined {
  return preset === undefined || preset === null ? undefined : asText(preset);
}
