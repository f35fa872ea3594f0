// The little that the dialects need to know of Markdown: where the code is, and where the prose begins.

import { abridge, allMatches } from "./text.js";

export interface Fence {
  start: number;
  /** An unclosed fence runs to the end of the text. */
  end: number;
  /** What follows the opening backticks, such as a language. */
  info: string;
}

const FENCE_MARKER = /(````*|~~~~*)([^\n]*)/g;
/** Any indentation counts, since fences stand in lists and quotes too. */
const FENCE_INDENT = /^[ \t>]*(?:(?:[-*+]|\d{1,9}[.)]) +)?$/;
const NOT_PROSE = /^(?:#{1,6}(?:\s|$)|[-*+]\s|\d+[.)]\s|\||<|!\[|!`|\{%|[-=*_]{3,}$)/;
const DESCRIPTION_LENGTH = 200;
const SEARCHED_FOR_PROSE = 8192;

export function findFences(text: string): Fence[] {
  const fences: Fence[] = [];
  let open: { marker: string; fence: Fence } | undefined;
  for (const { 0: all, 1: marker = "", 2: rest = "", index } of allMatches(text, FENCE_MARKER)) {
    const start = text.lastIndexOf("\n", index) + 1;
    if (!FENCE_INDENT.test(text.slice(start, index))) continue;
    const info = rest.trim();
    if (!open && !info.includes("`")) {
      open = { marker, fence: { start, end: text.length, info } };
      fences.push(open.fence);
    } else if (open && info === "" && marker.startsWith(open.marker)) {
      open.fence.end = index + all.length;
      open = undefined;
    }
  }
  return fences;
}

/** Finds the span in which an offset lies. Both the spans and the offsets must come in rising order. */
export function spanFinder<Span extends { start: number; end: number }>(
  spans: Span[],
): (offset: number) => Span | undefined {
  let next = 0;
  return (offset) => {
    while ((spans[next]?.end ?? Infinity) <= offset) next++;
    return (spans[next]?.start ?? Infinity) <= offset ? spans[next] : undefined;
  };
}

/** The first prose paragraph, shortened. A text with none is described by its first line. */
export function describeBody(body: string): string {
  const text = body.slice(0, SEARCHED_FOR_PROSE).replace(/<!--[\s\S]*?(?:-->|$)/g, "");
  const fenceAt = spanFinder(findFences(text));
  let paragraph = "";
  let index = 0;
  for (const raw of text.split("\n")) {
    const line = raw.trim();
    const continuesList = paragraph === "" && /^(?: {2}|\t)/.test(raw);
    if (/^={3,}$/.test(line)) paragraph = "";
    else if (line && !continuesList && !NOT_PROSE.test(line) && !fenceAt(index)) {
      paragraph += ` ${line.replace(/^>\s*/, "")}`;
    } else if (paragraph) break;
    index += raw.length + 1;
  }
  const chosen = paragraph || (/[^\s#].*/.exec(text)?.[0] ?? "");
  return abridge(chosen.trim(), DESCRIPTION_LENGTH);
}

/** Tells whether an offset lies in a fence or in inline code. The offsets must come in rising order. */
export function codeFinder(text: string): (offset: number) => boolean {
  const fenceAt = spanFinder(findFences(text));
  const spanAt = spanFinder(findCodeSpans(text));
  return (offset) => Boolean(fenceAt(offset) ?? spanAt(offset));
}

/** Inline code: a run of backticks, up to the next run of the same length on its line. */
export function findCodeSpans(text: string): { start: number; end: number }[] {
  return allMatches(text, /(?<!`)(`{1,3})(?!`).*?(?<!`)\1(?!`)/g).map(({ 0: span, index }) => ({
    start: index,
    end: index + span.length,
  }));
}
