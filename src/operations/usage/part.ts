// The figures are kept in parts. A part has one writer at a time, only grows, and is always written whole. So no lock
// is needed, a write can be repeated without counting anything twice, and of two copies the larger is the newer.

import { randomUUID } from "node:crypto";
import { DamagedFile, parseStored } from "../../framework/storage/stored.js";
import { ensured } from "../../framework/support/maps.js";
import { isStoredTally, type StoredTally, Tally } from "./tally.js";

const FORMAT_VERSION = 1;
/** It keeps each write short, however large the library is. */
const MOST_TALLIES = 250;

/** Where parts are kept, as text. */
export interface PartStore {
  /** For messages. */
  readonly name: string;
  ids(day: string): Promise<string[]>;
  read(day: string, id: string): Promise<string | undefined>;
  write(day: string, id: string, text: string): Promise<void>;
}

/** Some of one day's uses. */
export class LedgerPart {
  /** By full name. */
  readonly tallies = new Map<string, Tally>();

  constructor(
    readonly day: string,
    readonly id: string = randomUUID(),
  ) {}

  get isFull(): boolean {
    return this.tallies.size >= MOST_TALLIES;
  }

  add(stored: StoredTally): void {
    ensured(this.tallies, stored.fullName, () => new Tally(stored)).addAll(stored);
  }

  text(): string {
    return `${JSON.stringify({ version: FORMAT_VERSION, tallies: [...this.tallies.values()] })}\n`;
  }
}

/** Throws for a part that is damaged, or in a newer format. */
export function talliesIn(day: string, id: string, text: string): StoredTally[] {
  const place = `usage/${day}/${id}.json`;
  const { tallies } = parseStored(text, place, FORMAT_VERSION);
  if (Array.isArray(tallies) && tallies.every(isStoredTally)) return tallies;
  throw new DamagedFile(place);
}
