import type { AccessRules, Rule } from "../access/rule.js";
import {
  CODE_KINDS,
  type Entry,
  type Guarded,
  type Items,
  KINDS,
  type Kind,
  normalName,
  type Publication,
} from "./entry.js";
import {
  type Bundle,
  type BundledFile,
  isSkill,
  type Library,
  type Named,
  type Plugin,
  type Source,
} from "./library.js";
import { SharedIndex } from "./shared-index.js";
import { TemplateIndex } from "./template-index.js";

/** An entry's claim to a name. */
export interface Claim<K extends Kind = Kind> {
  readonly entry: Entry<K>;
  /** See `Tier`. */
  readonly tier: number;
  readonly depth: number;
}

/** An item, before its source has given it names, a place and rules. */
interface UnplacedItem<K extends Kind> {
  readonly item: Items[K];
  readonly named: Named;
  /** Unique among its kind in the source. */
  readonly path: string;
  /** Besides those of `named`. */
  readonly rules?: readonly (AccessRules | undefined)[];
  /** Those that a caller may get it without. */
  readonly files?: readonly BundledFile[];
  readonly prompt?: Entry["prompt"];
}

const NONE: readonly never[] = [];

/** A library as one channel serves it, indexed by name. It never changes. */
export class Release {
  readonly commit: string | undefined;
  readonly reportsUsage: boolean;
  /** Each distinct rule of an item, a plugin or a file. */
  readonly rules = new Set<Rule>();
  /** Each source, in order, with its plugins. */
  readonly sources = new Map<Publication, readonly Guarded<Plugin>[]>();
  readonly #index: SharedIndex;
  readonly #entries: { [K in Kind]?: Entry[] } = {};
  readonly #bySlot: (Entry | undefined)[] = [];
  readonly #aliases: ReadonlyMap<string, string>;
  readonly #library: Pick<Library, "sources" | "aliases">;
  #templates: TemplateIndex | undefined;
  #bundles: Map<Bundle, Entry<"bundle">> | undefined;

  /** `order` is the library's place among the server's, from 1. */
  constructor(
    { sources, aliases, commit, reportsUsage }: Library,
    order: number,
    readonly channel: string | undefined,
    index = new SharedIndex(order),
  ) {
    this.commit = commit;
    this.reportsUsage = reportsUsage === true;
    this.#index = index;
    this.#library = { sources, aliases };
    this.#aliases = new Map(Object.entries(aliases ?? {}).map(([alias, name]) => [normalName(alias), name]));
    for (const [position, source] of sources.entries()) this.#addSource(source, position);
    for (const entries of Object.values(this.#entries)) entries.sort((a, b) => (a.place < b.place ? -1 : 1));
  }

  get templates(): TemplateIndex {
    this.#templates ??= new TemplateIndex(this.entries("template"));
    return this.#templates;
  }

  /** Whether it would be the same if it were made again from these. */
  isOf({ sources, aliases, commit }: Library, channel: string | undefined): boolean {
    const isSameLibrary = sources === this.#library.sources && aliases === this.#library.aliases;
    return isSameLibrary && commit === this.commit && channel === this.channel;
  }

  /** In the order of their places. */
  entries<K extends Kind>(kind: K): readonly Entry<K>[] {
    return (this.#entries[kind] ?? NONE) as readonly Entry<K>[];
  }

  /** In the order of their sources. */
  claims<K extends Kind>(kind: K, name: string): Claim<K>[] {
    const claims: Claim<K>[] = [];
    for (const { slot, tier } of this.#index.claims(kind, name)) {
      const entry = this.#bySlot[slot.id] as Entry<K> | undefined;
      if (entry) claims.push({ entry, tier, depth: slot.depth });
    }
    return claims;
  }

  /** The manifest's, in their normal spelling. */
  aliases(): string[] {
    return [...this.#aliases.keys()];
  }

  /** The name of the prompt that the manifest gives for this one. */
  aliasFor(name: string): string | undefined {
    return this.#aliases.get(normalName(name));
  }

  entryFor(bundle: Bundle): Entry<"bundle"> | undefined {
    this.#bundles ??= new Map(this.entries("bundle").map((entry) => [entry.item, entry]));
    return this.#bundles.get(bundle);
  }

  /** The rule that admits a caller only if each of these does, with the roles that this library's `people` gives. */
  ruleFor(rules: readonly (AccessRules | undefined)[]): Rule | undefined {
    return this.#index.ruleFor(rules);
  }

  #addSource(source: Source, position: number): void {
    const published: Publication = { source, commit: this.commit ?? source.commit, channel: this.channel };
    const sourceRule = this.ruleFor(source.rules ?? NONE);
    const start = `1${digits(this.#index.order)}${digits(position)}`;
    const add = <K extends Kind>(kind: K, offer: UnplacedItem<K>): void =>
      this.#add(kind, offer, published, start, sourceRule);

    for (const prompt of source.prompts) {
      const { item, file, bundle } = prompt;
      const rules = [...rulesOfSkillFile(bundle), item.rule];
      add("prompt", { item, named: prompt, path: file.path, rules, files: bundle?.files, prompt });
    }
    for (const item of source.bundles) {
      add("bundle", { item, named: item, path: item.location.file, rules: rulesOfSkillFile(item), files: item.files });
    }
    for (const item of source.components ?? NONE) {
      add(item.kind, { item, named: item, path: item.file.path, rules: item.file.rules, files: item.files });
    }
    for (const kind of CODE_KINDS) {
      for (const item of source.items?.[kind] ?? NONE) {
        add(kind, { item, named: { names: [item.key], depth: 0 }, path: item.key, rules: [item.rule] });
      }
    }
    const plugins = (source.plugins ?? NONE).map((item) => ({
      item,
      rule: this.#addRule([...(source.rules ?? NONE), ...(item.rules ?? NONE)]),
      fileRules: this.#addFileRules(item.files),
    }));
    this.sources.set(published, plugins);
  }

  #add<K extends Kind>(
    kind: K,
    offer: UnplacedItem<K>,
    published: Publication,
    start: string,
    sourceRule: Rule | undefined,
  ): void {
    const { item, named, path, rules = NONE, files = NONE, prompt } = offer;
    const { source } = published;
    const prefix = source.prefix ? source.prefix + KINDS[kind].separator : "";
    const { id, names, place } = this.#index.slotFor(kind, start + path, prefix, named);
    const hasOwnRule = named.rules?.length || rules.some(Boolean);
    const rule = hasOwnRule
      ? this.ruleFor([...(source.rules ?? NONE), ...(named.rules ?? NONE), ...rules])
      : sourceRule;
    if (rule) this.rules.add(rule);
    const entry: Entry<K> = { item, rule, fileRules: this.#addFileRules(files), names, place, published, prompt };
    this.#entries[kind] ??= [];
    this.#entries[kind].push(entry);
    this.#bySlot[id] = entry;
  }

  #addRule(rules: readonly (AccessRules | undefined)[]): Rule | undefined {
    const rule = this.ruleFor(rules);
    if (rule) this.rules.add(rule);
    return rule;
  }

  #addFileRules(files: readonly BundledFile[]): Entry["fileRules"] {
    let fileRules: Map<BundledFile, Rule> | undefined;
    for (const file of files) {
      const rule = file.rules && this.#addRule(file.rules);
      if (rule) fileRules = (fileRules ?? new Map()).set(file, rule);
    }
    return fileRules;
  }
}

/** There is no skill without its SKILL.md. */
function rulesOfSkillFile(bundle: Bundle | undefined): readonly AccessRules[] {
  return (bundle && isSkill(bundle) && bundle.files[0].rules) || NONE;
}

function digits(count: number): string {
  return String(count).padStart(6, "0");
}
