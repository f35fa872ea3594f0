import { RemovedKeyError } from "../../../framework/client/endpoint.js";
import type { HttpClient } from "../../../framework/client/http-client.js";
import { SYNC_EXTENSION } from "../../../framework/protocol/sync.js";
import { SKILLS_EXTENSION } from "../../../framework/protocol/versions.js";
import { LibraryOrigin } from "./library.js";
import type { FetchedOrder, FileOrder, ListRequest, ShareListing, ShareOrigin } from "./origin.js";

/** A running server: all of its library if it is Cuecard, and otherwise its skills. */
export class ServerOrigin implements ShareOrigin {
  readonly #client: HttpClient;
  #origin: ShareOrigin;

  constructor(client: HttpClient) {
    this.#client = client;
    this.#origin = new LibraryOrigin(client);
  }

  async list(asking: ListRequest): Promise<ShareListing> {
    try {
      // This saves a request. And a server that has lost the extension is an error, not a library without prompts.
      if (asking.protocol !== SYNC_EXTENSION) this.#origin = await this.#discover();
      const listing = await this.#origin.list(asking);
      if (listing.omitsRules && this.#client.endpoint.sentToken) markRestricted(listing);
      return listing;
    } catch (error) {
      if (!(error instanceof RemovedKeyError)) throw error;
      return { protocol: asking.protocol, share: { name: "", sources: [] }, faults: [], isKeyRemoved: true };
    }
  }

  read<T extends FileOrder>(orders: T[]): AsyncIterable<FetchedOrder<T>> {
    return this.#origin.read(orders);
  }

  async #discover(): Promise<ShareOrigin> {
    const { extensions } = await this.#client.discover();
    if (extensions?.[SYNC_EXTENSION]) return new LibraryOrigin(this.#client);
    if (extensions?.[SKILLS_EXTENSION]) return new (await import("./skills.js")).SkillsOrigin(this.#client);
    throw new Error(`${this.#client.endpoint.url} serves no prompt files or skills, so there is nothing to sync.`);
  }
}

/** Any of it may have been given for the token's sake, so none may go into a project. */
function markRestricted({ share }: ShareListing): void {
  for (const { items } of share.sources) for (const item of items) item.isRestricted = true;
}
