import type { Rule } from "../access/rule.js";
import type { TemplateParams } from "../protocol/uri-template/match.js";
import { readingsOf } from "./bundle-uri.js";
import type { CodeSource } from "./code-source.js";
import { type Entry, type Kind, type Listed, normalName } from "./entry.js";
import type { BundledFile } from "./library.js";
import type { Claim, Release } from "./release.js";

/** What a URI means. */
export type Located =
  | { readonly entry: Entry<"resource" | "template">; readonly params: TemplateParams }
  | { readonly entry: Entry<"bundle">; readonly file: BundledFile };

/** What a server holds at one moment, whoever looks. */
export interface Holdings {
  readonly code: CodeSource;
  /** Items of libraries that the program has removed. */
  readonly removed: WeakSet<object>;
  /** Each distinct rule. */
  rules(): readonly Rule[];
}

/**
 * What one caller sees: the items whose rules they pass, in their channel. Every name is settled here, among those
 * items alone, so that a hidden item changes nothing for them.
 */
export class View {
  readonly #holdings: Holdings;
  readonly #passes: (rule: Rule | undefined) => boolean;
  #key: string | undefined;

  constructor(
    holdings: Holdings,
    /** One for each library. */
    readonly releases: readonly Release[],
    passes: (rule: Rule | undefined) => boolean,
  ) {
    this.#holdings = holdings;
    this.#passes = passes;
  }

  /** Equal for callers who see the same, on any replica. */
  get key(): string {
    this.#key ??= [
      ...this.releases.map(({ channel }) => channel),
      ...this.#holdings.rules().flatMap((rule) => (this.#passes(rule) ? rule.key : [])),
    ].join();
    return this.#key;
  }

  /** The same channels, with no access check: for the server's own bookkeeping, never for an answer. */
  withoutRules(): View {
    return new View(this.#holdings, this.releases, () => true);
  }

  find<K extends Kind>(kind: K, name: string): Entry<K> | undefined {
    const registered = this.#holdings.code.get(kind, name);
    if (registered) return this.#passes(registered.rule) ? registered : undefined;
    const holders = this.holdersOf(kind, name);
    return holders.length === 1 ? holders[0] : undefined;
  }

  /** The entries with the best claim to a name. If there are several, none of them has it. */
  holdersOf<K extends Kind>(kind: K, name: string): Entry<K>[] {
    const holders = this.#claimants(kind, name);
    if (holders.length > 0 || kind !== "prompt") return holders;
    const meant = this.releases.map((release) => release.aliasFor(normalName(name))).find(Boolean);
    return meant ? this.#claimants(kind, meant) : [];
  }

  /** In the order of lists. */
  list<K extends Kind>(kind: K): Listed<K>[] {
    const listed: Listed<K>[] = [];
    for (const entries of [this.#holdings.code.all(kind), ...this.releases.map((release) => release.entries(kind))]) {
      for (const entry of entries) {
        const name = this.nameOf(kind, entry);
        if (name !== undefined) listed.push({ name, entry });
      }
    }
    return listed;
  }

  /** The name under which an entry is listed. It has none if it is hidden, or if another source has its short name. */
  nameOf<K extends Kind>(kind: K, entry: Entry<K>): string | undefined {
    if (!this.#sees(entry)) return undefined;
    if (!entry.published) return entry.names[0];
    for (const name of entry.names) {
      const [first, second] = this.#claimants(kind, name);
      if (first === entry && !second) return name;
      if (name === entry.names[0] && first?.published !== entry.published) break;
    }
    return undefined;
  }

  /** A resource wins over a bundle's file, and both over a template. */
  locate(uri: string): Located | undefined {
    const resource = this.find("resource", uri);
    if (resource) return { entry: resource, params: {} };
    for (const { name, path } of readingsOf(uri)) {
      const entry = this.find("bundle", name);
      const file = entry?.item.files.find((each) => each.path === path);
      if (entry && file) return { entry, file };
    }
    return this.#holdings.code.templates.match(uri, (entry) => this.#sees(entry));
  }

  #sees({ item, rule }: Entry): boolean {
    return this.#passes(rule) && !this.#holdings.removed.has(item);
  }

  #claimants<K extends Kind>(kind: K, name: string): Entry<K>[] {
    const { code } = this.#holdings;
    const normal = normalName(name);
    // Code keeps its name even from callers who cannot see it, so that no file can stand in for a restricted prompt.
    const registered = code.get(kind, name) ?? (kind === "prompt" ? code.get(kind, normal) : undefined);
    if (registered) return this.#sees(registered) ? [registered] : [];

    let best: Claim<K>[] = [];
    for (const release of this.releases) {
      for (const claim of release.claims(kind, normal)) {
        if (!this.#sees(claim.entry)) continue;
        const order = best[0] ? compare(claim, best[0]) : -1;
        if (order < 0) best = [claim];
        else if (order === 0) best.push(claim);
      }
    }
    return best.map(({ entry }) => entry);
  }
}

/** Below 0 if `later` beats `earlier`, and 0 if neither wins. */
function compare(later: Claim, earlier: Claim): number {
  if (later.tier !== earlier.tier) return later.tier - earlier.tier;
  return later.entry.published === earlier.entry.published ? later.depth - earlier.depth : 1;
}
