import QuickLRU from "quick-lru";
import type { CodeKind, Entry, Items, Kind } from "./entry.js";
import { TemplateIndex } from "./template-index.js";

/** How many removed items keep their place for when they come back. */
const MOST_REMEMBERED = 20_000;

/** What a program registers, one item at a time. Each has exactly one name. */
export class CodeSource {
  readonly #entries: { [K in Kind]?: Map<string, Entry<K>> } = {
    prompt: new Map(),
    tool: new Map(),
    resource: new Map(),
    template: new Map(),
  };
  readonly #formerPlaces = new QuickLRU<string, string>({ maxSize: MOST_REMEMBERED });
  #count = 0;
  #templates: TemplateIndex | undefined;

  get templates(): TemplateIndex {
    this.#templates ??= new TemplateIndex(this.entries("template"));
    return this.#templates;
  }

  get<K extends Kind>(kind: K, name: string): Entry<K> | undefined {
    return this.#entries[kind]?.get(name);
  }

  /** In the order of first registration. */
  entries<K extends Kind>(kind: K): Entry<K>[] {
    return [...(this.#entries[kind]?.values() ?? [])].sort((a, b) => (a.place < b.place ? -1 : 1));
  }

  add<K extends CodeKind>(kind: K, item: Items[K]): Entry<K> {
    // A leading 0 puts code before every library.
    const place = this.#formerPlaces.get(`${kind}:${item.key}`) ?? String(++this.#count).padStart(16, "0");
    const entry: Entry<K> = { item, rule: item.rule, names: [item.key], place };
    this.#entries[kind]?.set(item.key, entry);
    if (kind === "template") this.#templates = undefined;
    return entry;
  }

  remove<K extends Kind>(kind: K, name: string): Entry<K> | undefined {
    const entry = this.get(kind, name);
    if (!entry) return undefined;
    this.#entries[kind]?.delete(name);
    this.#formerPlaces.set(`${kind}:${name}`, entry.place);
    if (kind === "template") this.#templates = undefined;
    return entry;
  }
}
