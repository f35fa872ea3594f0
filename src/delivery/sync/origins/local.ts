import { Caller, type LocalCaller } from "../../../framework/access/caller.js";
import { SYNC_EXTENSION } from "../../../framework/protocol/sync.js";
import { collectShare } from "../../../framework/share/collect.js";
import type { Contents } from "../../../framework/share/share.js";
import type { Registry } from "../../../framework/sources/registry.js";
import { type FetchedOrder, type FileOrder, INCOMPLETE, type ShareListing, type ShareOrigin } from "./origin.js";

/** A folder or a git URL that this process has read. It has no middleware, so nothing need go over the wire. */
export class LocalOrigin implements ShareOrigin {
  readonly #registry: Registry;
  readonly #name: string;
  readonly #caller: Caller | undefined;
  #contents: Contents = new Map();

  constructor(registry: Registry, name: string, caller: LocalCaller | undefined) {
    this.#registry = registry;
    this.#name = name;
    this.#caller = caller && Caller.local(caller);
  }

  async list(): Promise<ShareListing> {
    const { share, contents } = collectShare(this.#registry.viewFor(this.#caller), this.#name);
    this.#contents = contents;
    return { protocol: SYNC_EXTENSION, share, faults: this.#registry.isIncomplete ? [INCOMPLETE] : [] };
  }

  async *read<T extends FileOrder>(orders: T[]): AsyncGenerator<FetchedOrder<T>> {
    const contents = this.#contents;
    for (const order of orders) {
      const isThere = order.files.every(({ digest }) => contents.has(digest));
      yield isThere ? { order, contents } : { order, fault: "it changed during this run" };
    }
  }
}
