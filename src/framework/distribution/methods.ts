// The server's side of `cuecard sync`. Its reads name no item, so they do not count as uses of one.

import { fromUint8Array } from "js-base64";
import QuickLRU from "quick-lru";
import type { Call } from "../core/call.js";
import type { Method, Methods } from "../core/method.js";
import type { MethodTable } from "../core/method-table.js";
import type { Resolver } from "../core/resolver.js";
import { MCPError } from "../protocol/errors.js";
import { isStringList } from "../protocol/guards.js";
import { MOST_DIGESTS, MOST_READ_BYTES, SYNC_LIST, SYNC_READ } from "../protocol/sync.js";
import { ensured } from "../support/maps.js";
import type { Offer } from "./offer.js";

const MOST_SHARES = 16;

/** The methods that give the text of a prompt or skill. */
const READS = ["prompts/get", "resources/read", "skills/get"];
const IS_WRAPPED = "the server's middleware may change or guard it";

/** The code that makes an offer loads with the first sync. */
type LoadOffer = () => Promise<Offer>;

/** `name` is what the library is called. */
export function syncMethods(resolver: Resolver, methods: Pick<MethodTable, "hasOwnMiddleware">, name: string): Methods {
  /** A file would get past such middleware, unless the program has some for sync too. */
  const isWrapped = (): boolean =>
    READS.some((read) => methods.hasOwnMiddleware(read)) && !methods.hasOwnMiddleware(SYNC_READ);
  const offers = new QuickLRU<string, Promise<Offer>>({ maxSize: MOST_SHARES });
  let revision = resolver.revision;

  function offerFor(call: Call): LoadOffer {
    const withheld = isWrapped() ? IS_WRAPPED : undefined;
    const view = resolver.viewOf(call);
    if (revision !== resolver.revision) offers.clear();
    revision = resolver.revision;
    const key = `${revision} ${withheld} ${view.key}`;
    return () => ensured(offers, key, async () => (await import("./offer.js")).makeOffer(view, name, withheld));
  }

  const list: Method<LoadOffer> = {
    resolve: (_, call) => offerFor(call),
    async run(loadOffer, { unless }) {
      const incomplete = resolver.isIncomplete || undefined;
      const { listed, tag, withheld } = await loadOffer();
      return { tag, ...(unless !== tag && listed), withheld, incomplete };
    },
  };

  const read: Method<{ digests: string[]; loadOffer: LoadOffer }> = {
    resolve({ digests }, call) {
      if (isWrapped()) throw new MCPError(`No file is given out, since ${IS_WRAPPED}.`);
      if (!isStringList(digests) || digests.length > MOST_DIGESTS) {
        throw new MCPError(`The parameter 'digests' must be a list of at most ${MOST_DIGESTS} strings.`);
      }
      return { digests, loadOffer: offerFor(call) };
    },
    async run({ digests, loadOffer }) {
      // The catalogue asks for none, to learn whether it may show files.
      if (digests.length === 0) return { contents: [] };
      const { contents } = await loadOffer();
      const files = digests.map((digest) => contents.get(digest));
      if (files.reduce((sum, bytes) => sum + (bytes?.length ?? 0), 0) > MOST_READ_BYTES) {
        throw new MCPError("Those files are larger than 32 MiB together. Ask for fewer at a time.");
      }
      return { contents: files.map((bytes) => (bytes ? fromUint8Array(bytes) : null)) };
    },
  };

  return { [SYNC_LIST]: list, [SYNC_READ]: read };
}
