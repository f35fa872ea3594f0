// Counts distinct people in bounded space, without their names.

import { createHmac } from "node:crypto";
import QuickLRU from "quick-lru";
import { ensured } from "../../framework/support/maps.js";

const MOST_KEPT = 2000;
const MOST_REMEMBERED = 20_000;
const BYTES = 4;

export interface StoredPeople {
  /** Base64 of 32-bit numbers, in rising order. */
  pseudonyms: string;
  oneIn: number;
}

/** Gives each user id a 32-bit number. Without the secret, nobody can test which id a number stands for. */
export function pseudonymizer(secret: string): (userId: string) => number {
  const known = new QuickLRU<string, number>({ maxSize: MOST_REMEMBERED });
  const hash = (userId: string): number =>
    createHmac("sha256", secret).update(`cuecard usage ${userId}`).digest().readInt32BE();
  return (userId) => ensured(known, userId, () => hash(userId));
}

/**
 * A set of pseudonyms. When it is full it keeps only the multiples of 2, then of 4, and so on. Every replica thus keeps
 * the same sample of people, and sets can be joined without counting anybody twice.
 */
export class PeopleSample {
  readonly #sample = new Set<number>();
  #oneIn = 1;

  get count(): number {
    return this.#sample.size * this.#oneIn;
  }

  add(pseudonym: number): void {
    if (pseudonym % this.#oneIn !== 0) return;
    this.#sample.add(pseudonym);
    while (this.#sample.size > MOST_KEPT) this.#thinTo(2 * this.#oneIn);
  }

  addAll({ pseudonyms, oneIn }: StoredPeople): void {
    if (oneIn > this.#oneIn) this.#thinTo(oneIn);
    const bytes = Buffer.from(pseudonyms, "base64");
    for (let at = 0; at + BYTES <= bytes.length; at += BYTES) this.add(bytes.readInt32BE(at));
  }

  toJSON(): StoredPeople {
    const bytes = Buffer.alloc(BYTES * this.#sample.size);
    // Sorted, so that it does not tell who came first or last.
    for (const [index, each] of Int32Array.from(this.#sample).sort().entries()) bytes.writeInt32BE(each, BYTES * index);
    return { pseudonyms: bytes.toString("base64"), oneIn: this.#oneIn };
  }

  #thinTo(oneIn: number): void {
    this.#oneIn = oneIn;
    for (const pseudonym of this.#sample) if (pseudonym % oneIn !== 0) this.#sample.delete(pseudonym);
  }
}
