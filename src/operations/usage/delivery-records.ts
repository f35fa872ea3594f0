// Where the record of deliveries is kept: one small text for each person and host.

import { randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Store } from "../../framework/cluster/cluster.js";
import type { ServerInternals } from "../../framework/server/internals.js";
import { DAY_MS } from "./days.js";
import { FOLDER_MODE, unlessMissing } from "./folder-parts.js";
import { RETENTION_DAYS } from "./types.js";

export interface DeliveryRecords {
  ids(): Promise<string[]>;
  read(id: string): Promise<string | undefined>;
  write(id: string, text: string): Promise<void>;
  delete(id: string): Promise<void>;
}

const LIFE_MS = RETENTION_DAYS * DAY_MS;
const EXTENSION = ".json";

/** In the folder if there is one, in Redis if there is that, and otherwise in memory. */
export function recordPlaces(server: ServerInternals, index: string, folder: string | undefined): DeliveryRecords[] {
  const inFolder = folder === undefined ? [] : [recordsInFolder(folder)];
  if (folder !== undefined && !server.settings.cluster) return inFolder;
  return [...inFolder, recordsInStore(server.serving.parts.store, index)];
}

function recordsInStore(store: Store, index: string): DeliveryRecords {
  return {
    ids: () => store.members(index),
    read: (id) => store.get(`${index}:${id}`),
    async write(id, text) {
      await Promise.all([store.set(`${index}:${id}`, text, LIFE_MS), store.addMember(index, id, LIFE_MS)]);
    },
    async delete(id) {
      await Promise.all([store.delete(`${index}:${id}`), store.removeMember(index, id)]);
    },
  };
}

function recordsInFolder(folder: string): DeliveryRecords {
  const place = (id: string): string => join(folder, id + EXTENSION);
  return {
    async ids() {
      const names = (await unlessMissing(readdir(folder))) ?? [];
      return names.filter((name) => name.endsWith(EXTENSION)).map((name) => name.slice(0, -EXTENSION.length));
    },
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
