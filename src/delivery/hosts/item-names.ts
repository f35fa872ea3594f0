// What each item is called in a host: the name that other texts use, where the host allows it, and never another's.

import type { Host, HostFiles } from "../../framework/hosts/host.js";
import { countsOf, ensured } from "../../framework/support/maps.js";
import { slugOf } from "../../library/formats/skills/slug.js";
import { nameOf, parentOf } from "../../library/trees/paths.js";
import { filesFor } from "./folders.js";
import { commandName, folded, skillName, withSuffix } from "./names.js";
import type { ItemOffer } from "./offers.js";

const STRICTEST_FIRST: HostFiles["skillNames"][] = ["strict", "ascii", "any"];
const KINDS_BY_CLAIM: ItemOffer["kind"][] = ["skill", "prompt", "subagent", "instruction", "hooks", "mcp"];

export interface NamingRules {
  /** What stands in front of an item's short name, if anything. */
  qualifier(offer: ItemOffer): string | undefined;
  /** What follows that in a skill's name. */
  skillSeparator: "-" | ".";
}

export class ItemNames {
  readonly #offers: readonly ItemOffer[];
  readonly #naming: NamingRules;
  readonly #bySpelling = new Map<string, Map<ItemOffer, string>>();

  constructor(offers: readonly ItemOffer[], naming: NamingRules) {
    this.#offers = offers;
    this.#naming = naming;
  }

  /** Of a file, without its extension. With `nests`, it may have folders in front. */
  command(offer: ItemOffer, nests = false): string {
    return this.#distinct(`command ${nests}`, offer, (each) => {
      const segments = (nests && each.nestedName?.split("/")) || [ownSpelling(each)];
      const qualifier = this.#naming.qualifier(each);
      const qualified = qualifier ? segments.with(0, `${qualifier}.${segments[0]}`) : segments;
      return qualified.map(commandName).join("/");
    });
  }

  /** Of a file, without its extension. */
  instruction(offer: ItemOffer): string {
    return this.#distinct("instruction", offer, (each) => commandName(each.name), "instruction");
  }

  /** A name that all of `hosts` take. */
  skill(offer: ItemOffer, hosts: readonly Host[]): string {
    const allowed = STRICTEST_FIRST.find((each) => hosts.some((host) => filesFor(host).skillNames === each)) ?? "any";
    return this.#distinct(`skill ${allowed}`, offer, (each) => {
      const qualifier = this.#naming.qualifier(each);
      const name = ownSpelling(each);
      if (!qualifier) return skillName(name, allowed);
      if (this.#naming.skillSeparator === "-") return skillName(`${qualifier}-${name}`, allowed);
      return `${skillName(qualifier, allowed)}.${skillName(name, allowed)}`;
    });
  }

  /** Commands call a subagent by its bare name, so it gets its plugin's or source's in front only in a clash. */
  subagent(offer: ItemOffer, host: Host): string {
    const { format, ownSubagents = [] } = filesFor(host);
    const spell = (each: ItemOffer, name: string): string =>
      each.dialect === format && /^[\w.-]+$/.test(name) ? commandName(name) : skillName(name, "ascii");
    const names = ensured(this.#bySpelling, `subagent ${host.id}`, () => {
      const subagents = this.#offers.filter(({ kind }) => kind === "subagent");
      const bare = (each: ItemOffer): string => spell(each, subagentName(each));
      const counts = countsOf(subagents.map((each) => folded(bare(each))));
      return distinctNames(subagents, (each) => {
        const isHosts = each.dialect !== format && ownSubagents.includes(bare(each));
        const clashes = isHosts || counts.get(folded(bare(each))) !== 1;
        return clashes ? spell(each, `${each.plugin ?? each.source.name}-${bare(each)}`) : bare(each);
      });
    });
    return names.get(offer) as string;
  }

  /** With `kind`, only the items of that kind can clash. */
  #distinct(spelling: string, offer: ItemOffer, spell: (offer: ItemOffer) => string, kind?: ItemOffer["kind"]): string {
    const among = (): ItemOffer[] => this.#offers.filter((each) => !kind || each.kind === kind);
    return ensured(this.#bySpelling, spelling, () => distinctNames(among(), spell)).get(offer) as string;
  }
}

/** Copilot's `name` is a title, and its file gives the name. */
export function subagentName({ dialect, settings, shortName }: ItemOffer): string {
  return dialect !== "copilot" && typeof settings?.name === "string" ? settings.name : shortName;
}

/** A skill in the folder `create_plan` is listed as `create-plan`, as the Agent Skills rules demand. */
function ownSpelling({ kind, id, shortName, isAlias }: ItemOffer): string {
  const folder = nameOf(parentOf(id));
  const isMended = kind === "skill" && !isAlias && folder !== "" && slugOf(folder) === nameOf(shortName);
  return isMended ? shortName.slice(0, -nameOf(shortName).length) + folder : shortName;
}

/** A text that sorts before another's if this item has the better claim to `name`. The first difference decides. */
function rankClaim(offer: ItemOffer, name: string): string {
  const isOtherKind = offer.kind !== "prompt" && offer.kind !== "skill";
  const isRenamed = name !== offer.name;
  const weaknesses = [isOtherKind, offer.isAlias === true, isRenamed].map(Number);
  return [...weaknesses, KINDS_BY_CLAIM.indexOf(offer.kind), offer.name].join("");
}

/** Of the items that `spell` calls the same, one keeps the name. The others get a suffix made from themselves alone. */
function distinctNames(offers: readonly ItemOffer[], spell: (offer: ItemOffer) => string): Map<ItemOffer, string> {
  const claims = offers.map((offer) => {
    const name = spell(offer);
    return { offer, name, rank: rankClaim(offer, name) };
  });
  const taken = new Set<string>();
  const names = new Map<ItemOffer, string>();
  const give = (offer: ItemOffer, name: string): void => {
    names.set(offer, name);
    taken.add(folded(name));
  };
  claims.sort((a, b) => (a.rank < b.rank ? -1 : 1));
  for (const { offer, name } of claims) if (!taken.has(folded(name))) give(offer, name);
  for (const { offer, name } of claims.filter(({ offer }) => !names.has(offer))) {
    const longer = withSuffix(name, `${offer.kind} ${offer.name}`);
    give(offer, taken.has(folded(longer)) ? withSuffix(name, `${offer.source.name} ${offer.id}`) : longer);
  }
  return names;
}
