// Finds the commands that a host would run before it sends a prompt.

import { addTo } from "../../../framework/support/maps.js";
import type { DialectInput } from "../definition.js";
import { findCodeSpans, findFences, spanFinder } from "../markdown.js";
import type { BodyPart } from "../parts.js";
import { allMatches } from "../text.js";
import { cutIntoParts, type Edit } from "./template.js";

export interface Directive {
  start: number;
  end: number;
  /** Set for a fence opened with ```` ```! ````. The inline forms open with two characters and close with one. */
  isFence?: boolean;
}

/** The matches of `inline`, and fences opened with `!`, in order. One that is only shown, in other code, is none. */
export function markdownDirectives(body: string, inline: RegExp): Directive[] {
  if (!body.includes("!`") && !body.includes("```!")) return [];
  const fences = findFences(body);
  const fenceAt = spanFinder(fences);
  const codeAt = spanFinder(findCodeSpans(body));
  const directives: Directive[] = allMatches(body, inline)
    .filter(({ index }) => !fenceAt(index) && !codeAt(index))
    .map(({ 0: all, index }) => ({ start: index, end: index + all.length }));
  for (const { start, end, info } of fences) if (info === "!") directives.push({ start, end, isFence: true });
  return directives.sort((a, b) => a.start - b.start);
}

/** `!{command}`, whose braces must balance. `Hello!{{args}}` is a placeholder after an exclamation mark. */
export function geminiDirectives(body: string): Directive[] {
  const directives: Directive[] = [];
  let start = 0;
  let depth = 0;
  for (const { 0: brace, index } of body.matchAll(/!\{(?!\{args\}\})|[{}]/g)) {
    if (depth === 0 && brace !== "!{") continue;
    if (depth === 0) start = index;
    depth += brace === "}" ? -1 : 1;
    if (depth === 0) directives.push({ start, end: index + 1 });
  }
  return directives;
}

/** The body's parts. The edits that lie in a directive become parts of its command. */
export function partsWithDirectives(source: DialectInput, edits: Edit[], directives: Directive[]): BodyPart[] {
  const { body } = source;
  if (directives.length === 0) return cutIntoParts(body, edits);

  const inlineAt = spanFinder(directives.filter(({ isFence }) => !isFence));
  const groups = new Map<Directive | undefined, Edit[]>();
  for (const edit of edits.sort((a, b) => a.start - b.start)) addTo(groups, inlineAt(edit.start), edit);
  const requests = directives.flatMap((directive): Edit[] => {
    const { start, end, isFence } = directive;
    if (!isFence) {
      const parts = cutIntoParts(body, groups.get(directive) ?? [], start + 2, end - 1);
      return [{ start, end, part: { kind: "shell", parts } }];
    }
    const mark = body.indexOf("!", start);
    return [
      { start, end: start, part: "Run these commands and use their output:\n" },
      { start: mark, end: mark + 1, part: "sh" },
    ];
  });
  return cutIntoParts(body, requests.concat(groups.get(undefined) ?? []));
}
