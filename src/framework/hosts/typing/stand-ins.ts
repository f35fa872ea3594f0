// A handler is promised valid arguments, also when the host fills in the real ones later. So it gets a value that its
// schema takes, which is a marker wherever one will do.

import { choicesOf } from "../../schema/describe.js";
import { Faults } from "../../schema/faults.js";
import type { Field } from "../../schema/field.js";
import type { Input } from "../../schema/input.js";
import { asText } from "../../support/text.js";
import { markersOf } from "./placeholders.js";
import { takesPhrase } from "./words.js";

/** The text that stands for each argument. One that has to be left out has none. */
type StandIns = Readonly<Record<string, string | undefined>>;

/** Tries each argument's candidates in turn, until the schema takes them all. */
export async function standInsFor(input: Input): Promise<StandIns | Faults> {
  const markers = markersOf(input.fields);
  const untried = new Map(input.fields.map((field) => [field.name, candidates(field, markers[field.name] as string)]));
  for (;;) {
    const standIns = Object.fromEntries([...untried].map(([name, [first]]) => [name, first]));
    const decoded = await input.decode(standIns);
    if (!(decoded instanceof Faults)) return standIns;
    const refused = [...new Set(decoded.list.map(({ argument = "" }) => argument))];
    if (!refused.every((name) => untried.get(name)?.shift() !== undefined)) return decoded;
  }
}

function candidates(field: Field, marker: string): string[] {
  const marked = takesPhrase(field) ? [marker, `https://example.com/${marker}`, `${marker}@example.com`] : [];
  const declared = field.branches.flatMap(({ examples, minimum, maximum }) => {
    // A number that a text is unlikely to hold for another reason.
    const number = Math.min(Math.max(37, Number(minimum ?? 0)), Number(maximum ?? Infinity));
    return [...(Array.isArray(examples) ? examples : []), number];
  });
  const plain = [field.default, ...(choicesOf(field) ?? declared)];
  return [...marked, ...plain.filter((value) => value !== undefined && value !== null).map(asText)];
}

/**
 * Makes a function that puts the marker where the stand-in is. A plain one such as `5` may be there for another reason
 * too, so it is replaced only if it is there once.
 */
export function markerInPlaceOf(standIn: string, marker: string): (text: string) => string {
  if (standIn.includes(marker)) return (text) => text.replaceAll(standIn, marker);
  const escaped = standIn.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const alone = new RegExp(`(?<![\\p{L}\\p{N}_]|\\d[.,])${escaped}(?![\\p{L}\\p{N}_]|[.,]\\d)`, "gu");
  return (text) => (text.match(alone)?.length === 1 ? text.replace(alone, marker) : text);
}
