// Reads the Markdown dialects whose placeholders are `$ARGUMENTS`, `$1` and declared names.

import QuickLRU from "quick-lru";
import { ensured } from "../../../framework/support/maps.js";
import type { Argument, DialectInput, DialectOutput } from "../definition.js";
import { allMatches } from "../text.js";
import { declaredArguments, positionalArguments } from "./command-arguments.js";
import { type Directive, markdownDirectives, partsWithDirectives } from "./directives.js";
import { type Numbered, type Numbering, numberedArguments } from "./positions.js";
import {
  ALL_ARGUMENTS,
  adviseOfLeftovers,
  appended,
  type Edit,
  inputArgument,
  inputEdits,
  outputFromParts,
  replaceMatch,
} from "./template.js";

/** Where the hosts differ. */
export interface DollarRules {
  numbering: Numbering;
  /** An inline shell directive. */
  directive: RegExp;
  /** Set if `$$` is text, and begins no placeholder. */
  keepsDoubleDollar?: boolean;
  /** Set if the highest number takes the words after it too. */
  lastTakesRest?: boolean;
}

interface Placeholders {
  whole: RegExpExecArray[];
  /** `$ARGUMENTS[N]` */
  indexed: Numbered[];
  named: Numbered[];
  dollars: RegExpExecArray[];
  escapes: Edit[];
}

interface Dollars extends Omit<Placeholders, "indexed"> {
  declared: Argument[];
  directives: Directive[];
  numbered: Numbered[];
}

/** Claude Code knows this form only at the start of a line or after a space. */
export const CLAUDE_DIRECTIVE = /(?<!\S)!`[^`\n]+`/g;

const TOKENS = String.raw`ARGUMENTS\[(\d{1,2})\]|(ARGUMENTS)|(\d)`;
const UNNAMED = new RegExp(String.raw`\$(?:${TOKENS})`, "g");
const WHOLE = new RegExp(ALL_ARGUMENTS.source, "y");
const MORE_THAN_A_DIGIT = /^(?:[A-Za-z\d]|[.,]\d)/;
/** The two that name the prompt's own files are served with those files. */
const CLAUDE_VARIABLE = /\$\{CLAUDE_(?!PLUGIN_ROOT|SKILL_DIR)\w+\}/;

/** A library's commands often take the same arguments. */
const patterns = new QuickLRU<string, RegExp>({ maxSize: 100 });

/** What a body's dollars mean. `numbered` has `$ARGUMENTS[N]`, and those of `dollars` that are arguments. */
export function dollarsIn(source: DialectInput, rules: DollarRules): Dollars {
  const { body } = source;
  const { numbering } = rules;
  const declared = declaredArguments(source);
  const directives = markdownDirectives(body, rules.directive);
  const { whole, indexed, named, dollars, escapes } = findPlaceholders(body, declared, rules);
  const certain = declared.map((_, position) => position).concat(indexed.map(({ position }) => position));
  const evidence = { certain, numbering, directives, takesWhole: whole.length > 0 };
  const numbered = indexed.concat(numberedArguments(source, dollars, evidence));
  return { declared, directives, whole, named, numbered, dollars, escapes };
}

export function readDollars(source: DialectInput, rules: DollarRules): DialectOutput {
  const { body } = source;
  const { numbering } = rules;
  const { declared, directives, whole, named, numbered, escapes } = dollarsIn(source, rules);
  const count = numbered.reduce((most, { position }) => Math.max(most, position + 1), declared.length);
  adviseOfLeftovers(source, CLAUDE_VARIABLE, "Claude Code");

  const takesOneInput = whole.length > 0 || count === 0;
  const args = takesOneInput ? [inputArgument(source)] : positionalArguments(source, declared, count);
  const fill = ({ match, position }: Numbered, whenAbsent: string): Edit => {
    const takesRest = rules.lastTakesRest && position === count - 1;
    const filler = takesOneInput ? { name: "input", word: position } : { name: args[position]?.name ?? "" };
    return replaceMatch(match, { kind: "slot", ...filler, takesRest, whenAbsent });
  };
  // An unfilled name becomes empty. An unfilled number stays in Claude Code, and becomes empty in the others.
  const edits = escapes.concat(
    named.map((placeholder) => fill(placeholder, "")),
    numbered.map((placeholder) => fill(placeholder, numbering === "from one" ? "" : placeholder.match[0])),
    takesOneInput ? inputEdits(body, whole) : unplaced(source, args, named.concat(numbered)),
  );
  return outputFromParts(args, partsWithDirectives(source, edits, directives));
}

function findPlaceholders(body: string, declared: Argument[], { keepsDoubleDollar }: DollarRules): Placeholders {
  const found: Placeholders = { whole: [], indexed: [], named: [], dollars: [], escapes: [] };
  const names = declared.map(({ name }) => name);
  for (const match of allMatches(body, names.length === 0 ? UNNAMED : patternFor(names))) {
    const { 1: index, 2: whole, 4: name, index: start } = match;
    if (keepsDoubleDollar && body[start - 1] === "$") continue;
    WHOLE.lastIndex = start;
    // One backslash escapes a placeholder. Two are themselves.
    if (body[start - 1] === "\\" && body[start - 2] !== "\\") {
      found.escapes.push({ start: start - 1, end: start, part: "" });
    } else if (index) found.indexed.push({ match, position: Number(index) });
    else if (name) found.named.push({ match, position: names.indexOf(name) });
    else if (whole && WHOLE.test(body)) found.whole.push(match);
    else if (!whole && !MORE_THAN_A_DIGIT.test(body.slice(start + 2, start + 4))) found.dollars.push(match);
  }
  return found;
}

function patternFor(names: string[]): RegExp {
  return ensured(patterns, names.join(), () => {
    const longestFirst = names.toSorted((a, b) => b.length - a.length).join("|");
    return new RegExp(`\\$(?:${TOKENS}|(${longestFirst})(?!\\w))`, "g");
  });
}

/** Arguments that the text never mentions follow it, each under its name. */
function unplaced({ body, header, advise }: DialectInput, args: Argument[], placeholders: Numbered[]): Edit[] {
  const used = new Set(placeholders.map(({ position }) => position));
  return args
    .filter((_, position) => !used.has(position))
    .map(({ name }) => {
      advise?.(
        "unused-argument",
        header.lineOf("arguments"),
        `the argument '${name}' is never used, so its value is added at the end`,
      );
      return appended(body, name, `${name}: `);
    });
}
