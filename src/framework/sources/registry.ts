import QuickLRU from "quick-lru";
import type { Caller } from "../access/caller.js";
import { allows, type Rule } from "../access/rule.js";
import { ErrorCode, MCPError } from "../protocol/errors.js";
import { type Changes, changesBetween, listChange } from "./changes.js";
import { type CodeKind, CodeSource } from "./code-source.js";
import { type Entry, type Items, KINDS, type Kind, normalName } from "./entry.js";
import type { Clash, FilePrompt, Library, Source } from "./library.js";
import { channelOf, PublishedLibrary, STABLE } from "./published.js";
import { type Release, Tier } from "./release.js";
import { type Holdings, View } from "./view.js";

export const NOUNS: Record<Kind, string> = {
  prompt: "prompt",
  tool: "tool",
  resource: "resource",
  template: "resource template",
  bundle: "skill",
};

/** How many items that are gone can still be the end of a page. */
const MOST_REMEMBERED = 20_000;
const NOBODY = {};

/** All that a server holds: what code has registered, and the libraries that have been published. */
export class Registry {
  /** Rises with each change. */
  revision = 0;
  onChange: ((changes: Changes) => void) | undefined;
  readonly #code = new CodeSource();
  readonly #libraries = new Map<object, PublishedLibrary>();
  readonly #holdings: Holdings = { code: this.#code, removed: new WeakSet(), rules: () => this.rules };
  readonly #gone = new QuickLRU<string, Pick<Entry, "place" | "rule">>({ maxSize: MOST_REMEMBERED });
  #views: WeakMap<object, View> | undefined;
  #rules: Rule[] | undefined;
  readonly #awaited = new Set<object>();

  /** False while a library is awaited. */
  get isReady(): boolean {
    return this.#awaited.size === 0;
  }

  get isIncomplete(): boolean {
    return [...this.#libraries.values()].some(({ isIncomplete }) => isIncomplete);
  }

  get isEmpty(): boolean {
    return this.#libraries.size === 0 && KINDS.every((kind) => this.#code.all(kind).length === 0);
  }

  /** Of every library, in every channel. */
  get releases(): Release[] {
    return [...this.#libraries.values()].flatMap(({ releases }) => [...releases.values()]);
  }

  /** Each distinct rule, in every channel. */
  get rules(): readonly Rule[] {
    if (this.#rules) return this.#rules;
    const rules = new Map<string, Rule>();
    for (const kind of KINDS) {
      for (const entries of [this.#code.all(kind), ...this.releases.map((release) => release.entries(kind))]) {
        for (const { rule } of entries) if (rule) rules.set(rule.key, rule);
      }
    }
    this.#rules = [...rules.values()];
    return this.#rules;
  }

  viewFor(caller: Caller | undefined): View {
    this.#views ??= new WeakMap();
    let view = this.#views.get(caller ?? NOBODY);
    if (!view) {
      const releases = [...this.#libraries.values()].map((each) => each.release(channelOf(each.audiences, caller)));
      view = new View(this.#holdings, releases, (rule) => allows(rule, caller));
      this.#views.set(caller ?? NOBODY, view);
    }
    return view;
  }

  /** Everything in the stable channel, with no access check. */
  everything(): View {
    return this.viewFor(undefined).withoutRules();
  }

  /** Where an item stood in its list before it was removed, if the caller could see it. */
  formerPlace(kind: Kind, name: string, caller: Caller | undefined): string | undefined {
    const gone = this.#gone.peek(`${kind}:${name}`);
    return gone && allows(gone.rule, caller) ? gone.place : undefined;
  }

  add<K extends CodeKind>(kind: K, item: Items[K]): void {
    if (this.#code.get(kind, item.key) || this.#filesNamed(kind, item.key).length > 0) {
      throw new Error(`The ${NOUNS[kind]} '${item.key}' is already registered`);
    }
    this.#changed(kind, [this.#code.add(kind, item)]);
  }

  /** Says whether there was one to remove. A file's prompt stays away until the file changes. */
  remove(kind: CodeKind, name: string): boolean {
    const registered = this.#code.remove(kind, name);
    const removed = registered ? [registered] : this.#filesNamed(kind, name);
    for (const entry of removed) {
      if (entry.published) this.#holdings.removed.add(entry.item);
      this.#remember(kind, entry);
    }
    this.#changed(kind, removed);
    return removed.length > 0;
  }

  /** Replaces all that `owner` has published, in one step. Gives the stable release's clashes with other sources. */
  publish(owner: object, library: Library): Clash[] {
    const before = this.#libraries.get(owner) ?? new PublishedLibrary({ sources: [] }, this.#libraries.size + 1);
    const after = new PublishedLibrary(library, before.order, before);
    this.#libraries.set(owner, after);
    for (const [channel, release] of before.releases) this.#rememberGone(release, after.release(channel));
    this.#forgetViews();
    this.onChange?.(changesBetween(before, after));
    return this.#clashesOf(after.release(STABLE));
  }

  /** A client would take an empty list for the truth, and `sync` would delete its files. */
  requireReady(): void {
    if (this.isReady) return;
    throw new MCPError(ErrorCode.Unavailable, "The library is not being served yet. Try again shortly.");
  }

  /** Gives the function that ends the wait. */
  awaitLibrary(): () => void {
    const wait = {};
    this.#awaited.add(wait);
    return () => void this.#awaited.delete(wait);
  }

  /** The entries of libraries whose short name this is or, failing that, their longer one. */
  #filesNamed(kind: Kind, name: string): Entry[] {
    const claims = this.releases
      .flatMap((release) => release.claims(kind, normalName(name)))
      .filter(({ entry, tier }) => tier !== Tier.alias && !this.#holdings.removed.has(entry.item));
    const short = claims.filter(({ tier }) => tier === Tier.shortName);
    return (short.length > 0 ? short : claims).map(({ entry }) => entry);
  }

  #clashesOf(release: Release): Clash[] {
    const view = this.everything();
    const others = view.releases.filter((other) => other !== release);
    return release.entries("prompt").flatMap((entry): Clash | [] => {
      const [name] = entry.names;
      const contested = view.nameOf("prompt", entry) === undefined ? entry.names : [];
      const rival = [
        ...contested.flatMap((each) => view.holdersOf("prompt", each)),
        ...others.flatMap((other) => other.claims("prompt", normalName(name))).flatMap(shortNameClaimant),
      ].find(({ published }) => published !== entry.published);
      return rival ? { name, ...originOf(entry), holder: rival.published && originOf(rival) } : [];
    });
  }

  #changed(kind: Kind, entries: readonly Entry[]): void {
    this.#forgetViews();
    const listed = entries.filter(({ item }) => !("listed" in item && item.listed === false));
    this.onChange?.({ lists: listed.map(({ rule }) => listChange(kind, rule)), resources: [] });
  }

  #forgetViews(): void {
    this.revision++;
    this.#views = undefined;
    this.#rules = undefined;
  }

  #rememberGone(before: Release, after: Release): void {
    if (before === after) return;
    for (const kind of KINDS) {
      const places = new Set(after.entries(kind).map(({ place }) => place));
      for (const entry of before.entries(kind)) if (!places.has(entry.place)) this.#remember(kind, entry);
    }
  }

  #remember(kind: Kind, { names, place, rule }: Entry): void {
    for (const name of names) this.#gone.set(`${kind}:${name}`, { place, rule });
  }
}

function shortNameClaimant({ entry, tier }: { entry: Entry<"prompt">; tier: number }): Entry<"prompt">[] {
  return tier === Tier.shortName ? [entry] : [];
}

function originOf({ published, prompt }: Entry): { source: Source; prompt: FilePrompt } {
  return { source: published?.source as Source, prompt: prompt as FilePrompt };
}
