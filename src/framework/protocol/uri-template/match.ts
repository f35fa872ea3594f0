// Matches in time linear in the URI. A regular expression would backtrack on a long one that almost fits.

import type { Step, Variable } from "./parse.js";

export type TemplateParams = Record<string, string | string[]>;

const PARENT_SEGMENT = /(^|[/\\])\.\.($|[/\\])/;

/** Holds the table for a URI of the usual length, since allocating one takes longer than filling it. */
const scratch = new Uint8Array(4096);

export function matchTemplate(steps: readonly Step[], uri: string): TemplateParams | undefined {
  const width = uri.length + 1;
  const fits = fitTable(steps, uri, width);
  if (!fits[0]) return undefined;

  const params: TemplateParams = {};
  let at = 0;
  for (const [index, step] of steps.entries()) {
    const end = endOfStep(step, uri, at, (end) => fits[(index + 1) * width + end] === 1, !!steps[index + 1]?.optional);
    if (end === undefined) continue;
    if (!capture(step, uri.slice(at + step.lead.length, end), params)) return undefined;
    at = end;
  }
  return params;
}

/** Row `n` says, for each position, whether the steps from `n` on can match the rest of the URI. */
function fitTable(steps: readonly Step[], uri: string, width: number): Uint8Array {
  const size = (steps.length + 1) * width;
  const fits = size <= scratch.length ? scratch.fill(0, 0, size) : new Uint8Array(size);
  fits[size - 1] = 1;
  for (let index = steps.length - 1; index >= 0; index--) {
    const { lead, stops, optional } = steps[index] as Step;
    const row = index * width;
    const next = row + width;
    // Whether a value of one character or more can start here and lead to a match.
    let valueFits = false;
    for (let start = uri.length; start >= 0; start--) {
      const isValueChar = stops !== undefined && start < uri.length && !stops.includes(uri[start] as string);
      valueFits = isValueChar && (valueFits || fits[next + start + 1] === 1);
      const mayBeEmpty = (stops === undefined || optional) && fits[next + start] === 1;
      const from = start - lead.length;
      if (from >= 0 && (valueFits || mayBeEmpty) && uri.startsWith(lead, from)) fits[row + from] = 1;
      if (optional && fits[next + start]) fits[row + start] = 1;
    }
  }
  return fits;
}

/** A value is as long as it can be, unless an optional step follows: that would then never match. */
function endOfStep(
  step: Step,
  uri: string,
  at: number,
  restFits: (end: number) => boolean,
  shortest: boolean,
): number | undefined {
  const { lead, stops, optional } = step;
  if (!uri.startsWith(lead, at)) return undefined;
  const start = at + lead.length;
  let end: number | undefined;
  for (let after = start + 1; stops !== undefined && after <= uri.length; after++) {
    if (stops.includes(uri[after - 1] as string)) break;
    if (restFits(after)) end = after;
    if (shortest && end !== undefined) break;
  }
  return end ?? ((stops === undefined || optional) && restFits(start) ? start : undefined);
}

/** Says whether the values are acceptable. */
function capture({ variables, separator = "", isQuery }: Step, text: string, params: TemplateParams): boolean {
  if (!isQuery) {
    const [variable] = variables;
    if (!variable) return true;
    // A handler may well join a path variable to a folder.
    const isSafe = (value: string): boolean => !PARENT_SEGMENT.test(value);
    return assign(variable, variable.explode ? text.split(separator) : [text], params, isSafe);
  }
  const pairs = text.split(separator);
  return variables.every((variable) => {
    const own = pairs.filter((pair) => pair === variable.name || pair.startsWith(`${variable.name}=`));
    const values = own.map((pair) => pair.slice(variable.name.length + 1));
    return values.length === 0 || assign(variable, values, params, () => true);
  });
}

function assign(
  variable: Variable,
  encoded: string[],
  params: TemplateParams,
  isSafe: (value: string) => boolean,
): boolean {
  try {
    const values = encoded.map(decodeURIComponent);
    params[variable.name] = variable.explode ? values : (values[0] as string);
    return values.every(
      (value) => isSafe(value) && (value.length <= variable.maxLength || [...value].length <= variable.maxLength),
    );
  } catch {
    // A stray percent sign.
    return false;
  }
}
