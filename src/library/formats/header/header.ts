import { booleanOf } from "../../../framework/support/text.js";
import type { ProblemId } from "../problem-ids.js";
import { FileError } from "../report.js";
import { isScalar } from "../support.js";
import { lineAt } from "../text.js";

export type HeaderField = [key: string, value: unknown];

/** A file's settings, whether YAML or TOML held them. Keys count in any letter case. */
export class Header {
  static readonly none = new Header([], "", 1);
  readonly #values = new Map<string, unknown>();

  constructor(
    /** As the file spells them. */
    readonly entries: HeaderField[],
    readonly source: string,
    readonly firstLine: number,
    /** What is wrong with each key that is not valid YAML, and so holds its value as text, or is given twice. */
    readonly flaws = new Map<string, FileError>(),
  ) {
    for (const [spelling, value] of entries) {
      const key = spelling.trim().toLowerCase();
      if (this.#values.has(key)) flaws.set(key, this.error("bad-header", key, "is given twice"));
      this.#values.set(key, value);
    }
  }

  keys(): Iterable<string> {
    return this.#values.keys();
  }

  has(key: string): boolean {
    return this.#values.has(key);
  }

  get(key: string): unknown {
    return this.#values.get(key);
  }

  /** The value as text, unless it is blank. */
  text(key: string): string | undefined {
    const value = this.get(key);
    if (value === undefined || typeof value === "string") return value?.trim() || undefined;
    const items = Array.isArray(value) ? value : [value];
    return items.filter(isScalar).join(", ").trim() || undefined;
  }

  /** The value as true or false, if it is one of the words that Claude Code takes for either. */
  flag(key: string): boolean | undefined {
    return booleanOf(this.text(key) ?? "");
  }

  /** The line of a key or, given several, of each one below the one before. */
  lineOf(...keys: string[]): number {
    let offset = 0;
    for (const [depth, key] of keys.entries()) {
      const start = depth === 0 ? "^" : "(?<=[ \\t{,])";
      const pattern = new RegExp(`${start}["']?${key.replace(/[^\w\s-]/g, ".")}["']?[ \\t]*[:=]`, "im");
      offset += Math.max(0, this.source.slice(offset).search(pattern));
    }
    return this.firstLine + lineAt(this.source, offset) - 1;
  }

  error(id: ProblemId, key: string, complaint: string): FileError {
    return new FileError(id, `'${key}' ${complaint}`, this.lineOf(key));
  }
}

/** A file, split into its settings and the text of its prompt. */
export interface Document {
  header: Header;
  /** Without blank lines around it. */
  body: string;
  bodyLine: number;
}
