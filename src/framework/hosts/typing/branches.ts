// A template's text for a host that fills in the values later. It has no effects, so it can be rendered several times.

import type { JsonObject } from "../../protocol/types.js";
import { choicesOf } from "../../schema/describe.js";
import type { Field } from "../../schema/field.js";
import { asText } from "../../support/text.js";
import { markersOf } from "./placeholders.js";

const MOST_RENDERINGS = 64;

/**
 * Tells the model how the text would differ with other values, since a branch on a marker goes only one way. Each
 * argument is varied by itself: through its choices, or else to what it is when left out.
 */
export async function describeBranches(
  fields: readonly Field[],
  render: (args: JsonObject) => Promise<string>,
): Promise<string[]> {
  const cases = fields.flatMap((field) => {
    const values = choicesOf(field) ?? [];
    const isCovered = field.required || values.includes(field.default);
    return (isCovered ? values : [...values, field.default]).map((value) => ({ field, value }));
  });

  const markers = markersOf(fields);
  const text = await render({ ...markers });
  const notes: string[] = [];
  for (const { field, value } of cases.slice(0, MOST_RENDERINGS)) {
    const shown = value === undefined ? "" : asText(value);
    const before = linesOf(text.replaceAll(String(markers[field.name]), () => shown));
    const after = linesOf(await render({ ...markers, [field.name]: value }));
    const changes = [quoted("Ignore:", before, after), quoted("Follow:", after, before)].flat();
    const condition = [shown && JSON.stringify(shown), value === field.default && "empty"].filter(Boolean).join(" or ");
    if (changes.length > 0) notes.push([`If ${field.name} is ${condition}, the text changes.`, ...changes].join("\n"));
  }
  return notes;
}

function linesOf(text: string): Set<string> {
  return new Set(text.split("\n").map((line) => line.trim()));
}

/** The lines that `others` lacks, under a heading. */
function quoted(heading: string, lines: Set<string>, others: Set<string>): string[] {
  const own = [...lines].filter((line) => line && !others.has(line));
  return own.length > 0 ? [heading, ...own.map((line) => `> ${line}`)] : [];
}
