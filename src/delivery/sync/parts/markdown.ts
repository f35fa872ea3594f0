import { type Editor, type KeyedValue, Unfit } from "./editor.js";
import { appendLines, cutLines, lineEndIn, splice, type TextSpan } from "./lines.js";

/** A part is a section between two comments. It starts at the end of the file, and stays wherever the user moves it. */
export const markdown: Editor = {
  read(text, key) {
    const span = findSection(text, key);
    if (!span) return undefined;
    const lines = text.slice(span.start, span.end).split(/\r?\n/);
    return lines.slice(1, -1).join("\n");
  },

  add: (text, parts) => parts.reduce(addSection, text),
  remove: (text, parts) => parts.reduce((rest, { key }) => cutLines(rest, findSection(rest, key) as TextSpan), text),
};

function addSection(text: string, { key, value }: KeyedValue): string {
  const [opening, closing] = markers(key);
  const section = `${opening}\n${value}\n${closing}`;
  const span = findSection(text, key);
  return span ? splice(text, span, section.replaceAll("\n", lineEndIn(text))) : appendLines(text, section);
}

/** A section's text as `read` will give it back. Nothing in it can pass for a marker. */
export function sectionText(text: string): string {
  return text
    .replace(/\r\n?/g, "\n")
    .replace(/<!-- (?=\/?cuecard:)/g, "<!--  ")
    .trimEnd();
}

function markers(key: string[]): [string, string] {
  const name = key.join(".").replace(/[\s>%]/g, encodeURIComponent);
  return [`<!-- cuecard: ${name} -->`, `<!-- /cuecard: ${name} -->`];
}

function findSection(text: string, key: string[]): TextSpan | undefined {
  const [opening, closing] = markers(key);
  const start = text.indexOf(opening);
  const end = text.indexOf(closing);
  if (start < 0 && end < 0) return undefined;
  const isRepeated = text.includes(opening, start + 1) || text.includes(closing, end + 1);
  if (start < 0 || end < start || isRepeated) throw new Unfit(`it does not have one pair of '${opening}' and its end`);
  return { start, end: end + closing.length };
}
