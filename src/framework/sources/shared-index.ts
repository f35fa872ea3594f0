import { type AccessRules, allOf, inLibrary, type Rule } from "../access/rule.js";
import { ensured } from "../support/maps.js";
import { type Entry, type Kind, lookupName } from "./entry.js";
import type { Named } from "./library.js";

/** Lower wins. An entry's short name beats another's longer name, and so on. */
export const Tier = { shortName: 0, longerName: 1, lastResort: 2, alias: 3 } as const;

/** Where an item stands and what it is called. Each channel may have its own version of the item there. */
export interface Slot extends Pick<Entry, "names" | "place"> {
  readonly id: number;
  readonly depth: number;
}

interface SlotClaim {
  readonly slot: Slot;
  readonly tier: number;
}

const NONE: readonly never[] = [];

/** The names and rules of a library in all its channels. Channels differ in few files, so each is kept once. */
export class SharedIndex {
  readonly #slots = new Map<string, Slot>();
  readonly #claims: { [K in Kind]?: Map<string, SlotClaim[]> } = {};
  readonly #rules = new Map<string, Rule>();

  /** `order` is the library's place among the server's, from 1. */
  constructor(readonly order: number) {}

  /** `prefix` goes in front of each name, and includes its separator. */
  slotFor(kind: Kind, place: string, prefix: string, { names, lastResort, aliases = NONE, depth }: Named): Slot {
    const key = [kind, place, prefix, depth, names.length, ...names, lastResort, ...aliases].join("\0");
    return ensured(this.#slots, key, () => {
      const all = lastResort === undefined ? names : [...names, lastResort];
      const prefixed = all.map((name) => prefix + name) as [string, ...string[]];
      const slot: Slot = { id: this.#slots.size, names: prefixed, place, depth };
      for (const [index, name] of prefixed.entries()) {
        const laterTier = index < names.length ? Tier.longerName : Tier.lastResort;
        this.#claim(kind, name, slot, index === 0 ? Tier.shortName : laterTier);
      }
      for (const alias of aliases) this.#claim(kind, prefix + alias, slot, Tier.alias);
      return slot;
    });
  }

  /** In the order of their places. */
  claims(kind: Kind, name: string): readonly SlotClaim[] {
    return this.#claims[kind]?.get(lookupName(kind, name)) ?? NONE;
  }

  /** The rule that admits a caller only if each of these does, with the roles that this library's `people` gives. */
  ruleFor(rules: readonly (AccessRules | undefined)[]): Rule | undefined {
    const rule = allOf(rules);
    return rule && ensured(this.#rules, rule.key, () => inLibrary(rule, this.order));
  }

  #claim(kind: Kind, name: string, slot: Slot, tier: number): void {
    this.#claims[kind] ??= new Map();
    const byName = this.#claims[kind];
    const key = lookupName(kind, name);
    const claims = byName.get(key);
    if (!claims) {
      byName.set(key, [{ slot, tier }]);
      return;
    }
    const before = claims.findLastIndex((claim) => claim.slot.place <= slot.place);
    if (claims[before]?.slot !== slot) claims.splice(before + 1, 0, { slot, tier });
  }
}
