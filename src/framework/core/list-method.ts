import { decode, encodeURL } from "js-base64";
import { EncodedList } from "../protocol/encoded-list.js";
import { MCPError } from "../protocol/errors.js";
import { stringParam } from "../protocol/guards.js";
import type { CacheHints, JsonObject } from "../protocol/types.js";
import type { Call } from "./call.js";
import type { Fit } from "./fit.js";
import type { Method } from "./method.js";
import { type Page, PageCache } from "./page-cache.js";
import type { Resolver } from "./resolver.js";
import type { CoreOptions } from "./settings.js";

export interface Row {
  /** What the listing has under the list's `keyField`. */
  readonly key: string;
  /** Rows are in the order of this text. */
  readonly place: string;
  listing(): object;
}

interface List {
  /** The member of the result that holds the list. */
  readonly field: string;
  /** The member of a listing that names it. */
  readonly keyField: string;
  /** All that the caller sees, in order. It runs only when a page is not in the cache. */
  rows(call: Call, fit: Fit): Row[];
  /** The place of the row that a cursor names, also if it has gone since. */
  placeOf(key: string, call: Call): string | undefined;
}

const BASE64URL = /^(?:[\w-]{4}){0,4096}(?:[\w-]{2,3})?$/;

/** Makes the methods that list. Callers with the same view and fit share a page's bytes. */
export class Lists {
  readonly #resolver: Resolver;
  readonly #pageSize: number;
  readonly #ttlMs: number | undefined;
  readonly #cache = new PageCache();

  constructor(resolver: Resolver, { pageSize = Number.POSITIVE_INFINITY, listTtlMs }: CoreOptions) {
    this.#resolver = resolver;
    this.#pageSize = pageSize;
    this.#ttlMs = listTtlMs;
  }

  method(list: List): Method<string> {
    return {
      resolve: ({ cursor }, call) =>
        cursor === undefined || cursor === null ? "" : this.#placeOf(list, stringParam(cursor, "cursor"), call),
      run: (after, _params, _ctx, call) => this.#page(list, after, call),
      check: (result, call, isMadeForView) => ({
        ...(isMadeForView ? result : this.#filter(list, result, call)),
        // Middleware may have fitted the list to the caller.
        ...cacheHints(call, result.ttlMs as number, false),
      }),
    };
  }

  #page(list: List, after: string, call: Call): EncodedList {
    const resolver = this.#resolver;
    const { fit } = call;
    const key = `${list.field} ${fit.key} ${after}`;
    const { tail, nextCursor } = this.#cache.get(resolver.revision, resolver.viewOf(call).key, key, (): Page => {
      const rest = list.rows(call, fit).filter(({ place }) => place > after);
      const shown = rest.slice(0, this.#pageSize);
      const tail = EncodedList.encodeTail(shown.map((row) => row.listing()));
      return { tail, nextCursor: rest.length > shown.length ? cursorOf(list, shown.at(-1)?.key) : undefined };
    });
    const hints = cacheHints(call, this.#ttlMs, resolver.isOpenToAll && fit.key === "");
    return new EncodedList(list.field, tail, { nextCursor, ...hints });
  }

  /** A cursor names the last row of a page. A number would tell how many rows the caller cannot see. */
  #placeOf(list: List, cursor: string, call: Call): string {
    const place = list.placeOf(keyIn(list, cursor), call);
    if (place === undefined) throw new MCPError("The cursor is not valid. List again from the start.");
    return place;
  }

  /**
   * A list that middleware has put together keeps only what the caller can see. If it was not even made from this call's
   * own, a listing may be another caller's under the same name, so the caller's own takes its place.
   */
  #filter(list: List, result: JsonObject, call: Call): JsonObject {
    const { field, keyField } = list;
    const listings = result[field] as JsonObject[];
    if (!Array.isArray(listings)) throw new TypeError(`Middleware gave a list without '${field}'`);
    const hasRun = call.dependsOnView;
    const visible = new Map(list.rows(call, call.fit).map((row) => [row.key, row]));
    const kept = listings.flatMap((listing): JsonObject[] => {
      const row = visible.get(listing[keyField] as string);
      return row ? [hasRun ? listing : (row.listing() as JsonObject)] : [];
    });
    const nextCursor = result.nextCursor ? cursorOf(list, kept.at(-1)?.[keyField] as string | undefined) : undefined;
    return { ...result, [field]: kept, nextCursor };
  }
}

function cursorOf({ field }: List, key: string | undefined): string | undefined {
  return key === undefined ? undefined : encodeURL(`${field}:${key}`);
}

function keyIn({ field }: List, cursor: string): string {
  const text = BASE64URL.test(cursor) ? decode(cursor) : "";
  return text.startsWith(`${field}:`) ? text.slice(field.length + 1) : "";
}

/** Only the modern era has these. Nothing served to a known caller may be shared with another. */
export function cacheHints({ client, caller }: Call, ttlMs: number | undefined, isSameForAll: boolean): CacheHints {
  return client.isModern ? { ttlMs: ttlMs ?? 0, cacheScope: isSameForAll && !caller ? "public" : "private" } : {};
}
