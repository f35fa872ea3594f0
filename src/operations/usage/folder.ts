// What the figures and the record of deliveries both need of the data folder.

import { readdir } from "node:fs/promises";
import { codeOf } from "../../framework/support/errors.js";

/** The files name people, and restricted prompts. */
export const FOLDER_MODE = 0o770;

export function unlessMissing<T>(work: Promise<T>): Promise<T | undefined> {
  return work.catch((error) => (codeOf(error) === "ENOENT" ? undefined : Promise.reject(error)));
}

/** The names of the files that have this extension, without it. */
export async function listIds(folder: string, extension: string): Promise<string[]> {
  const names = (await unlessMissing(readdir(folder))) ?? [];
  return names.filter((name) => name.endsWith(extension)).map((name) => name.slice(0, -extension.length));
}
