// opencode asks for a prompt with `$1`, `$2`, … as its values, and fills in what was typed afterwards, by itself. So the
// prompt is written with a marker for each argument, and the markers become placeholders when the text is final.

import type { JsonObject } from "../../protocol/types.js";
import type { Field } from "../../schema/field.js";

import { memoized } from "../../support/memoized.js";

/** Letters and digits, which come through a change of case and any escaping. */
const markerNumbered = (position: number): string => `zqarg${position}qz`;
const MARKER = /zqarg(\d+)qz/gi;

/** For all that was typed. Unlike `$1`, its placeholder keeps quotes and line ends. */
export const LINE_MARKER = markerNumbered(0);

const TEMPLATE_SYNTAX = /\$(?=\d|ARGUMENTS)|!(?=`)/g;
/** A digit after a placeholder would become part of it. */
const NEEDS_JOINER = new RegExp(`${TEMPLATE_SYNTAX.source}|(?:zqarg\\d+qz|ZQARG\\d+QZ)(?=\\d)`, "g");
const WORD_JOINER = "\u2060";

/** By argument. */
export const markersOf = memoized((fields: readonly Field[]): Readonly<Record<string, string>> => {
  const markerAt = (index: number): string => (fields.length === 1 ? LINE_MARKER : markerNumbered(index + 1));
  return Object.fromEntries(fields.map(({ name }, index) => [name, markerAt(index)]));
});

const placeholdersOf = memoized((fields: readonly Field[]) => fields.map((_, index) => `$${index + 1}`));

/** Values that are not the host's placeholders stay as they are. */
export function toMarkers(sent: JsonObject, fields: readonly Field[]): JsonObject {
  const placeholders = placeholdersOf(fields);
  return fields.every(({ name }, index) => sent[name] === placeholders[index]) ? { ...markersOf(fields) } : sent;
}

export function areMarkers(args: JsonObject, fields: readonly Field[]): boolean {
  const markers = markersOf(fields);
  return fields.length > 0 && fields.every(({ name }) => args[name] === markers[name]);
}

/** For a command that may take single words of its lone argument. */
export const WORD_MARKERS = Array.from({ length: 9 }, (_, index) => markerNumbered(index + 1)).join(" ");

/** Where all of the words are, the line goes. The highest placeholder takes the rest, so one more is put at the end. */
export function withLineMarker(text: string): string {
  const joined = text.replaceAll(WORD_MARKERS, LINE_MARKER);
  return /zqarg[1-9]qz/.test(joined) ? joined + markerNumbered(999) : joined;
}

export function withoutMarkers(text: string): string {
  return text.replace(MARKER, "…");
}

export function readsAsTemplate(text: string): boolean {
  return text.search(TEMPLATE_SYNTAX) >= 0;
}

/**
 * The text as the host's template. It has no escapes, yet would fill in a price such as `$5`, and run the command in
 * !`rm x`. An invisible character breaks those up.
 */
export function toTemplate(text: string): string {
  return text
    .replace(NEEDS_JOINER, `$&${WORD_JOINER}`)
    .replace(/zqarg0qz/gi, "$$ARGUMENTS")
    .replace(MARKER, "$$$1");
}
