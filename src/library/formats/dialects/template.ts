// Imported files never meet a template engine. They are cut once, at load, into text and slots, and a get joins the
// pieces. So a value is inserted as it is, and is never searched for placeholders itself.

import type { JsonObject } from "../../../framework/protocol/types.js";
import { quoteForShell } from "../../../framework/support/shell.js";
import { backticksAround } from "../../../framework/support/text.js";
import type { Argument, DialectInput, DialectOutput } from "../definition.js";
import type { BodyPart, Slot } from "../parts.js";
import type { ProblemId } from "../problem-ids.js";
import { lineAt } from "../text.js";
import { wordAt } from "./words.js";

/** A stretch of the body, and what stands in its place. */
export interface Edit {
  start: number;
  end: number;
  part: BodyPart;
}

export const INPUT: Slot = { kind: "slot", name: "input" };

/** `$ARGUMENTS`, but not as the start of another name. */
export const ALL_ARGUMENTS = /\$ARGUMENTS(?![A-Za-z\d]|_[A-Z]|\[\d)/g;

export function replaceMatch(match: RegExpExecArray, part: BodyPart): Edit {
  return { start: match.index, end: match.index + match[0].length, part };
}

export function appended(body: string, name: string, label = ""): Edit {
  return { start: body.length, end: body.length, part: { kind: "slot", name, lead: `\n\n${label}` } };
}

/** `input` at each of `placeholders`, or else after the text. */
export function inputEdits(body: string, placeholders: RegExpExecArray[]): Edit[] {
  return placeholders.length > 0 ? placeholders.map((match) => replaceMatch(match, INPUT)) : [appended(body, "input")];
}

export function argumentHint({ header }: Pick<DialectInput, "header">): string | undefined {
  return header.text("argument-hint") ?? header.text("argument_hint");
}

export function inputArgument(source: DialectInput): Argument {
  return { name: "input", description: argumentHint(source) ?? "Text for the prompt to work on" };
}

/** The edits must not overlap, and must lie between `start` and `end`. */
export function cutIntoParts(body: string, edits: Edit[], start = 0, end = body.length): BodyPart[] {
  const parts: BodyPart[] = [];
  let done = start;
  for (const edit of edits.sort((a, b) => a.start - b.start || a.end - b.end)) {
    parts.push(body.slice(done, edit.start), edit.part);
    done = edit.end;
  }
  parts.push(body.slice(done, end));
  return parts;
}

export function outputFromParts(args: Argument[], parts: BodyPart[]): DialectOutput {
  return { args, parts, render: (values) => render(parts, values) };
}

function render(parts: BodyPart[], values: JsonObject): string {
  let text = "";
  for (const part of parts) {
    if (typeof part === "string") text += part;
    else if (part.kind === "slot") text += fill(part, values);
    else text += part.kind === "file" ? part.written : requestFor(render(part.parts, values));
  }
  return text;
}

function fill({ name, word, takesRest, whenAbsent = "", openQuote, lead = "" }: Slot, values: JsonObject): string {
  const given = values[name];
  if (typeof given !== "string" || given === "") return whenAbsent;
  const value = word === undefined ? given : wordAt(given, word, takesRest);
  if (value === undefined) return whenAbsent;
  if (openQuote === undefined) return lead + value;
  const quoted = quoteForShell(value);
  return quoted === value ? value : openQuote + quoted + openQuote;
}

/** Shell directives are never run. Each becomes a request, which the user's own host decides on. */
export function requestFor(command: string): string {
  const ticks = backticksAround(command, 1);
  const space = ticks.length > 1 ? " " : "";
  return `(run ${ticks}${space}${command}${space}${ticks} and use its output)`;
}

export function adviseAt(
  { advise, body, bodyLine }: DialectInput,
  id: ProblemId,
  offset: number,
  message: string,
): void {
  advise?.(id, bodyLine + lineAt(body, offset) - 1, message);
}

/** Points at the first of the host's own placeholders, which MCP has nothing to fill from. */
export function adviseOfLeftovers(source: DialectInput, pattern: RegExp, host: string): void {
  const match = source.advise && pattern.exec(source.body);
  if (match) {
    adviseAt(source, "host-variable", match.index, `only ${host} can fill in ${match[0]}, so it is served as written`);
  }
}
