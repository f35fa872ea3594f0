import { type AccessRules, RULE_KEYS, type Rule, ruleOf } from "../access/rule.js";
import { checkIcons } from "../protocol/icons.js";
import type { CompleteResult, Described, JsonObject } from "../protocol/types.js";
import type { Input } from "../schema/input.js";
import { refuseUnknownKeys } from "../support/keys.js";
import type { Context } from "./context.js";

export interface SourceLocation {
  file: string;
  line?: number;
}

/** What the definitions of prompts, tools and resources have in common. */
export interface Definition extends Described, AccessRules {
  /** Where it is written, for tools that show it. Default: the line that registers it. */
  source?: SourceLocation;
}

/** A registered prompt, tool, resource or template. */
export interface Item<Listing extends Described = Described> {
  /** The name, URI or URI template that clients ask for. */
  readonly key: string;
  readonly listing: Listing;
  readonly rule: Rule | undefined;
  readonly input?: Input;
  /** Set if another server completes its arguments. `others` are those that the user has already given. */
  readonly complete?: (
    argument: { name: string; value: string },
    others: JsonObject,
    ctx: Context,
  ) => Promise<CompleteResult>;
  /** Set to false to leave it out of lists. It can still be read. */
  readonly listed?: boolean;
  /** Where it is written, or an error whose stack leads there and is formatted only if somebody asks. */
  readonly origin: SourceLocation | Error;
}

const COMMON_KEYS = ["name", "title", "description", "icons", "_meta", "source", ...RULE_KEYS];
const SYNONYMS = { inputSchema: "schema", argsSchema: "schema", parameters: "schema", arguments: "args" };

/**
 * Checks and builds what all items share. `ownKeys` are those that only this kind of definition has. A fault in `build`
 * is reported under the item's name.
 */
export function buildItem<Own extends { listing: object }>(
  noun: string,
  definition: Definition,
  ownKeys: readonly string[],
  build: () => Own,
): Own & Omit<Item, "key"> {
  const { name, title, description, icons, _meta, source } = definition;
  if (!name || typeof name !== "string") throw new TypeError(`${noun} names must be strings that are not empty`);
  const owner = `${noun} '${name}'`;
  checkIcons(icons, owner);
  try {
    refuseUnknownKeys(definition, [...COMMON_KEYS, ...ownKeys], SYNONYMS);
    if ([title, description].some((text) => text !== undefined && typeof text !== "string")) {
      throw new TypeError("title and description must be strings");
    }
    // What JSON cannot hold would fail a whole list later.
    if (_meta) JSON.stringify(_meta);
    const own = build();
    const listing = { name, title, description, ...own.listing, icons, _meta };
    return { ...own, listing, rule: ruleOf(definition), origin: source ?? new Error() };
  } catch (cause) {
    throw new TypeError(`${owner}: ${(cause as Error).message}`, { cause });
  }
}
