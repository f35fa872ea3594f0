// Parts in a folder, as DAY/ID.json. Any number of processes may share it.

import { accessSync, constants, mkdirSync } from "node:fs";
import { mkdir, readdir, readFile, rename, rm, unlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../../framework/support/errors.js";
import { DAY_MS, DAYS_TO_TRUST_CLOCK, lifeLeftMs, utcDay } from "./days.js";
import { FOLDER_MODE, listIds, unlessMissing } from "./folder.js";
import type { PartStore } from "./part.js";
import { RETENTION_DAYS } from "./types.js";

const PART = ".json";
/** An empty file beside a part whose writer has closed. */
const FREE = ".free";

export class FolderParts implements PartStore {
  readonly name = "the data folder";
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
    try {
      mkdirSync(folder, { recursive: true, mode: FOLDER_MODE });
      accessSync(folder, constants.W_OK);
    } catch (error) {
      throw new Error(`Usage figures cannot be kept in '${folder}': ${messageOf(error)}`);
    }
  }

  ids(day: string): Promise<string[]> {
    return listIds(join(this.#folder, day), PART);
  }

  read(day: string, id: string): Promise<string | undefined> {
    return unlessMissing(readFile(this.#path(day, id, PART), "utf8"));
  }

  /** A reader, or a crash, finds the old part or the new one. */
  async write(day: string, id: string, text: string): Promise<void> {
    const draft = this.#path(day, id, ".tmp");
    await mkdir(join(this.#folder, day), { recursive: true, mode: FOLDER_MODE });
    await writeFile(draft, text, { flush: true });
    await rename(draft, this.#path(day, id, PART));
  }

  /** Lets the next process go on with a part, so that short-lived servers do not leave a file each. */
  free(day: string, id: string): Promise<void> {
    return writeFile(this.#path(day, id, FREE), "");
  }

  /** Becomes the writer of a free part, if there is one. Only one process can succeed in deleting its marker. */
  async take(day: string): Promise<string | undefined> {
    for (const id of await listIds(join(this.#folder, day), FREE)) {
      if (await unlessMissing(unlink(this.#path(day, id, FREE)).then(() => true))) return id;
    }
    return undefined;
  }

  /** A long gap in the figures may be a clock that is wrong, so what lies before one waits for a week of new figures. */
  async deleteExpired(): Promise<void> {
    const names = (await unlessMissing(readdir(this.#folder))) ?? [];
    const days = names.filter((name) => /^\d{4}-\d\d-\d\d$/.test(name)).sort();
    const expired = days.filter((day) => lifeLeftMs(day) <= 0);
    const today = utcDay(Date.now());
    const recent = days.slice(expired.length).filter((day) => day <= today);
    const gapMs = Date.parse(recent[0] ?? today) - Date.parse(expired.at(-1) ?? today);
    if (gapMs > RETENTION_DAYS * DAY_MS && recent.length < DAYS_TO_TRUST_CLOCK) return;
    for (const day of expired) await rm(join(this.#folder, day), { recursive: true, force: true });
  }

  #path(day: string, id: string, extension: string): string {
    return join(this.#folder, day, id + extension);
  }
}
