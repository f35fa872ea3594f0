// Where histories are kept, as text: in a folder, in Redis or in memory.

import { randomUUID } from "node:crypto";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Store } from "../../framework/cluster/cluster.js";
import type { ServerInternals } from "../../framework/server/internals.js";
import { DAY_MS } from "./days.js";
import { FOLDER_MODE, listIds, unlessMissing } from "./folder.js";
import { RETENTION_DAYS } from "./types.js";

export interface HistoryStore {
  ids(): Promise<string[]>;
  read(id: string): Promise<string | undefined>;
  write(id: string, text: string): Promise<void>;
  delete(id: string): Promise<void>;
}

const LIFE_MS = RETENTION_DAYS * DAY_MS;
const EXTENSION = ".json";
const INDEX = "deliveries";

/** In the folder if there is one, in Redis if there is that, and otherwise in memory. */
export function historyStores(server: ServerInternals, folder: string | undefined): HistoryStore[] {
  const inFolder = folder === undefined ? [] : [folderHistories(folder)];
  if (folder !== undefined && !server.settings.cluster) return inFolder;
  return [...inFolder, keyedHistories(server.serving.parts.store)];
}

function keyedHistories(store: Store): HistoryStore {
  return {
    ids: () => store.members(INDEX),
    read: (id) => store.get(`${INDEX}:${id}`),
    async write(id, text) {
      await Promise.all([store.set(`${INDEX}:${id}`, text, LIFE_MS), store.addMember(INDEX, id, LIFE_MS)]);
    },
    async delete(id) {
      await Promise.all([store.delete(`${INDEX}:${id}`), store.removeMember(INDEX, id)]);
    },
  };
}

function folderHistories(folder: string): HistoryStore {
  const place = (id: string): string => join(folder, id + EXTENSION);
  return {
    ids: () => listIds(folder, EXTENSION),
    read: (id) => unlessMissing(readFile(place(id), "utf8")),
    async write(id, text) {
      const draft = join(folder, `${randomUUID()}.tmp`);
      await mkdir(folder, { recursive: true, mode: FOLDER_MODE });
      try {
        await writeFile(draft, text);
        await rename(draft, place(id));
      } finally {
        await rm(draft, { force: true });
      }
    },
    delete: (id) => rm(place(id), { force: true }),
  };
}
