// A prompt for a host that fills in the arguments by itself, after the server has answered.

import { textOf } from "../content/blocks.js";
import { describeBranches } from "../hosts/typing/branches.js";
import { LINE_MARKER, markersOf, WORD_MARKERS, withLineMarker, withoutMarkers } from "../hosts/typing/placeholders.js";
import { markerInPlaceOf, standInsFor } from "../hosts/typing/stand-ins.js";
import type { MCPError } from "../protocol/errors.js";
import type { GetPromptResult, JsonObject } from "../protocol/types.js";
import { describeArgument } from "../schema/describe.js";
import { Faults } from "../schema/faults.js";
import type { Field } from "../schema/field.js";
import type { PromptEntry } from "../sources/entry.js";
import { andThen, type MaybePromise } from "../support/maybe-promise.js";
import { rememberingLast } from "../support/memoized.js";
import { toPromptResult, withNote, withTexts } from "./result.js";

type RenderPrompt = (args: JsonObject) => MaybePromise<GetPromptResult>;

/** All that is the same for every get of one prompt. */
interface UnfilledPlan {
  /** The handler's arguments. */
  args(): MaybePromise<JsonObject | Faults>;
  /** Puts markers into a text of the handler's. */
  mark(text: string): string;
  /** What the model is told after the marked text. It may be empty. */
  noteAfter(text: string): string;
}

const WORK_IT_OUT =
  "The text was made before these values were known, so what depends on them may be wrong. " +
  "Work that out from its Liquid template, and follow the result:";

const plans = new WeakMap<PromptEntry["item"], UnfilledPlan>();

/** The prompt with a marker in each argument's place. */
export function renderUnfilled(prompt: PromptEntry, render: RenderPrompt): MaybePromise<GetPromptResult> {
  const follow = ({ args, mark, noteAfter }: UnfilledPlan): MaybePromise<GetPromptResult> => {
    const rendered = andThen(args(), (valid) => render(unlessRefused(valid, prompt)));
    return andThen(rendered, (result) => {
      const marked = withTexts(result, mark);
      const note = noteAfter(allText(marked));
      return note ? withNote(marked, note) : marked;
    });
  };
  const known = plans.get(prompt.item);
  if (known) return follow(known);
  return (prompt.prompt ? planForFile(prompt, render) : planForCode(prompt)).then((plan) => {
    plans.set(prompt.item, plan);
    return follow(plan);
  });
}

/** The host drops an error, and sends the model what was typed with no prompt at all. */
export function failureAsPrompt(name: string, { message }: MCPError): GetPromptResult {
  return toPromptResult(
    `Tell the user that the command '${name}' did not run. This host does not send the server what was typed ` +
      `("${LINE_MARKER}"), and with stand-ins for it the command failed: ${withoutMarkers(message)}`,
  );
}

/** A file takes any text for a value. Only Cuecard's own format has branches, and only the others split a value. */
async function planForFile({ item: { input }, prompt: own }: PromptEntry, render: RenderPrompt): Promise<UnfilledPlan> {
  const { fields } = input;
  const planWith = (remarks: string[]): UnfilledPlan => {
    const note = noteOn(fields, remarks);
    return { args: () => ({ ...markersOf(fields) }), mark: String, noteAfter: () => note };
  };
  if (own?.file.dialect !== "cuecard") {
    const lone = fields.length === 1 ? fields[0] : undefined;
    if (!lone) return planWith([]);
    return { ...planWith([]), args: () => ({ [lone.name]: WORD_MARKERS }), mark: rememberingLast(withLineMarker) };
  }
  const { formula } = own.file;
  if (formula !== undefined) return planWith([WORK_IT_OUT, formula]);
  return planWith(await describeBranches(fields, async (args) => allText(await render(args))));
}

async function planForCode(prompt: PromptEntry): Promise<UnfilledPlan> {
  const { input } = prompt.item;
  const standIns = unlessRefused(await standInsFor(input), prompt);
  const marks: UnfilledPlan["mark"][] = [];
  const markers = Object.entries(markersOf(input.fields));
  for (const [name, marker] of markers) {
    const standIn = standIns[name];
    if (standIn && standIn !== marker) marks.push(markerInPlaceOf(standIn, marker));
  }
  const remarksOn = (text: string): string[] =>
    markers.flatMap(([name, marker]) => {
      const standIn = standIns[name];
      if (!standIn?.includes(marker)) {
        return `The text was written for ${name} ${standIn ? `= ${standIn}` : "left out"}. Follow the user's value.`;
      }
      // The handler has compared the marker, or cut it.
      return text.toLowerCase().includes(marker)
        ? []
        : `The text was written without ${name}. Follow the user's value.`;
    });
  return {
    args: () => input.decode(standIns),
    mark: rememberingLast((text) => marks.reduce((marked, mark) => mark(marked), text)),
    noteAfter: rememberingLast((text) => noteOn(input.fields, remarksOn(text))),
  };
}

function allText({ messages }: GetPromptResult): string {
  return messages.reduce((text, { content }) => (text && `${text}\n`) + textOf(content), "");
}

function unlessRefused<T>(verdict: T | Faults, { names: [name] }: PromptEntry): T {
  if (verdict instanceof Faults) throw verdict.toError(`Prompt '${name}'`);
  return verdict;
}

/** Tells the model the defaults, which the host does not apply, and the line, since the host drops quotes from words. */
function noteOn(fields: readonly Field[], remarks: string[]): string {
  const isLone = fields.length === 1;
  if (isLone && remarks.length === 0 && fields[0]?.default === undefined) return "";
  const markers = markersOf(fields);
  return [
    "The user's values follow. One that is empty was left out, and has its default if there is one.",
    ...fields.map((field) => `- ${field.name}: "${markers[field.name]}" ${describeArgument(field) ?? ""}`.trimEnd()),
    ...(isLone ? [] : [`As typed: "${LINE_MARKER}"`]),
    ...remarks,
  ].join("\n");
}
