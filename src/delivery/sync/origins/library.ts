import type { McpClient } from "../../../framework/client/client.js";
import {
  MOST_DIGESTS,
  MOST_READ_BYTES,
  SYNC_EXTENSION,
  SYNC_LIST,
  SYNC_READ,
} from "../../../framework/protocol/sync.js";
import type { SharedFile } from "../../../framework/share/share.js";
import { checkListing, findMismatch } from "./checks.js";
import {
  type FetchedOrder,
  type FileOrder,
  INCOMPLETE,
  type ListRequest,
  type ShareListing,
  type ShareOrigin,
} from "./origin.js";

const BATCH_BYTES = 4 * 2 ** 20;

/** A Cuecard server: one that is running, or a module's. */
export class LibraryOrigin implements ShareOrigin {
  readonly #client: McpClient;
  /** With this, a run that is watching asks again for a few bytes. */
  #last: { tag: unknown; listing: ShareListing } | undefined;

  constructor(client: McpClient) {
    this.#client = client;
  }

  async list({ hosts, isForHome }: ListRequest): Promise<ShareListing> {
    const listed = await this.#client.request(SYNC_LIST, { unless: this.#last?.tag, hosts, isForHome });
    const { tag, items, incomplete, withheld } = listed;
    if (!this.#last || items !== undefined || tag === undefined || tag !== this.#last.tag) {
      this.#last = { tag, listing: checkListing(SYNC_EXTENSION, listed) };
    }
    const { listing } = this.#last;
    const faults = incomplete ? [...listing.faults, INCOMPLETE] : listing.faults;
    return { ...listing, faults, withheld: typeof withheld === "string" ? withheld : undefined };
  }

  async *read<T extends FileOrder>(orders: T[]): AsyncGenerator<FetchedOrder<T>> {
    for (const batch of inBatches(orders, ({ files }) => files)) {
      const contents = await this.#download(batch.flatMap(({ files }) => files));
      for (const order of batch) {
        const fault = order.files.map((file) => findFault(file, contents.get(file.digest))).find(Boolean);
        yield fault ? { order, fault } : { order, contents };
      }
    }
  }

  /** One plugin may take several requests. */
  async #download(files: SharedFile[]): Promise<Map<string, Uint8Array>> {
    const readable = files.filter(({ size }) => size <= MOST_READ_BYTES);
    const distinct = new Map(readable.map((file) => [file.digest, file]));
    const downloaded = new Map<string, Uint8Array>();
    for (const batch of inBatches([...distinct.values()], (file) => [file])) {
      const digests = batch.map(({ digest }) => digest);
      const { contents } = await this.#client.request(SYNC_READ, { digests });
      for (const [index, digest] of digests.entries()) {
        const base64: unknown = contents?.[index];
        if (typeof base64 === "string") downloaded.set(digest, Buffer.from(base64, "base64"));
      }
    }
    return downloaded;
  }
}

function findFault(file: SharedFile, bytes: Uint8Array | undefined): string | undefined {
  if (file.size > MOST_READ_BYTES) return `'${file.path}' is larger than 32 MiB`;
  return bytes ? findMismatch(file, bytes) : "it changed on the server during this run";
}

/** A batch is small enough for one request, or else it has one member. */
function inBatches<T>(members: T[], filesIn: (member: T) => SharedFile[]): T[][] {
  const batches: T[][] = [];
  let bytes = Number.POSITIVE_INFINITY;
  let count = 0;
  for (const member of members) {
    const files = filesIn(member);
    const size = files.reduce((sum, file) => sum + file.size, 0);
    if (bytes + size > BATCH_BYTES || count + files.length > MOST_DIGESTS) {
      batches.push([]);
      bytes = 0;
      count = 0;
    }
    batches.at(-1)?.push(member);
    bytes += size;
    count += files.length;
  }
  return batches;
}
