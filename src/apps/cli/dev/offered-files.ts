import { lstat, readFile } from "node:fs/promises";
import type { SourcePlace } from "./contract.js";
import type { ItemQuery } from "./inventory.js";

/** The files that the page has been pointed to, which are the only ones that it may read. */
export class OfferedFiles {
  readonly #definitions = new Set<string>();
  readonly #lastPlaces = new Map<string, SourcePlace>();
  readonly #faulty = new Set<string>();

  /** The place where an item is defined. Gives that, or else its last: a file that breaks takes its prompt with it. */
  offerDefinition({ kind, key }: ItemQuery, place: SourcePlace | undefined): SourcePlace | undefined {
    if (!place) return this.#lastPlaces.get(`${kind}:${key}`);
    this.#definitions.add(place.file);
    this.#lastPlaces.set(`${kind}:${key}`, place);
    return place;
  }

  /** The place of a problem. It stays readable once that is mended, since the page may still show it. */
  offerFault(place: SourcePlace | undefined): void {
    if (place) this.#faulty.add(place.file);
  }

  /** Undefined for any other file, and for a link whose very problem may be that it leads out of the folder. */
  async read(file: string): Promise<string | undefined> {
    const isOffered = this.#definitions.has(file) || (this.#faulty.has(file) && (await lstat(file)).isFile());
    return isOffered ? readFile(file, "utf8") : undefined;
  }
}
