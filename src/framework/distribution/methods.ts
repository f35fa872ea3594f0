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
import { type Share, shareOf } from "./share.js";

const MOST_SHARES = 16;

/** The methods that give the text of a prompt or skill. */
const READS = ["prompts/get", "resources/read", "skills/get"];
const IS_WRAPPED = "the server's middleware may change or guard it";

export function syncMethods(resolver: Resolver, methods: Pick<MethodTable, "hasOwnMiddleware">): Methods {
  /** A file would get past such middleware, unless the program has some for sync too. */
  const isWrapped = (): boolean =>
    READS.some((name) => methods.hasOwnMiddleware(name)) && !methods.hasOwnMiddleware(SYNC_READ);
  const shares = new QuickLRU<string, Share>({ maxSize: MOST_SHARES });
  let revision = resolver.revision;

  function shareFor(call: Call): Share {
    const reason = isWrapped() ? IS_WRAPPED : undefined;
    const key = `${reason} ${resolver.viewOf(call).key}`;
    if (revision !== resolver.revision) shares.clear();
    revision = resolver.revision;
    const share = shares.get(key) ?? shareOf(resolver.list("prompt", call), resolver.list("bundle", call), reason);
    shares.set(key, share);
    return share;
  }

  const list: Method<Share> = {
    resolve: (_, call) => shareFor(call),
    async run(share, { unless }) {
      const tag = await share.tag;
      return { tag, items: unless === tag ? undefined : share.items, incomplete: resolver.isIncomplete || undefined };
    },
  };

  const read: Method<(Uint8Array | undefined)[]> = {
    resolve({ digests }, call) {
      if (isWrapped()) throw new MCPError(`No file is given out, since ${IS_WRAPPED}.`);
      if (!isStringList(digests) || digests.length > MOST_DIGESTS) {
        throw new MCPError(`The parameter 'digests' must be a list of at most ${MOST_DIGESTS} strings.`);
      }
      const { bytesByDigest } = shareFor(call);
      const files = digests.map((digest) => bytesByDigest.get(digest));
      if (files.reduce((sum, bytes) => sum + (bytes?.length ?? 0), 0) <= MOST_READ_BYTES) return files;
      throw new MCPError("Those files are larger than 32 MiB together. Ask for fewer at a time.");
    },
    run: (files) => ({ contents: files.map((bytes) => (bytes ? fromUint8Array(bytes) : null)) }),
  };

  return { [SYNC_LIST]: list, [SYNC_READ]: read };
}
