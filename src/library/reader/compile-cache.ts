// Keeps what each file of a folder compiles to from one start to the next, by the file's content. It is only a memo: a
// cache that is missing, damaged or from another build gives the same library, more slowly.

import { hash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { deserialize, serialize } from "node:v8";
import type { CompiledFile } from "../formats/compile.js";
import { digestOf } from "../formats/digest.js";
import type { Lookup, References } from "./folder/references.js";

interface Memo {
  compiled: CompiledFile;
  /** What each tag named, and what that gave. */
  lookups: { reference: string; isAttached: boolean; outcome: string }[];
}

const FORMAT_VERSION = 1;
/** The name of the bundle's file has a hash of the code that compiles. */
const HEADING = `${FORMAT_VERSION} ${import.meta.url}`;
const CHECKSUM_LENGTH = 64;
const MOST_FOLDERS = 50;

export class CompileCache {
  readonly #path: string;
  readonly #stored: ReadonlyMap<string, Memo>;
  readonly #used = new Map<string, Memo>();
  #hasNews = false;

  /** `location` is the library's. */
  constructor(dataFolder: string, location: string) {
    this.#path = join(dataFolder, "compiled", hash("sha256", location).slice(0, 24));
    this.#stored = read(this.#path);
  }

  /** `setting` has all that `compile` depends on besides the bytes, and the files that it asks `references` for. */
  async compile(
    setting: string,
    bytes: Buffer,
    references: References,
    compile: () => Promise<CompiledFile>,
  ): Promise<CompiledFile> {
    const key = `${digestOf(bytes)} ${setting}`;
    let memo = this.#stored.get(key);
    const lookups = memo?.lookups.map(({ reference, isAttached }) => references.lookUp(reference, isAttached)) ?? [];
    if (memo?.lookups.every(({ outcome }, index) => outcome === describe(lookups[index] as Lookup))) {
      references.lookups.push(...lookups);
    } else {
      const compiled = await compile();
      const made = references.lookups.map((lookup) => ({
        reference: lookup.reference,
        isAttached: lookup.isAttached,
        outcome: describe(lookup),
      }));
      memo = { compiled, lookups: made };
      this.#hasNews = true;
    }
    this.#used.set(key, memo);
    return memo.compiled;
  }

  /** Keeps only what this start has used. */
  save(): void {
    if (!this.#hasNews && this.#used.size === this.#stored.size) return;
    const folder = dirname(this.#path);
    const draft = `${this.#path}.${process.pid}`;
    try {
      const body = serialize([HEADING, this.#used]);
      // It has text from restricted files.
      mkdirSync(dirname(folder), { recursive: true });
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      writeFileSync(draft, Buffer.concat([Buffer.from(hash("sha256", body)), body]), { mode: 0o600, flag: "wx" });
      renameSync(draft, this.#path);
      removeOldest(folder);
    } catch {
      // The next start compiles again.
    }
  }
}

function read(path: string): ReadonlyMap<string, Memo> {
  try {
    const bytes = readFileSync(path);
    const body = bytes.subarray(CHECKSUM_LENGTH);
    const isOwn = statSync(path).uid === (process.getuid?.() ?? 0);
    const isWhole = bytes.toString("latin1", 0, CHECKSUM_LENGTH) === hash("sha256", body);
    const [heading, memos] = isOwn && isWhole ? deserialize(body) : [];
    return heading === HEADING ? memos : new Map();
  } catch {
    return new Map();
  }
}

function describe({ found, fault }: Lookup): string {
  return found ? `${digestOf(found.bytes)} ${found.path}` : `${fault}`;
}

function removeOldest(folder: string): void {
  const files = readdirSync(folder).map((name) => join(folder, name));
  if (files.length <= MOST_FOLDERS) return;
  const times = new Map(files.map((path) => [path, statSync(path).mtimeMs]));
  const newestFirst = files.sort((a, b) => (times.get(b) as number) - (times.get(a) as number));
  for (const path of newestFirst.slice(MOST_FOLDERS)) rmSync(path, { force: true });
}
