import { matchTemplate, type TemplateParams } from "../protocol/uri-template/match.js";
import { groupBy } from "../support/maps.js";
import type { Entry } from "./entry.js";

type Template = Entry<"template">;

/** Matching takes a byte for each character and step, so a longer URI matches no template. */
const LONGEST_URI = 2 ** 20;

/** Resource templates by the text that they start with, so that a read tries only a few of them. */
export class TemplateIndex {
  readonly #byStart: Map<string, Template[]>;
  /** Longest first. */
  readonly #startLengths: number[];

  constructor(templates: readonly Template[]) {
    this.#byStart = groupBy(templates, ({ item }) => item.key.split("{", 1)[0] as string);
    this.#startLengths = [...new Set([...this.#byStart.keys()].map(({ length }) => length))].sort((a, b) => b - a);
  }

  match(uri: string, accepts: (entry: Entry) => boolean): { entry: Template; params: TemplateParams } | undefined {
    if (uri.length > LONGEST_URI) return undefined;
    for (const length of this.#startLengths) {
      if (length > uri.length) continue;
      for (const entry of this.#byStart.get(uri.slice(0, length)) ?? []) {
        const params = accepts(entry) && holdsFixedText(entry, uri) && matchTemplate(entry.item.steps, uri);
        if (params) return { entry, params };
      }
    }
    return undefined;
  }
}

/** A quick way to rule out most of the templates that start alike. */
function holdsFixedText({ item }: Template, uri: string): boolean {
  return item.steps.every(({ lead, optional }) => optional || uri.includes(lead));
}
