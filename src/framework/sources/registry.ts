import QuickLRU from "quick-lru";
import type { Caller } from "../access/caller.js";
import { allows, partsOf, type Rule, type RuleCheck } from "../access/rule.js";
import type { ListKind } from "../cluster/bus.js";
import { ErrorCode, MCPError } from "../protocol/errors.js";
import { type Changes, changesBetween, forEachPlace, listChange } from "./changes.js";
import { CodeSource } from "./code-source.js";
import { ALL_KINDS, CODE_KINDS, type CodeKind, type Entry, type Items, KINDS, type Kind } from "./entry.js";
import type { Clash, FilePrompt, Library, Source } from "./library.js";
import { PublishedLibrary, STABLE } from "./published.js";
import type { Release } from "./release.js";
import { Tier } from "./shared-index.js";
import { type Holdings, View } from "./view.js";

/** How many items that are gone can still be the end of a page. */
const MOST_REMEMBERED = 20_000;
const NOBODY = {};
/** Mounts are listed after every library. */
const FIRST_MOUNT = 500_000;

/** All that a server holds: what code has registered, the libraries that have been published, and its mounts. */
export class Registry {
  /** Rises with each change. */
  revision = 0;
  onChange: ((changes: Changes) => void) | undefined;
  readonly #code = new CodeSource();
  readonly #libraries = new Map<object, PublishedLibrary>();
  readonly #mounts = new Map<object, PublishedLibrary>();
  #byOrder: readonly PublishedLibrary[] = [];
  #mounted: readonly Release[] = [];
  readonly #holdings: Holdings = {
    code: this.#code,
    removed: new WeakSet(),
    revision: () => this.revision,
    mounts: () => this.#mounted,
    rules: () => this.rules,
  };
  readonly #gone = new QuickLRU<string, Pick<Entry, "place" | "rule">>({ maxSize: MOST_REMEMBERED });
  #views: WeakMap<object, View> | undefined;
  #rules: Rule[] | undefined;
  readonly #awaited = new Set<object>();

  /** False while a library is awaited. */
  get isReady(): boolean {
    return this.#awaited.size === 0;
  }

  get isIncomplete(): boolean {
    return this.#byOrder.some(({ isIncomplete }) => isIncomplete);
  }

  get isEmpty(): boolean {
    return (
      this.#libraries.size + this.#mounts.size === 0 &&
      CODE_KINDS.every((kind) => this.#code.entries(kind).length === 0)
    );
  }

  /** Of every library, in every channel. */
  get releases(): Release[] {
    return this.#byOrder.flatMap(({ releases }) => [...releases.values()]);
  }

  /** Each distinct rule, in every channel. */
  get rules(): readonly Rule[] {
    if (this.#rules) return this.#rules;
    const registered = CODE_KINDS.flatMap((kind) => this.#code.entries(kind)).flatMap(({ rule }) => rule ?? []);
    const published = [...this.releases, ...this.#mounted].flatMap(({ rules }) => [...rules]);
    this.#rules = [...new Map([...registered, ...published].map((rule) => [rule.key, rule])).values()];
    return this.#rules;
  }

  /** Those that the manifests list or any rule names. Nothing, unless every library has such a list. */
  listKnownRoles(): string[] | undefined {
    const lists = [...this.#libraries.values()].map(({ roles }) => roles);
    if (lists.length === 0 || lists.includes(undefined)) return undefined;
    const named = this.rules.flatMap(partsOf).map(({ roles }) => roles);
    return [...new Set([...lists, ...named].flatMap((roles) => roles ?? []))];
  }

  /** Whether a caller passes a rule. For a library's rule, the roles that its `people` gives count too. */
  readonly allows: RuleCheck = (rule, caller) => {
    if (allows(rule, caller)) return true;
    const libraries = this.#byOrder.filter(({ order }) => rule?.library === order || rule?.library === "all");
    return libraries.length > 0 && libraries.every(({ roster }) => allows(rule, roster.grantsFor(caller)));
  };

  /** Whether some library's `people` names the caller. */
  names(caller: Caller): boolean {
    return this.#byOrder.some(({ roster }) => roster.names(caller));
  }

  viewFor(caller: Caller | undefined): View {
    this.#views ??= new WeakMap();
    let view = this.#views.get(caller ?? NOBODY);
    if (!view) {
      const releases = this.#byOrder.map((library) => library.release(library.roster.channelFor(caller)));
      view = new View(this.#holdings, releases, (rule) => this.allows(rule, caller));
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
    return gone && this.allows(gone.rule, caller) ? gone.place : undefined;
  }

  add<K extends CodeKind>(kind: K, item: Items[K]): void {
    if (this.#code.get(kind, item.key) || this.#filesNamed(kind, item.key).length > 0) {
      throw new Error(`The ${KINDS[kind].noun} '${item.key}' is already registered`);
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
    const after = this.#replace(this.#libraries, owner, library, 1);
    return this.#clashesOf(after.release(STABLE));
  }

  /** Replaces all that `owner` has from another server, in one step. It gets only the names that nothing else has. */
  mount(owner: object, source: Source): void {
    this.#replace(this.#mounts, owner, { sources: [source] }, FIRST_MOUNT);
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

  #replace(held: Map<object, PublishedLibrary>, owner: object, library: Library, firstOrder: number): PublishedLibrary {
    const before = held.get(owner) ?? new PublishedLibrary({ sources: [] }, firstOrder + held.size);
    const after = new PublishedLibrary(library, before.order, before);
    held.set(owner, after);
    this.#byOrder = [...this.#libraries.values()];
    this.#mounted = [...this.#mounts.values()].map((each) => each.release(STABLE));
    for (const [channel, release] of before.releases) this.#rememberGone(release, after.release(channel));
    this.#forgetViews();
    this.onChange?.(changesBetween(before, after));
    return after;
  }

  /** The entries of libraries whose short name this is or, failing that, their longer one. */
  #filesNamed(kind: Kind, name: string): Entry[] {
    const claims = this.releases
      .flatMap((release) => release.claims(kind, name))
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
        ...others.flatMap((other) => other.claims("prompt", name)).flatMap(shortNameClaimant),
      ].find(({ published }) => published !== entry.published);
      return rival ? { name, ...originOf(entry), holder: rival.published && originOf(rival) } : [];
    });
  }

  #changed(kind: CodeKind, entries: readonly Entry[]): void {
    this.#forgetViews();
    const listed = entries.filter(({ item }) => !("listed" in item && item.listed === false));
    const list = KINDS[kind].list as ListKind;
    this.onChange?.({ lists: listed.map(({ rule }) => listChange(list, rule, this.allows)), resources: [] });
  }

  #forgetViews(): void {
    this.revision++;
    this.#views = undefined;
    this.#rules = undefined;
  }

  #rememberGone(before: Release, after: Release): void {
    if (before === after) return;
    for (const kind of ALL_KINDS) {
      forEachPlace(kind, before, after, (old, now) => {
        if (old && !now) this.#remember(kind, old);
      });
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
