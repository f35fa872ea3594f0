// What a comparison gives. `--format json` prints it as it is.

import type { Problem } from "../../formats/report.js";
import type { ItemKind } from "../../reader/kinds.js";

/** What `--fail-on` takes, in the order in which they are shown. */
export const IMPACTS = ["runs", "access", "breaking"] as const;
export type Impact = (typeof IMPACTS)[number];

export interface Comparison {
  base: { revision: string; commit: string };
  /** Those with an impact come first. */
  changes: Change[];
  /** The errors that are new. */
  problems: Problem[];
}

export interface Change {
  kind: ItemKind | "plugin" | "manifest";
  name: string;
  file: string;
  /** A broken file has an error now, and a mended one had. */
  status: "added" | "removed" | "changed" | "moved" | "broken" | "mended";
  findings: Finding[];
  patches: Patch[];
}

export interface Finding {
  /** Unlike the message, it never changes. */
  id: string;
  impact?: Impact;
  message: Sentence;
}

export interface Patch {
  /** `text`, `header`, `settings`, or the path of a file that goes with the item. */
  of: string;
  lines: string[];
}

/** Our words, kept apart from the library's, so that each format can quote the latter in its own way. */
export class Sentence {
  constructor(
    readonly words: readonly string[],
    readonly values: readonly (string | Sentence)[] = [],
  ) {}

  format(quote: (value: string) => string): string {
    const values = this.values.map((value) => (typeof value === "string" ? quote(value) : value.format(quote)));
    return this.words.map((word, index) => word + (values[index] ?? "")).join("");
  }

  toJSON(): string {
    return this.format((value) => `'${value}'`);
  }
}

/** A template tag. Text in a placeholder is the library's. */
export function say(words: TemplateStringsArray, ...values: (string | Sentence)[]): Sentence {
  return new Sentence(words, values);
}

export function joined(values: readonly (string | Sentence)[], separator = ", "): Sentence {
  return new Sentence([...values.map((_, index) => (index === 0 ? "" : separator)), ""], values);
}

/** The first few, and how many more there are. */
export function some(values: readonly (string | Sentence)[], most = 4): Sentence {
  if (values.length <= most) return joined(values);
  return new Sentence(["", ` and ${values.length - most} more`], [joined(values.slice(0, most))]);
}

export function finding(id: string, message: Sentence, impact?: Impact): Finding {
  return { id, impact, message };
}

export function hasImpact({ findings }: Change, impact: Impact): boolean {
  return findings.some((each) => each.impact === impact);
}
