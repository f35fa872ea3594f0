// Which of the other server's items are served.

import type { LooseObject } from "../protocol/types.js";
import { matchTemplate } from "../protocol/uri-template/match.js";
import { parseTemplate } from "../protocol/uri-template/parse.js";
import { CODE_KINDS, type CodeKind, type Items, KINDS } from "../sources/entry.js";
import type { Source } from "../sources/library.js";
import { messageOf } from "../support/errors.js";
import { fitsWildcard } from "../support/wildcard.js";
import { type Forwarder, mountedPrompt, mountedResource, mountedTemplate, mountedTool } from "./items.js";
import type { MountOptions } from "./options.js";

export type Listings = Record<CodeKind, readonly LooseObject[]>;

export class Selection {
  /** All that the other server listed last. */
  readonly #listings: Listings = { prompt: [], tool: [], resource: [], template: [] };
  readonly #options: MountOptions;
  readonly #forwarder: Forwarder;
  readonly #warn: (message: string) => void;
  /** By their kind and listing. An item that stays the same object is no change, and nobody is told of it. */
  #items = new Map<string, Items[CodeKind]>();
  #excludedUris = new Set<string>();
  #excludedTemplates: readonly string[] = [];

  constructor(options: MountOptions, forwarder: Forwarder, warn: (message: string) => void) {
    this.#options = options;
    this.#forwarder = forwarder;
    this.#warn = warn;
  }

  /** Gives the items to serve now, or `undefined` if they are those from before. A missing list stays as it was. */
  update(fresh: Partial<Listings>): Source["items"] {
    const listings = this.#listings;
    for (const kind of CODE_KINDS) listings[kind] = fresh[kind] ?? listings[kind];
    this.#excludedUris = new Set(listings.resource.filter((each) => this.#isExcluded(each)).map(({ uri }) => uri));
    this.#excludedTemplates = listings.template
      .filter((each) => this.#isExcluded(each))
      .map((each) => each.uriTemplate);
    this.#warnOfIdlePatterns();

    const before = this.#items;
    this.#items = new Map();
    const chosen = this.#choose();
    const items = CODE_KINDS.map((kind) => [kind, this.#itemsFor(kind, chosen[kind], before)]);
    const isSame = before.size === this.#items.size && [...before.keys()].every((key) => this.#items.has(key));
    return isSame ? undefined : Object.fromEntries(items);
  }

  #choose(): Listings {
    const { include = ["*"] } = this.#options;
    const choose = (kind: CodeKind): LooseObject[] =>
      this.#listings[kind].filter((listing) => matches(listing, include) && !this.#isExcluded(listing));
    const tool = choose("tool");
    // A tool's app comes with it, though a server need not list it.
    const apps = tool.flatMap(({ name, _meta }) =>
      _meta?.ui?.resourceUri ? { name, uri: _meta.ui.resourceUri, listed: false } : [],
    );
    const resource = [
      ...choose("resource"),
      ...apps.filter(({ uri }) => /^ui:/.test(uri) && !this.#isExcludedUri(uri)),
    ];
    return { prompt: choose("prompt"), tool, resource, template: choose("template") };
  }

  #itemsFor(
    kind: CodeKind,
    listings: Listings[CodeKind],
    before: ReadonlyMap<string, Items[CodeKind]>,
  ): Items[CodeKind][] {
    const byKey = new Map<string, Items[CodeKind]>();
    for (const listing of listings) {
      const identity = kind + JSON.stringify(listing);
      try {
        const item = before.get(identity) ?? this.#build(kind, listing);
        if (byKey.has(item.key)) continue;
        byKey.set(item.key, item);
        this.#items.set(identity, item);
      } catch (error) {
        this.#warn(`a ${KINDS[kind].noun} is left out. ${messageOf(error)}`);
      }
    }
    return [...byKey.values()];
  }

  #build(kind: CodeKind, listing: LooseObject): Items[CodeKind] {
    const forwarder = this.#forwarder;
    if (kind === "prompt") return mountedPrompt(listing, forwarder, this.#options.prefix);
    if (kind === "tool") return mountedTool(listing, forwarder, this.#options.prefix);
    if (kind === "resource") return mountedResource(listing, forwarder);
    return mountedTemplate(listing, forwarder, (uri) => this.#isExcludedUri(uri));
  }

  #isExcluded(listing: LooseObject): boolean {
    return matches(listing, this.#options.exclude ?? []);
  }

  #isExcludedUri(uri: string): boolean {
    if (this.#isExcluded({ uri }) || this.#excludedUris.has(uri)) return true;
    return this.#excludedTemplates.some((template) => matchTemplate(parseTemplate(template), uri));
  }

  /** A typo in `exclude` would serve in silence what it was to leave out. */
  #warnOfIdlePatterns(): void {
    const all = Object.values(this.#listings).flat();
    for (const option of ["include", "exclude"] as const) {
      for (const pattern of this.#options[option] ?? []) {
        const isIdle = !pattern.includes("*") && !all.some((listing) => matches(listing, [pattern]));
        if (isIdle) this.#warn(`'${pattern}' in ${option} matches nothing that it lists`);
      }
    }
  }
}

function matches({ name, uri, uriTemplate }: LooseObject, patterns: readonly string[]): boolean {
  return [name, uri, uriTemplate].some((text) => text && patterns.some((pattern) => fitsWildcard(text, pattern)));
}
