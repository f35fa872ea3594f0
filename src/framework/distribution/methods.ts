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
import { collectShare } from "../share/collect.js";
import type { Contents } from "../share/share.js";
import { sha256 } from "../support/hashes.js";
import { ensured } from "../support/maps.js";
import { type ListedShare, listShare } from "./listed-share.js";

const MOST_SHARES = 16;

/** The methods that give the text of a prompt or skill. */
const READS = ["prompts/get", "resources/read", "skills/get"];
const IS_WRAPPED = "the server's middleware may change or guard it";

interface Offer {
  listed: ListedShare;
  /** Equal for equal shares, on any replica. */
  tag: Promise<string>;
  contents: Contents;
  withheld: string | undefined;
}

/** `name` is what the library is called. */
export function syncMethods(resolver: Resolver, methods: Pick<MethodTable, "hasOwnMiddleware">, name: string): Methods {
  /** A file would get past such middleware, unless the program has some for sync too. */
  const isWrapped = (): boolean =>
    READS.some((read) => methods.hasOwnMiddleware(read)) && !methods.hasOwnMiddleware(SYNC_READ);
  const offers = new QuickLRU<string, Offer>({ maxSize: MOST_SHARES });
  let revision = resolver.revision;

  function offerFor(call: Call): Offer {
    const withheld = isWrapped() ? IS_WRAPPED : undefined;
    const view = resolver.viewOf(call);
    if (revision !== resolver.revision) offers.clear();
    revision = resolver.revision;
    return ensured(offers, `${withheld} ${view.key}`, () => {
      const { share, contents } = collectShare(view, name, withheld);
      const listed = listShare(share);
      return { listed, tag: sha256(JSON.stringify(listed)), contents, withheld };
    });
  }

  const list: Method<Offer> = {
    resolve: (_, call) => offerFor(call),
    async run({ listed, withheld, ...offer }, { unless }) {
      const tag = await offer.tag;
      return { tag, ...(unless !== tag && listed), withheld, incomplete: resolver.isIncomplete || undefined };
    },
  };

  const read: Method<(Uint8Array | undefined)[]> = {
    resolve({ digests }, call) {
      if (isWrapped()) throw new MCPError(`No file is given out, since ${IS_WRAPPED}.`);
      if (!isStringList(digests) || digests.length > MOST_DIGESTS) {
        throw new MCPError(`The parameter 'digests' must be a list of at most ${MOST_DIGESTS} strings.`);
      }
      const { contents } = offerFor(call);
      const files = digests.map((digest) => contents.get(digest));
      if (files.reduce((sum, bytes) => sum + (bytes?.length ?? 0), 0) <= MOST_READ_BYTES) return files;
      throw new MCPError("Those files are larger than 32 MiB together. Ask for fewer at a time.");
    },
    run: (files) => ({ contents: files.map((bytes) => (bytes ? fromUint8Array(bytes) : null)) }),
  };

  return { [SYNC_LIST]: list, [SYNC_READ]: read };
}
