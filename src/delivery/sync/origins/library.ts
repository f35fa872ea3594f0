import type { Client } from "../../../framework/client/client.js";
import { MOST_DIGESTS, SYNC_EXTENSION, SYNC_LIST, SYNC_READ, type SyncItem } from "../../../framework/protocol/sync.js";
import { checkedListing, mismatchOf, sizeOf } from "./checks.js";
import type { Content, Fault, Fetched, Listing, Origin } from "./origin.js";

const BATCH_BYTES = 4 * 2 ** 20;
const INCOMPLETE: Fault = { id: "", reason: "Part of the library cannot be read, so nothing is removed." };

/** A Cuecard server, in this process or elsewhere. */
export class LibraryOrigin implements Origin {
  readonly #client: Client;
  /** With this, a run that is watching asks again for a few bytes. */
  #last: { tag: unknown; listing: Listing } | undefined;

  constructor(client: Client) {
    this.#client = client;
  }

  async list(): Promise<Listing> {
    const { tag, items, incomplete } = await this.#client.request(SYNC_LIST, { unless: this.#last?.tag });
    if (!this.#last || items !== undefined || tag === undefined || tag !== this.#last.tag) {
      this.#last = { tag, listing: checkedListing(SYNC_EXTENSION, items) };
    }
    const { listing } = this.#last;
    return incomplete ? { ...listing, faults: [...listing.faults, INCOMPLETE] } : listing;
  }

  async *read(items: SyncItem[]): AsyncGenerator<Fetched> {
    for (const batch of batchesOf(items)) {
      const digests = [...new Set(batch.flatMap(({ files }) => files.map(({ digest }) => digest)))];
      const { contents } = await this.#client.request(SYNC_READ, { digests });
      const encoded = new Map<string, unknown>(digests.map((digest, index) => [digest, contents?.[index]]));
      for (const item of batch) yield fetched(item, encoded);
    }
  }
}

function fetched(item: SyncItem, encoded: Map<string, unknown>): Fetched {
  const contents: Content[] = [];
  for (const file of item.files) {
    const base64 = encoded.get(file.digest);
    if (typeof base64 !== "string") return { item, fault: "it changed on the server during this run" };
    const bytes = Buffer.from(base64, "base64");
    const fault = mismatchOf(file, bytes);
    if (fault) return { item, fault };
    contents.push({ ...file, bytes });
  }
  return { item, contents };
}

function batchesOf(items: SyncItem[]): SyncItem[][] {
  const batches: SyncItem[][] = [];
  let [bytes, files] = [Number.POSITIVE_INFINITY, 0];
  for (const item of items) {
    if (bytes >= BATCH_BYTES || files + item.files.length > MOST_DIGESTS) {
      batches.push([]);
      [bytes, files] = [0, 0];
    }
    batches.at(-1)?.push(item);
    bytes += sizeOf(item.files);
    files += item.files.length;
  }
  return batches;
}
