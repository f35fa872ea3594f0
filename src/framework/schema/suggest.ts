// What `completion/complete` answers for one argument.

import type { CompleteResult } from "../protocol/types.js";
import { andThen, type MaybePromise } from "../support/maybe-promise.js";
import { memoized } from "../support/memoized.js";
import { asText } from "../support/text.js";
import type { Suggestions } from "./completable.js";
import type { Field } from "./field.js";

const MOST_VALUES = 100;

/** The typed text, cut before the value that is being typed. */
interface PartlyTyped {
  readonly current: string;
  /** A list's earlier values, folded. They are not suggested again. */
  readonly earlier: ReadonlySet<string>;
  /** The argument's whole text with this value, since a host replaces all that was typed. */
  textWith(value: unknown): string;
}

/** The suggestions for what has been typed. `contextOf` is called only for a field that has a callback. */
export function suggest<Context>(
  field: Field | undefined,
  typed: string,
  contextOf: () => Context,
): MaybePromise<CompleteResult> {
  const suggestions = field?.suggestions as Suggestions<unknown, Context> | undefined;
  if (!field || !suggestions) return resultOf([], 0, singleValue(typed));

  const typing = field.isList ? lastOfList(typed) : singleValue(typed);
  if (typeof suggestions !== "function") return matchList(suggestions, typing);
  return andThen(suggestions(typing.current, contextOf()), (values) => {
    if (!Array.isArray(values)) throw new TypeError(`The completer of '${field.name}' must give a list`);
    const { earlier } = typing;
    const fresh = earlier.size > 0 ? values.filter((value) => !earlier.has(asText(value).toLowerCase())) : values;
    return resultOf(fresh.slice(0, MOST_VALUES), fresh.length, typing);
  });
}

function singleValue(typed: string): PartlyTyped {
  return { current: typed, earlier: new Set(), textWith: asText };
}

/** Takes `billing, se` and `["billing", "se` alike. */
function lastOfList(typed: string): PartlyTyped {
  const list = typed.trimStart();
  const isJson = list.startsWith("[");
  const bare = (part: string): string => (isJson ? part.trim().replace(/^"|"?]?$/g, "") : part.trim());
  const earlier = list.slice(isJson ? 1 : 0).split(",");
  const last = (earlier.pop() as string).trimStart();
  const head = list.slice(0, list.length - last.length);
  return {
    current: bare(last),
    earlier: new Set(earlier.map((part) => bare(part).toLowerCase())),
    textWith: (value) => (isJson ? `${head}${JSON.stringify(value)}]` : head + asText(value)),
  };
}

const foldedEntriesOf = memoized((list: readonly unknown[]) =>
  list.map((value) => ({ value, folded: asText(value).toLowerCase() })),
);

function matchList(list: readonly unknown[], typing: PartlyTyped): CompleteResult {
  const { current, earlier } = typing;
  const prefix = current.trim().toLowerCase();
  const matches: unknown[] = [];
  let total = 0;
  for (const { value, folded } of foldedEntriesOf(list)) {
    if (!folded.startsWith(prefix) || (earlier.size > 0 && earlier.has(folded))) continue;
    if (++total <= MOST_VALUES) matches.push(value);
  }
  return resultOf(matches, total, typing);
}

/** Each value repeats a list's earlier text, so a long text gets fewer of them. */
const MOST_CHARACTERS = 1_000_000;

function resultOf(matches: readonly unknown[], total: number, { textWith }: PartlyTyped): CompleteResult {
  const values: string[] = [];
  let characters = 0;
  for (const value of matches) {
    const text = textWith(value);
    characters += text.length;
    if (characters > MOST_CHARACTERS) break;
    values.push(text);
  }
  return { completion: { values, total, hasMore: total > values.length } };
}
