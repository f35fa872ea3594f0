// Turns offers into what a server is given. What has not changed stays the same object, since that is how the server
// tells whom to notify, and how channels share their memory.

import type { SourceLocation } from "../../../framework/definitions/item.js";
import { buildPrompt, type PromptItem } from "../../../framework/definitions/prompt.js";
import type { Input } from "../../../framework/schema/input.js";
import type { Bundle, BundledFile, Component, FilePrompt, Named, Plugin } from "../../../framework/sources/library.js";
import { groupBy } from "../../../framework/support/maps.js";
import type { CompiledComponent, CompiledPrompt } from "../../formats/compile.js";
import { errorIn } from "../../formats/report.js";
import { joinPath, withNativeSeparators } from "../../trees/paths.js";
import type { Rules } from "../access/access.js";
import type { FolderEntry } from "../folder/folder.js";
import { isComponentKind } from "../kinds.js";
import { libraryPath } from "../sources.js";
import { areSameFiles, FileGatherer, HeldFile, rulesBeyond } from "./files.js";
import {
  bundleLastResorts,
  bundleNames,
  depthOf,
  findLastResorts,
  haveSameRules,
  isNamedAlike,
  itemLastResorts,
} from "./names.js";
import { type AccessTerms, type OfferedItem, offerItems, withoutCopies } from "./offers.js";
import { CompiledPromptFile } from "./prompt-file.js";
import type { ReadFile, Scan } from "./scan.js";

/** What a reading made of one file, for the next. */
export interface KeptItem {
  now: ReadFile;
  served: ReadFile;
  built?: FilePrompt | Component;
}

export interface BuiltSource {
  /** Those over the whole source. */
  rules: Rules;
  prompts: FilePrompt[];
  components: Component[];
  plugins: Plugin[];
  /** By each item's id. */
  kept: Map<string, KeptItem>;
}

/** `earlier` has what other readings built of it. */
export function buildSource(scan: Scan, terms: AccessTerms, earlier: readonly BuiltSource[]): BuiltSource {
  const outer = rulesBeyond([], terms.access.manifestRulesAt(scan.source.real)) ?? [];
  const { offers: all, dropped } = offerItems(scan, terms);
  const gatherer = new FileGatherer(scan, terms.guard, all, dropped);
  const files = new Map<OfferedItem, BundledFile[]>();
  for (const offer of all) {
    const gathered = gatherer.forItem(offer);
    if (gathered) files.set(offer, gathered);
  }
  const offers = withoutCopies(scan, all, (a, b) => areSameFiles(files.get(a), files.get(b)));

  const builder = new ItemBuilder(scan, outer, offers, files);
  const result: BuiltSource = { rules: outer, prompts: [], components: [], plugins: [], kept: new Map() };
  const offered = new Map(offers.map((offer) => [offer.scanned, offer]));
  for (const scanned of scan.items) {
    const { id, now, served } = scanned;
    const offer = offered.get(scanned);
    const before = earlier.map(({ kept }) => kept.get(id)).find((each) => each?.served === served);
    const built = offer && builder.build(offer, before?.built);
    const isUnchanged = before?.now === now && before.built === built;
    result.kept.set(id, isUnchanged ? before : { now, served, built });
    if (built && "kind" in built) result.components.push(built);
    else if (built) result.prompts.push(built);
  }
  result.plugins = reusePlugins(buildPlugins(scan, terms, all, gatherer, outer), earlier);
  return result;
}

function buildPlugins(
  scan: Scan,
  terms: AccessTerms,
  offers: readonly OfferedItem[],
  gatherer: FileGatherer,
  outer: Rules,
): Plugin[] {
  const withItems = new Set(scan.items.map(({ candidate }) => candidate.place.plugin));
  const withOffers = new Set(offers.map(({ scanned }) => scanned.candidate.place.plugin));
  const hasInclude = [scan.source.spec, terms.whole].some(({ include }) => include);
  const plugins: Plugin[] = [];
  for (const [folder, placed] of scan.plugins) {
    const rules = terms.guard(scan.scope.folder.find(folder.path) as FolderEntry);
    // A plugin goes when `include` or `exclude` leaves it no item.
    const isEmptied = (hasInclude || withItems.has(folder)) && !withOffers.has(folder);
    if (!rules || isEmptied) continue;
    const path = joinPath(scan.source.path, folder.path);
    plugins.push({ ...folder, path, rules: rulesBeyond(outer, rules), files: gatherer.gather(placed, rules) });
  }
  return plugins;
}

/** Gives the earlier object for each plugin that has not changed. */
function reusePlugins(plugins: Plugin[], earlier: readonly BuiltSource[]): Plugin[] {
  const known = earlier.flatMap((built) => built.plugins);
  const byPath = groupBy(known, ({ path }) => path);
  return plugins.map((plugin) => byPath.get(plugin.path)?.find((other) => isSamePlugin(other, plugin)) ?? plugin);
}

class ItemBuilder {
  readonly #scan: Scan;
  readonly #outer: Rules;
  readonly #files: ReadonlyMap<OfferedItem, BundledFile[]>;
  readonly #lastResorts = new Map<OfferedItem, string | undefined>();
  readonly #bundleNames = new Map<OfferedItem, Pick<Named, "names" | "lastResort">>();
  /** Most files of a dialect take the same arguments, so they share what decodes and checks those. */
  readonly #inputs = new Map<string, Input>();

  constructor(scan: Scan, outer: Rules, offers: OfferedItem[], files: ReadonlyMap<OfferedItem, BundledFile[]>) {
    this.#scan = scan;
    this.#outer = outer;
    this.#files = files;
    // Prompts and skills share their names. Each other kind has its own.
    const rivals = groupBy(offers, ({ scanned: { candidate } }) =>
      isComponentKind(candidate.kind) ? candidate.kind : "prompt",
    );
    for (const group of rivals.values()) {
      const lastResorts = findLastResorts(group, ({ scanned }) => itemLastResorts(scanned.id));
      for (const [offer, name] of lastResorts) this.#lastResorts.set(offer, name);
    }
    const bundled = (rivals.get("prompt") ?? [])
      .filter((offer) => files.has(offer))
      .map((offer) => ({
        offer,
        names: bundleNames(offer.scanned.candidate, (offer.item as CompiledPrompt).skillFile?.frontmatter.name),
      }));
    const resorts = findLastResorts(bundled, ({ offer, names }) => bundleLastResorts(offer.scanned.id, names));
    for (const each of bundled) this.#bundleNames.set(each.offer, { names: each.names, lastResort: resorts.get(each) });
  }

  /** `before` was built from the same bytes. */
  build(offer: OfferedItem, before: KeptItem["built"]): KeptItem["built"] {
    const { scanned, item, names, aliases } = offer;
    const { candidate } = scanned;
    const named = {
      names,
      depth: depthOf(candidate),
      aliases,
      lastResort: this.#lastResorts.get(offer),
      rules: rulesBeyond(this.#outer, offer.rules),
      plugin: candidate.place.plugin?.name,
    };
    const isAlike = before !== undefined && isNamedAlike(before, named) && before.plugin === named.plugin;
    try {
      if ("dialect" in item) return this.#prompt(offer, item, named, before as FilePrompt | undefined, isAlike);
      const component = this.#component(offer, item, named);
      const isSame =
        isAlike && "kind" in before && before.host === component.host && areSameFiles(before.files, component.files);
      return isSame ? before : component;
    } catch (error) {
      this.#scan.scope.problems.push(errorIn(candidate.file.path, error));
      return undefined;
    }
  }

  #prompt(
    offer: OfferedItem,
    item: CompiledPrompt,
    named: Named,
    before: FilePrompt | undefined,
    isAlike: boolean,
  ): FilePrompt {
    const bundle = this.#bundle(offer, item, named, before?.bundle);
    if (before && isAlike && bundle === before.bundle) return before;
    if (before) return { ...named, item: before.item, file: before.file, bundle };
    const { candidate, served } = offer.scanned;
    const file = new CompiledPromptFile(this.#scan.source.path, candidate.file.path, served);
    return { ...named, item: this.#promptItem(offer, item, file), file, bundle };
  }

  #promptItem(offer: OfferedItem, { definition }: CompiledPrompt, file: CompiledPromptFile): PromptItem {
    const args = JSON.stringify(definition.args);
    const whole = { name: offer.names[0], source: this.#location(offer), ...definition };
    const item = buildPrompt(whole, file.renderer(), this.#inputs.get(args));
    this.#inputs.set(args, item.input);
    return item;
  }

  #bundle(
    offer: OfferedItem,
    { skillFile }: CompiledPrompt,
    { depth, rules }: Named,
    before: Bundle | undefined,
  ): Bundle | undefined {
    const [names, files] = [this.#bundleNames.get(offer), this.#files.get(offer)];
    if (!names || !files) return undefined;
    const bundle: Bundle = {
      ...names,
      depth,
      rules,
      frontmatter: skillFile?.frontmatter,
      files,
      location: this.#location(offer),
    };
    return before && isNamedAlike(before, bundle) && areSameFiles(before.files, files) ? before : bundle;
  }

  #component(offer: OfferedItem, { description, settings, body }: CompiledComponent, named: Named): Component {
    const { candidate, served } = offer.scanned;
    const { source } = this.#scan;
    const file = new HeldFile(
      joinPath(source.path, candidate.file.path),
      libraryPath(source, candidate.file.real),
      served.bytes,
    );
    const [kind, host] = [candidate.kind as Component["kind"], candidate.host as string];
    return { ...named, kind, host, file, description, settings, body, files: this.#files.get(offer) };
  }

  #location({ scanned }: OfferedItem): SourceLocation {
    return { file: withNativeSeparators(`${this.#scan.source.location}/${scanned.candidate.file.path}`) };
  }
}

function isSamePlugin(a: Plugin, b: Plugin): boolean {
  const outline = ({ hosts, entry }: Plugin): string => JSON.stringify([hosts, entry]);
  return (
    a.name === b.name &&
    a.path === b.path &&
    outline(a) === outline(b) &&
    haveSameRules(a, b) &&
    areSameFiles(a.files, b.files)
  );
}
