import widthOf from "string-width";
import { paint } from "./output.js";
import { oneLine } from "./text.js";

const GAP = 2;
// The most of the window that a column takes before the last one gets the rest.
const FIRST_SHARE = 0.4;
const OTHER_SHARE = 0.3;

const characters = new Intl.Segmenter();

/**
 * Lines up `rows` under `headings`, within the window. The first cell is what people go on to type, so a long one
 * pushes its own row aside instead of being cut.
 */
export function table(headings: string[], rows: string[][]): string[] {
  const width = process.stdout.columns || Number.POSITIVE_INFINITY;
  const cells = [headings, ...rows].map((row) => row.map(oneLine));
  const stops = [0];
  for (let column = 0; column < headings.length - 1; column++) {
    const widest = cells.reduce((most, row) => Math.max(most, widthOf(row[column] ?? "")), 0);
    const allowed = Math.ceil(width * (column === 0 ? FIRST_SHARE : OTHER_SHARE));
    stops.push((stops[column] ?? 0) + Math.min(widest, allowed) + GAP);
  }

  const [heading = "", ...lines] = cells.map((row) => truncate(lineUp(row, stops), width));
  return [paint("bold", heading), ...lines];
}

function lineUp([first = "", ...others]: string[], stops: number[]): string {
  let line = first;
  others.forEach((cell, index) => {
    const [start = 0, next = Number.POSITIVE_INFINITY] = stops.slice(index + 1);
    line += " ".repeat(Math.max(GAP, start - widthOf(line))) + truncate(cell, next - start - GAP);
  });
  return line.trimEnd();
}

function truncate(text: string, width: number): string {
  if (text.length * 2 <= width || widthOf(text) <= width) return text;
  // Most text is a column to a code unit, and segmenting every row of a long list is slow.
  if (/^[ -~]*$/.test(text.slice(0, width))) return `${text.slice(0, width - 1)}…`;
  let kept = "";
  let room = width - 1;
  for (const { segment } of characters.segment(text)) {
    room -= widthOf(segment);
    if (room < 0) break;
    kept += segment;
  }
  return `${kept}…`;
}
