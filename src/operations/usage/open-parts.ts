import { setImmediate as nextTurn } from "node:timers/promises";
import { ensured } from "../../framework/support/maps.js";
import { DAY_MS, utcDay } from "./days.js";
import type { FolderParts } from "./folder-parts.js";
import { LedgerPart, talliesIn } from "./part.js";
import { Tally } from "./tally.js";
import type { Use } from "./uses.js";

/** What this process writes for one day. Both maps are by full name. */
class Day {
  readonly parts: LedgerPart[] = [];
  readonly holders = new Map<string, LedgerPart>();
  /** Those that have no part yet, since finding one may need the disk. */
  readonly unplaced = new Map<string, Tally>();
}

/** The parts that this process is the writer of. */
export class OpenParts {
  readonly #folder: FolderParts | undefined;
  /** By the time at which each begins. */
  readonly #days = new Map<number, Day>();
  #grown = new Set<LedgerPart>();

  constructor(folder: FolderParts | undefined) {
    this.#folder = folder;
  }

  get all(): LedgerPart[] {
    return [...this.#days.values()].flatMap(({ parts }) => parts);
  }

  get hasGrown(): boolean {
    return this.#grown.size > 0 || [...this.#days.values()].some(({ unplaced }) => unplaced.size > 0);
  }

  /** All that a call pays for. */
  addUse({ subject, host }: Use, pseudonym: number | undefined): void {
    const now = Date.now();
    const { holders, unplaced } = ensured(this.#days, now - (now % DAY_MS), () => new Day());
    const holder = holders.get(subject.fullName);
    const tally = ensured(holder?.tallies ?? unplaced, subject.fullName, () => new Tally(subject));
    tally.addUse(now, host, subject.version, pseudonym);
    if (holder) this.#grown.add(holder);
  }

  /** The parts that have grown since the last call. It is never called twice at once. */
  async takeGrown(): Promise<Set<LedgerPart>> {
    for (const [start, day] of this.#days) {
      for (const [fullName, tally] of day.unplaced) {
        while (!day.holders.has(fullName) && (day.parts.at(-1)?.isFull ?? true)) {
          await this.#openPart(utcDay(start), day);
        }
        const holder = ensured(day.holders, fullName, () => day.parts.at(-1) as LedgerPart);
        holder.add(tally.toJSON());
        day.unplaced.delete(fullName);
        this.#grown.add(holder);
      }
    }
    const grown = this.#grown;
    this.#grown = new Set();
    return grown;
  }

  /** Forgets the earlier days that have been saved whole. */
  forgetPast(isSaved: (part: LedgerPart) => boolean): void {
    for (const [start, { parts, unplaced }] of this.#days) {
      const isWhole = unplaced.size === 0 && parts.every((part) => isSaved(part) && !this.#grown.has(part));
      if (isWhole && start + DAY_MS <= Date.now()) this.#days.delete(start);
    }
  }

  async #openPart(date: string, { parts, holders }: Day): Promise<void> {
    await nextTurn();
    // A part that cannot be read is left as it is, and reports say so.
    const part = (await this.#takeFreePart(date).catch(() => undefined)) ?? new LedgerPart(date);
    parts.push(part);
    for (const fullName of part.tallies.keys()) holders.set(fullName, part);
  }

  async #takeFreePart(date: string): Promise<LedgerPart | undefined> {
    const id = await this.#folder?.take(date);
    const text = id && (await this.#folder?.read(date, id));
    if (!id || !text) return undefined;
    const part = new LedgerPart(date, id);
    for (const stored of talliesIn(date, id, text)) part.add(stored);
    return part;
  }
}
