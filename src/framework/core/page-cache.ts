export interface Page {
  readonly tail: Uint8Array;
  /** Set if more follow. */
  readonly nextCursor: string | undefined;
}

const CAPACITY = 32 * 2 ** 20;
const MOST_PAGES = 4096;
/** However large they are, so that a large library's usual views stay. */
const FEWEST_PAGES = 4;

/** The encoded pages of all lists, for each view. A change empties it, and when it is full the oldest give way. */
export class PageCache {
  /** By the view and then the page: a view's key can be long, and a joined one would be hashed on every call. */
  readonly #views = new Map<string, Map<string, Page>>();
  #revision = 0;
  #bytes = 0;
  #pages = 0;

  get(revision: number, view: string, key: string, encode: () => Page): Page {
    if (revision !== this.#revision) for (const each of this.#views.keys()) this.#evict(each);
    this.#revision = revision;
    const known = this.#views.get(view)?.get(key);
    if (known) return known;

    const page = encode();
    for (const oldest of this.#views.keys()) {
      const isFull = this.#bytes + page.tail.length > CAPACITY || this.#pages >= MOST_PAGES;
      if (!isFull || this.#pages < FEWEST_PAGES) break;
      this.#evict(oldest);
    }
    this.#views.set(view, (this.#views.get(view) ?? new Map()).set(key, page));
    this.#bytes += page.tail.length;
    this.#pages++;
    return page;
  }

  #evict(view: string): void {
    for (const { tail } of this.#views.get(view)?.values() ?? []) {
      this.#bytes -= tail.length;
      this.#pages--;
    }
    this.#views.delete(view);
  }
}
