import { lstat, readFile } from "node:fs/promises";
import type { Place } from "./contract.js";

/** The files that the page has been pointed to, which are the only ones that it may read. */
export class Sources {
  readonly #definitions = new Set<string>();
  readonly #faulty = new Set<string>();

  /** The place where an item is defined. */
  offerDefinition(place: Place | undefined): void {
    if (place) this.#definitions.add(place.file);
  }

  /** The place of a problem. It stays readable once that is mended, since the page may still show it. */
  offerFault(place: Place | undefined): void {
    if (place) this.#faulty.add(place.file);
  }

  /** Undefined for any other file, and for a link whose very problem may be that it leads out of the folder. */
  async read(file: string): Promise<string | undefined> {
    const isOffered = this.#definitions.has(file) || (this.#faulty.has(file) && (await lstat(file)).isFile());
    return isOffered ? readFile(file, "utf8") : undefined;
  }
}
