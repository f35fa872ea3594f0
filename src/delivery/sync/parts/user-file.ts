import { hash } from "node:crypto";
import { accessSync, chmodSync, constants, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { rename } from "../../../framework/storage/rename.js";
import type { RecordedPart } from "../record.js";
import { draftPath } from "../staging.js";
import { canonicalJson, type Editor, type Originals, Unfit } from "./editor.js";
import { markdown } from "./markdown.js";

const BOM = "\uFEFF";
/** Among a file's originals, it says that there was no such file. */
const NO_FILE = "file";

const EDITORS: Record<RecordedPart["format"], () => Promise<Editor>> = {
  markdown: async () => markdown,
  json: async () => (await import("./json.js")).json,
  toml: async () => (await import("./toml.js")).toml,
};

export function digestValue(value: unknown): string {
  return hash("sha256", canonicalJson(value), "base64url");
}

/** A file of the user's. It is edited in memory, and then replaced in one step. */
export class UserFile {
  readonly originals: Originals;
  readonly #path: string;
  readonly #editor: Editor;
  readonly #found: Buffer | undefined;
  readonly #bom: string;
  #text: string;

  /** `path` has no links. Throws for a file that cannot be read, or is no text. */
  static async open(path: string, format: RecordedPart["format"], originals: Originals = {}): Promise<UserFile> {
    return new UserFile(path, await EDITORS[format](), originals);
  }

  private constructor(path: string, editor: Editor, originals: Originals) {
    this.#path = path;
    this.#editor = editor;
    this.#found = readIfThere(path);
    this.originals = this.#found ? { ...originals } : { [NO_FILE]: null };
    const text = this.#found?.toString() ?? "";
    const isText = !text.includes("\0") && (!this.#found || this.#found.equals(Buffer.from(text)));
    if (!isText) throw new Unfit("it is not UTF-8 text");
    this.#bom = text.startsWith(BOM) ? BOM : "";
    this.#text = text.slice(this.#bom.length);
  }

  /** Whether the part is there with its value, with another, or not at all. */
  find(part: RecordedPart): "same" | "other" | undefined {
    if (this.#valueOf(part) !== undefined) return "same";
    return part.isElement || this.#editor.read(this.#text, part.key) === undefined ? undefined : "other";
  }

  /** Those that are to be removed are there. */
  edit(removed: RecordedPart[], added: { part: RecordedPart; value: unknown }[]): void {
    const present = removed.map((part) => ({ ...part, value: this.#valueOf(part) }));
    const coming = added.map(({ part, value }) => ({ ...part, value }));
    const rest = this.#editor.remove(this.#text, present, this.originals);
    this.#text = this.#editor.add(rest, coming, this.originals);
  }

  save(): void {
    const path = this.#path;
    const draft = draftPath(path);
    const isLeftEmpty = this.#text === "" && this.originals[NO_FILE] === null;
    // A rename would replace even a file that its owner has made read-only.
    if (this.#found) accessSync(path, constants.W_OK);
    try {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(draft, this.#bom + this.#text, { mode: this.#found ? 0o600 : 0o666, flag: "wx", flush: true });
      if (this.#found) chmodSync(draft, statSync(path).mode);
      // A host may be saving its settings just now.
      if (readIfThere(path)?.toString() !== this.#found?.toString()) throw new Error("it changed during this run");
      if (isLeftEmpty) rmSync(path, { force: true });
      else rename(draft, path);
    } finally {
      rmSync(draft, { force: true });
    }
  }

  #valueOf({ key, isElement, digest }: RecordedPart): unknown {
    const found = this.#editor.read(this.#text, key);
    const candidates = isElement && Array.isArray(found) ? found : [found];
    return candidates.find((value) => value !== undefined && digestValue(value) === digest);
  }
}

function readIfThere(path: string): Buffer | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats && !stats.isFile()) throw new Unfit("it is not a file");
  return stats && readFileSync(path);
}
