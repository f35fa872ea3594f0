import type { Rule } from "../access/rule.js";
import type { TemplateParams } from "../protocol/uri-template/match.js";
import { readingsOf } from "./bundle-uri.js";
import type { CodeSource } from "./code-source.js";
import { parseComponentUri } from "./component-uri.js";
import { type Entry, type Kind, type Listed, normalName, type ReadableKind, wholeEntry } from "./entry.js";
import type { BundledFile } from "./library.js";
import { narrowEntry, type Passes } from "./narrow.js";
import type { Claim, Release } from "./release.js";
import { groupBySource, type Seen, type SeenSource } from "./seen-sources.js";
import { Tier } from "./shared-index.js";

export type { Seen, SeenSource };

/** What a URI means. */
export type Located =
  | { readonly entry: Entry<"resource" | "template">; readonly params: TemplateParams }
  | { readonly entry: Entry<"bundle" | ReadableKind>; readonly file: BundledFile };

/** What a server holds at one moment besides its libraries, whoever looks. */
export interface Holdings {
  readonly code: CodeSource;
  /** Items of libraries that the program has removed. */
  readonly removed: WeakSet<object>;
  revision(): number;
  /** What other servers give. */
  mounts(): readonly Release[];
  /** Each distinct rule. */
  rules(): readonly Rule[];
}

/** The items that a caller's host has as files. */
export interface DeliveredItems {
  /** Equal for those that have the same. */
  readonly key: string;
  has(kind: Kind, listed: Listed): boolean;
}

const CROWD = 16;

/**
 * What one caller sees: the items whose rules they pass, in their channel, with only the files whose rules they pass.
 * Every name is settled here, among those items alone, so that a hidden item changes nothing for them.
 */
export class View {
  /** That of the registry when it was made. */
  readonly revision: number;
  readonly #holdings: Holdings;
  /** In the order in which they get a name. */
  readonly #sources: readonly (CodeSource | Release)[];
  readonly #delivered: DeliveredItems | undefined;
  #key: string | undefined;
  /** A list asks about a name once for each claimant, so with hundreds of them the answer is kept. */
  #crowdedNames: Map<string, Entry[]> | undefined;

  constructor(
    holdings: Holdings,
    /** One for each library. */
    readonly releases: readonly Release[],
    readonly passes: Passes,
    delivered?: DeliveredItems,
  ) {
    this.#delivered = delivered;
    this.revision = holdings.revision();
    this.#holdings = holdings;
    this.#sources = [holdings.code, ...releases, ...holdings.mounts()];
  }

  /** Equal for callers who see the same, on any replica. */
  get key(): string {
    this.#key ??= [
      ...this.releases.map(({ channel }) => channel),
      ...this.#holdings.rules().flatMap((rule) => (this.passes(rule) ? rule.key : [])),
      ...(this.#delivered ? [this.#delivered.key] : []),
    ].join();
    return this.#key;
  }

  /** The same channels, with no access check: for the server's own bookkeeping, never for an answer. */
  withoutRules(): View {
    return new View(this.#holdings, this.releases, () => true);
  }

  /** The same, but that its lists lack what the caller's host already has. */
  without(delivered: DeliveredItems): View {
    return new View(this.#holdings, this.releases, this.passes, delivered);
  }

  find<K extends Kind>(kind: K, name: string): Entry<K> | undefined {
    const registered = this.#holdings.code.get(kind, name);
    if (registered) return this.passes(registered.rule) ? registered : undefined;
    const holders = this.holdersOf(kind, name);
    return holders.length === 1 ? holders[0] : undefined;
  }

  /** The entries with the best claim to a name. If there are several, none of them has it. */
  holdersOf<K extends Kind>(kind: K, name: string): Entry<K>[] {
    let holders = this.#claimants(kind, name);
    const meant = holders.length === 0 && this.#aliasFor(kind, name);
    if (meant) holders = this.#claimants(kind, meant);
    return holders.map((entry) => narrowEntry(entry, this.passes));
  }

  /** In the order of lists. */
  list<K extends Kind>(kind: K): Listed<K>[] {
    const listed: Listed<K>[] = [];
    for (const source of this.#sources) {
      for (const entry of source.entries(kind)) {
        const name = this.#listedName(kind, entry);
        if (name !== undefined) listed.push({ name, entry: narrowEntry(entry, this.passes) });
      }
    }
    return listed;
  }

  /** Whether the list has an entry that `accepts` takes. It stops at the first. */
  has<K extends Kind>(kind: K, accepts: (entry: Entry<K>) => boolean): boolean {
    const isMatch = (entry: Entry<K>): boolean =>
      accepts(narrowEntry(entry, this.passes)) && this.#listedName(kind, entry) !== undefined;
    return this.#sources.some((source) => source.entries(kind).some(isMatch));
  }

  /** The name under which an entry is listed. It has none if it is hidden, or if another source has its short name. */
  nameOf<K extends Kind>(kind: K, given: Entry<K>): string | undefined {
    const entry = wholeEntry(given);
    if (!this.#sees(kind, entry)) return undefined;
    if (!entry.published) return entry.names[0];
    for (const name of entry.names) {
      const [first, second] = this.#claimants(kind, name);
      if (first === entry && !second) return name;
      if (name === entry.names[0] && first?.published !== entry.published) break;
    }
    return undefined;
  }

  /** The files that go with a prompt, under the name that they have as resources. */
  bundleOf(prompt: Entry<"prompt">): Listed<"bundle"> | undefined {
    const bundle = wholeEntry(prompt).prompt?.bundle;
    const entry = bundle && this.#releaseWith(prompt)?.entryFor(bundle);
    const name = entry && this.nameOf("bundle", entry);
    return entry && name !== undefined ? { name, entry: narrowEntry(entry, this.passes) } : undefined;
  }

  /** The subagents of a prompt's plugin. */
  subagentsOf(prompt: Entry<"prompt">): Listed<"subagent">[] {
    const plugin = prompt.prompt?.plugin;
    if (plugin === undefined) return [];
    const listed: Listed<"subagent">[] = [];
    for (const entry of this.#releaseWith(prompt)?.entries("subagent") ?? []) {
      if (entry.published !== prompt.published || entry.item.plugin !== plugin) continue;
      const name = this.nameOf("subagent", entry);
      if (name !== undefined) listed.push({ name, entry: narrowEntry(entry, this.passes) });
    }
    return listed;
  }

  /** All that the caller sees of the libraries, source by source: what delivery makes a host's files from. */
  sources(): SeenSource[] {
    return this.releases.flatMap((release) =>
      groupBySource(release, (kind) => this.#seenIn(release, kind), this.passes),
    );
  }

  /** A resource wins over a library's file, and both over a template. */
  locate(uri: string): Located | undefined {
    const registered = this.find("resource", uri);
    if (registered && !registered.published) return { entry: registered, params: {} };
    const located = this.#locateFile(uri) ?? (registered && { entry: registered, params: {} });
    if (located) return located;
    for (const { templates } of this.#sources) {
      const match = templates.match(uri, (entry) => this.#sees("template", entry));
      if (match) return match;
    }
    return undefined;
  }

  #locateFile(uri: string): Located | undefined {
    for (const { name, path } of readingsOf(uri)) {
      const entry = this.find("bundle", name);
      const file = entry?.item.files.find((each) => each.path === path);
      if (entry && file) return { entry, file };
    }
    const component = parseComponentUri(uri);
    const entry = component && this.find(component.kind, component.name);
    return entry && { entry, file: entry.item.file };
  }

  #seenIn<K extends Kind>(release: Release, kind: K): Seen<K>[] {
    return release
      .entries(kind)
      .filter((entry) => this.#sees(kind, entry))
      .map((entry) => ({ entry: narrowEntry(entry, this.passes), name: this.nameOf(kind, entry) }));
  }

  #releaseWith({ published }: Entry): Release | undefined {
    return published && this.releases.find(({ sources }) => sources.has(published));
  }

  #listedName<K extends Kind>(kind: K, entry: Entry<K>): string | undefined {
    const name = this.nameOf(kind, entry);
    return name !== undefined && this.#delivered?.has(kind, { name, entry }) ? undefined : name;
  }

  #sees(kind: Kind, entry: Entry): boolean {
    if (!this.passes(entry.rule) || this.#holdings.removed.has(entry.item)) return false;
    if (kind !== "bundle" || !entry.fileRules) return true;
    // A bundle is nothing but its files.
    return narrowEntry(entry as Entry<"bundle">, this.passes).item.files.length > 0;
  }

  #aliasFor(kind: Kind, name: string): string | undefined {
    return kind === "prompt" ? this.releases.map((release) => release.aliasFor(name)).find(Boolean) : undefined;
  }

  #claimants<K extends Kind>(kind: K, name: string): Entry<K>[] {
    const { code } = this.#holdings;
    // Code keeps its name even from callers who cannot see it, so that no file can stand in for a restricted prompt.
    const registered = code.get(kind, name) ?? (kind === "prompt" ? code.get(kind, normalName(name)) : undefined);
    if (registered) return this.#sees(kind, registered) ? [registered] : [];

    const own = this.#libraryClaimants(kind, name);
    // Another server cannot take a name from the library, not even an alias.
    if (own.length > 0 || this.#aliasFor(kind, name)) return own;
    return this.#bestClaimants(kind, claimsIn(this.#holdings.mounts(), kind, name));
  }

  #libraryClaimants<K extends Kind>(kind: K, name: string): Entry<K>[] {
    const known = this.#crowdedNames?.get(`${kind} ${name}`);
    if (known) return known as Entry<K>[];
    const claims = claimsIn(this.releases, kind, name);
    const best = this.#bestClaimants(kind, claims);
    if (claims.length >= CROWD) this.#crowdedNames = (this.#crowdedNames ?? new Map()).set(`${kind} ${name}`, best);
    return best;
  }

  #bestClaimants<K extends Kind>(kind: K, claims: readonly Claim<K>[]): Entry<K>[] {
    let best: Claim<K>[] = [];
    let lastResorts: Claim<K>[] | undefined;
    for (const claim of claims) {
      if (!this.#sees(kind, claim.entry)) continue;
      if (claim.tier === Tier.lastResort) lastResorts = [...(lastResorts ?? []), claim];
      else best = withClaim(best, claim);
    }
    // Only now, or two entries could each wait to learn whether the other needs its last resort.
    if (lastResorts && (best[0]?.tier ?? Tier.alias) > Tier.lastResort) {
      best = lastResorts.filter(({ entry }) => this.#needsLastResort(kind, entry)).reduce(withClaim, best);
    }
    return best.map(({ entry }) => entry);
  }

  #needsLastResort<K extends Kind>(kind: K, entry: Entry<K>): boolean {
    const holders = entry.names.slice(0, -1).map((name) => this.#claimants(kind, name));
    const isLostToAnotherSource = holders[0]?.[0]?.published !== entry.published;
    return !isLostToAnotherSource && !holders.some(([first, second]) => first === entry && !second);
  }
}

function claimsIn<K extends Kind>(releases: readonly Release[], kind: K, name: string): Claim<K>[] {
  let claims: Claim<K>[] = [];
  for (const release of releases) {
    const own = release.claims(kind, name);
    claims = claims.length === 0 ? own : claims.concat(own);
  }
  return claims;
}

/** The best claims, once a later one has been weighed against them. */
function withClaim<K extends Kind>(best: Claim<K>[], later: Claim<K>): Claim<K>[] {
  const order = best[0] ? compare(later, best[0]) : -1;
  if (order < 0) return [later];
  if (order === 0) best.push(later);
  return best;
}

/** Below 0 if `later` beats `earlier`, and 0 if neither wins. */
function compare(later: Claim, earlier: Claim): number {
  if (later.tier !== earlier.tier) return later.tier - earlier.tier;
  return later.entry.published === earlier.entry.published ? later.depth - earlier.depth : 1;
}
