import { allOf, type Rule } from "../access/rule.js";
import { type Entry, type Kind, normalName, type Publication } from "./entry.js";
import type { Library, Named } from "./library.js";

/** An entry's claim to a name. */
export interface Claim<K extends Kind = Kind> {
  readonly entry: Entry<K>;
  /** Lower wins. An entry's short name beats another's longer name, and both beat an alias. */
  readonly tier: number;
  readonly depth: number;
}

export const Tier = { shortName: 0, longerName: 1, alias: 2 } as const;

const NONE: readonly never[] = [];

/** A library as one channel serves it, indexed by name. It never changes. */
export class Release {
  readonly commit: string | undefined;
  readonly #entries: { [K in Kind]?: Entry<K>[] } = { prompt: [], bundle: [] };
  readonly #claims: { [K in Kind]?: Map<string, Claim<K>[]> } = { prompt: new Map(), bundle: new Map() };
  readonly #aliases: ReadonlyMap<string, string>;
  readonly #library: Pick<Library, "sources" | "aliases">;

  /** `order` is the library's place among the server's, from 1. */
  constructor(
    { sources, aliases, commit }: Library,
    order: number,
    readonly channel: string | undefined,
  ) {
    this.commit = commit;
    this.#library = { sources, aliases };
    this.#aliases = new Map(Object.entries(aliases ?? {}).map(([alias, name]) => [normalName(alias), name]));
    for (const [index, source] of sources.entries()) {
      const published: Publication = { source, commit: commit ?? source.commit, channel };
      const outer = allOf(source.rules ?? NONE);
      const start = `1${digits(order)}${digits(index)}`;
      for (const prompt of source.prompts) {
        const rule = allOf([...(prompt.rules ?? NONE), prompt.item.rule], outer);
        this.#add("prompt", prompt, ".", { item: prompt.item, rule, published, prompt }, start + prompt.file.path);
      }
      for (const bundle of source.bundles) {
        const rule = allOf(bundle.rules ?? NONE, outer);
        this.#add("bundle", bundle, "/", { item: bundle, rule, published }, start + bundle.location.file);
      }
    }
    for (const entries of Object.values(this.#entries)) entries.sort((a, b) => (a.place < b.place ? -1 : 1));
  }

  /** Whether it would be the same if it were made again from these. */
  isOf({ sources, aliases, commit }: Library, channel: string | undefined): boolean {
    const isSameLibrary = sources === this.#library.sources && aliases === this.#library.aliases;
    return isSameLibrary && commit === this.commit && channel === this.channel;
  }

  entries<K extends Kind>(kind: K): readonly Entry<K>[] {
    return this.#entries[kind] ?? NONE;
  }

  /** In the order of their sources. The name must be in its normal spelling. */
  claims<K extends Kind>(kind: K, name: string): readonly Claim<K>[] {
    return this.#claims[kind]?.get(name) ?? NONE;
  }

  /** Every name that may give a prompt, in its normal spelling. */
  promptNames(): string[] {
    return [...(this.#claims.prompt?.keys() ?? NONE), ...this.#aliases.keys()];
  }

  /** The name of the prompt that the manifest gives for this one. */
  aliasFor(name: string): string | undefined {
    return this.#aliases.get(name);
  }

  #add<K extends Kind>(
    kind: K,
    named: Named,
    separator: string,
    parts: Omit<Entry<K>, "names" | "place"> & { published: Publication; rule: Rule | undefined },
    place: string,
  ): void {
    const { prefix } = parts.published.source;
    const prefixed = (name: string): string => (prefix ? prefix + separator + name : name);
    const names = named.names.map(prefixed) as [string, ...string[]];
    const entry: Entry<K> = { ...parts, names, place };
    this.#entries[kind]?.push(entry);

    const byName = this.#claims[kind] as Map<string, Claim<K>[]>;
    const claim = (name: string, tier: number): void => {
      const key = normalName(name);
      const claims = byName.get(key);
      const added = { entry, tier, depth: named.depth };
      if (!claims) byName.set(key, [added]);
      else if (claims.at(-1)?.entry !== entry) claims.push(added);
    };
    for (const [index, name] of names.entries()) claim(name, index === 0 ? Tier.shortName : Tier.longerName);
    for (const alias of named.aliases ?? NONE) claim(prefixed(alias), Tier.alias);
  }
}

function digits(count: number): string {
  return String(count).padStart(6, "0");
}
