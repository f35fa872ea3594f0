import { type AnySuggestions, suggestionsWithId } from "./completable.js";
import { type Decoder, decoderFor, plainDecoder, UNDECODABLE } from "./decode.js";
import { alternatives, itemsOf, type JsonSchema, resolve } from "./json-schema.js";
import { SUGGESTIONS } from "./keywords.js";

/** One argument, as its schema declares it. */
export class Field {
  readonly title: string | undefined;
  readonly description: string | undefined;
  readonly default: unknown;
  readonly required: boolean;
  /** The alternatives that it accepts, without `null`. */
  readonly branches: readonly JsonSchema[];
  readonly suggestions: AnySuggestions | undefined;
  readonly #decoder: Decoder;
  readonly #itemDecoder: Decoder | undefined;

  constructor(
    readonly name: string,
    root: JsonSchema,
    suggestions: AnySuggestions | undefined,
  ) {
    const schema = resolve(root.properties?.[name] ?? {}, root);
    const branches = alternatives(schema, root).filter(({ type }) => type !== "null");
    const only = branches.length === 1 ? branches[0] : undefined;
    const items = only?.type === "array" ? itemsOf(only) : undefined;
    this.title = schema.title ?? only?.title;
    this.description = schema.description ?? only?.description;
    this.default = schema.default;
    this.required = schema.default === undefined && !!root.required?.includes(name);
    this.branches = branches;
    this.suggestions = suggestions ?? suggestionsOf([...branches, ...(items ? alternatives(items, root) : [])]);
    this.#decoder = decoderFor(schema, root);
    this.#itemDecoder = items && plainDecoder(items, root);
  }

  get isList(): boolean {
    return this.#itemDecoder !== undefined;
  }

  get expected(): string {
    return this.#decoder.expected;
  }

  /** Turns text into the declared type, or `UNDECODABLE`. Any other JSON value is left for the schema to judge. */
  decode(sent: unknown): unknown {
    if (typeof sent === "string") return this.#decoder.decode(sent);
    const itemDecoder = this.#itemDecoder;
    if (!itemDecoder || !Array.isArray(sent)) return sent;
    const items = sent.map((item) => (typeof item === "string" ? itemDecoder.decode(item) : item));
    return items.includes(UNDECODABLE) ? UNDECODABLE : items;
  }
}

/** Those given to `completable()`, else the values of enums and booleans. */
function suggestionsOf(branches: readonly JsonSchema[]): AnySuggestions | undefined {
  const given = branches.map((branch) => suggestionsWithId(branch[SUGGESTIONS])).find(Boolean);
  if (given) return given;
  const values = branches.flatMap((branch) => branch.enum ?? (branch.type === "boolean" ? [true, false] : []));
  return values.length > 0 ? values.filter((value) => value !== null) : undefined;
}
