// Decides whether `$1` is an argument. Mostly it is not: it is awk, SQL or a price.

import type { DialectInput } from "../definition.js";
import { type Fence, findFences, spanFinder } from "../markdown.js";
import { countHintSlots } from "./command-arguments.js";
import type { Directive } from "./directives.js";
import { isPrice, speaksOfMoney } from "./prices.js";
import { adviseAt, argumentHint } from "./template.js";

export interface Numbered {
  match: RegExpExecArray;
  /** From 0. */
  position: number;
}

/** Whether a kind of file is likely to take numbered arguments, or is known to, and to count them from 1. */
export type Numbering = "likely" | "unlikely" | "from one";

interface Evidence {
  /** The positions that `$ARGUMENTS[N]` and the header's names take. */
  certain: number[];
  numbering: Numbering;
  directives: Directive[];
  /** Whether the text has `$ARGUMENTS`. */
  takesWhole: boolean;
}

const OVERRIDE = "first-argument";
const QUOTED_CONTEXT = 200;
const OWN_LANGUAGES = /^(?:\w*sql|g?awk|nginx|perl|sed)\b/i;
/** Ends inside the quoted program of a command in inline code. */
const INLINE_PROGRAM = /`[^`\n]*\b(?:g?awk|sed|perl) [^`'\n]*'[^`'\n]*$/;
/** A script, a function, a query, an awk program or a regular expression's replacement. */
const OWN_PARAMETERS =
  /^[ \t]*(?:#!|local |function )|\(\) ?\{|\b(?:SELECT|VALUES|WHERE|LIMIT)\b|awk[^\n']{0,40}'\{?\n|\.replace(?:All)?\(/m;

/** Those of `dollars`, each a dollar and one digit, that stand for an argument. */
export function numberedArguments(source: DialectInput, dollars: RegExpExecArray[], evidence: Evidence): Numbered[] {
  const override = readFirstNumber(source);
  if (dollars.length === 0 || override === "none") return [];
  const placed = place(source.body, dollars, evidence.directives);
  const fillable = placed.filter(({ where }) => where !== "code's own");
  const { first, chosen } =
    override === undefined ? infer(source, fillable, evidence) : { first: override, chosen: fillable };
  const args = new Set(chosen.filter(({ digit }) => digit >= first));

  const digits = new Set([...args].map(({ digit }) => digit));
  const isDoubtful = ({ digit, where, isPrice }: Placed): boolean =>
    where === "code's own" ? digits.has(digit) : where === "prose" && !isPrice && isExpected(source, evidence);
  const left = source.advise && placed.find((dollar) => !args.has(dollar) && isDoubtful(dollar));
  if (left) {
    const advice = `${left.match[0]} is served as written; where it means an argument, write $ARGUMENTS[N], from 0`;
    adviseAt(source, "unfilled-number", left.match.index, advice);
  }
  return [...args].map(({ match, digit }) => ({ match, position: digit - first }));
}

function isExpected(source: DialectInput, { numbering, certain }: Evidence): boolean {
  return numbering !== "unlikely" || certain.length > 0 || argumentHint(source) !== undefined;
}

/** The number of the first argument, and the dollars that are arguments. */
function infer(source: DialectInput, dollars: Placed[], evidence: Evidence): { first: number; chosen: Placed[] } {
  const { certain, numbering, takesWhole } = evidence;
  const isKnown = numbering === "from one";
  const telling = dollars.filter(({ where, isPrice }) => !isPrice && (isKnown || where === "prose"));
  const digits = [...new Set(telling.map(({ digit }) => digit))];
  const slots = countHintSlots(source);
  const countsFromZero = !isKnown && (certain.length > 0 || startsAtZero(digits, slots));
  const first = countsFromZero ? 0 : 1;
  const isSure = countsFromZero && (digits.includes(1) || !speaksOfMoney(source.body));
  if (!isExpected(source, evidence) && !isSure) return { first, chosen: [] };

  const isInRange = (digit: number): boolean => digit >= first && (isKnown || digit - first < (slots ?? 10));
  // A hint that names an argument, which the text has no other place for, outweighs the look of a price.
  const isOnlyPlace = ({ digit, where }: Placed): boolean =>
    where === "prose" && !takesWhole && !digits.includes(digit) && digit - first < (slots ?? 0);
  const sure = telling.concat(dollars.filter(isOnlyPlace)).filter(({ digit }) => isInRange(digit));
  const positions = new Set([...certain, ...sure.map(({ digit }) => digit - first)]);

  // With `$0` as the first, a file may still leave it out and begin at `$1`.
  const lowest = positions.has(0) || first === 1 ? 0 : 1;
  const hasGap = !isKnown && [...positions].some((position) => position >= lowest + positions.size);
  const taken = hasGap ? new Set(certain) : positions;
  return {
    first,
    chosen: dollars.filter((dollar) => taken.has(dollar.digit - first) && (!dollar.isPrice || isOnlyPlace(dollar))),
  };
}

/** With two slots in the hint, `$0` and `$2` cannot both be arguments, and the one that comes first is. */
function startsAtZero(digits: number[], slots: number | undefined): boolean {
  return digits.find((digit) => digit === 0 || digit === slots) === 0;
}

function readFirstNumber({ header }: DialectInput): 0 | 1 | "none" | undefined {
  const value = header.text(OVERRIDE)?.replace("$", "").toLowerCase();
  if (value === undefined || value === "none") return value;
  if (value === "0" || value === "1") return value === "0" ? 0 : 1;
  throw header.error("bad-argument", OVERRIDE, "must be 0, 1 or none");
}

interface Placed {
  match: RegExpExecArray;
  digit: number;
  /** In code, a dollar is no evidence of an argument, but it is filled unless it is the code's own. */
  where: "prose" | "code" | "code's own";
  isPrice: boolean;
}

function place(body: string, dollars: RegExpExecArray[], directives: Directive[]): Placed[] {
  const hasOwn = ({ start, end, info }: Fence): boolean =>
    OWN_LANGUAGES.test(info) || OWN_PARAMETERS.test(body.slice(start, end));
  const fenceAt = spanFinder(findFences(body).map((fence) => ({ ...fence, hasOwn: hasOwn(fence) })));
  const directiveAt = spanFinder(directives);
  return dollars.map((match) => {
    const fence = fenceAt(match.index);
    const code = directiveAt(match.index) ?? fence;
    const isOwn = code
      ? fence?.hasOwn || isSingleQuoted(body, code.start, match.index)
      : INLINE_PROGRAM.test(body.slice(Math.max(0, match.index - QUOTED_CONTEXT), match.index));
    const where = isOwn ? "code's own" : code ? "code" : "prose";
    return { match, digit: Number(match[0].slice(1)), where, isPrice: isPrice(body, match.index) };
  });
}

/** As in `awk '{print $1}'`. */
function isSingleQuoted(body: string, codeStart: number, offset: number): boolean {
  const before = body.slice(Math.max(codeStart, offset - QUOTED_CONTEXT), offset);
  return before.slice(before.lastIndexOf("\n") + 1).split("'").length % 2 === 0;
}
