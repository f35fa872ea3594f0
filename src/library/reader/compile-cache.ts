// Keeps what each file of a folder compiles to from one start to the next, by the file's content. It is only a memo: a
// cache that is missing, damaged or from another build gives the same library, more slowly.

import { hash } from "node:crypto";
import { dirname, join } from "node:path";
import { deserialize, serialize } from "node:v8";
import type { CompiledFile } from "../formats/compile.js";
import { digestOf } from "../formats/digest.js";
import type { Lookup, References } from "./folder/references.js";

// An import of this module would load its streams and promises too, at every start.
const { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } =
  process.getBuiltinModule("node:fs");

interface Memo {
  compiled: CompiledFile;
  lookups: StoredLookup[];
}

/** What a tag named, and what that gave. */
interface StoredLookup {
  reference: string;
  isAttached: boolean;
  outcome: string;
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
    this.#stored = readMemos(this.#path);
  }

  /** `setting` has all that `compile` depends on besides the bytes, and the files that it asks `references` for. */
  async compile(
    setting: string,
    bytes: Buffer,
    references: References,
    compile: () => Promise<CompiledFile>,
  ): Promise<CompiledFile> {
    const key = `${digestOf(bytes)} ${setting}`;
    const memo = this.#stored.get(key);
    const lookups = memo && repeatLookups(memo, references);
    if (lookups) {
      references.lookups.push(...lookups);
      this.#used.set(key, memo);
      return memo.compiled;
    }
    const compiled = await compile();
    // An error may be the machine's and pass, as when the code for templates could not be loaded.
    if (compiled.problems.some(({ severity }) => severity === "error")) return compiled;
    this.#used.set(key, { compiled, lookups: references.lookups.map(toStoredLookup) });
    this.#hasNews = true;
    return compiled;
  }

  /** Keeps only what this start has used. */
  save(): void {
    if (!this.#hasNews && this.#used.size === this.#stored.size) return;
    const folder = dirname(this.#path);
    const draft = `${this.#path}.${process.pid}`;
    try {
      const body = serialize([HEADING, this.#used]);
      mkdirSync(dirname(folder), { recursive: true });
      // It has text from restricted files, so only its user may read it.
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      // A write that failed may have left one, and in a container each start has the same process id.
      rmSync(draft, { force: true });
      writeFileSync(draft, Buffer.concat([Buffer.from(hash("sha256", body)), body]), { mode: 0o600, flag: "wx" });
      renameSync(draft, this.#path);
      removeOldest(folder);
    } catch {
      // The next start compiles again.
    }
  }
}

function readMemos(path: string): ReadonlyMap<string, Memo> {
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

/** The memo's look-ups as they are now, if each still gives the same. */
function repeatLookups(memo: Memo, references: References): Lookup[] | undefined {
  const lookups: Lookup[] = [];
  for (const { reference, isAttached, outcome } of memo.lookups) {
    const lookup = references.lookUp(reference, isAttached);
    if (toStoredLookup(lookup).outcome !== outcome) return undefined;
    lookups.push(lookup);
  }
  return lookups;
}

function toStoredLookup({ reference, isAttached, found, fault }: Lookup): StoredLookup {
  return { reference, isAttached, outcome: found ? `${digestOf(found.bytes)} ${found.path}` : `${fault}` };
}

function removeOldest(folder: string): void {
  const files = readdirSync(folder).map((name) => join(folder, name));
  if (files.length <= MOST_FOLDERS) return;
  const times = new Map(files.map((path) => [path, statSync(path).mtimeMs]));
  const newestFirst = files.sort((a, b) => (times.get(b) as number) - (times.get(a) as number));
  for (const path of newestFirst.slice(MOST_FOLDERS)) rmSync(path, { force: true });
}
