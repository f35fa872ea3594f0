// Where the record of deliveries is kept: one small text for each person and host.

import { randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Store } from "../../framework/cluster/cluster.js";
import { DAY_MS } from "./days.js";
import { FOLDER_MODE, unlessMissing } from "./folder-parts.js";
import { RETENTION_DAYS } from "./types.js";

export interface DeliveryRecords {
  ids(): Promise<string[]>;
  read(id: string): Promise<string | undefined>;
  write(id: string, text: string): Promise<void>;
  delete(id: string): Promise<void>;
}

const INDEX = "deliveries";
const LIFE_MS = RETENTION_DAYS * DAY_MS;
const EXTENSION = ".json";

export function recordsInStore(store: Store): DeliveryRecords {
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

export function recordsInFolder(folder: string): DeliveryRecords {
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
