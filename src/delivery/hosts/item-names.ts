// What each item is called in a host: the name that other texts use, where the host allows it, and never another's.

import type { Host, HostFiles } from "../../framework/hosts/host.js";
import { countsOf, ensured } from "../../framework/support/maps.js";
import { slugOf } from "../../library/formats/skills/slug.js";
import { nameOf, parentOf } from "../../library/trees/paths.js";
import { filesFor } from "./folders.js";
import { commandName, folded, skillName, withSuffix } from "./names.js";
import type { Offer } from "./offers.js";

const STRICTEST_FIRST: HostFiles["skillNames"][] = ["strict", "ascii", "any"];
const KINDS_BY_CLAIM: Offer["kind"][] = ["skill", "prompt", "subagent", "instruction", "hooks", "mcp"];

export interface Naming {
  /** What stands in front of an item's short name, if anything. */
  qualifier(offer: Offer): string | undefined;
  /** What follows that in a skill's name. */
  skillSeparator: "-" | ".";
}

export class ItemNames {
  readonly #offers: readonly Offer[];
  readonly #naming: Naming;
  readonly #bySpelling = new Map<string, Map<Offer, string>>();

  constructor(offers: readonly Offer[], naming: Naming) {
    this.#offers = offers;
    this.#naming = naming;
  }

  /** Of a file, without its extension. With `nests`, it may have folders in front. */
  command(offer: Offer, nests = false): string {
    return this.#distinct(`command ${nests}`, offer, (each) => {
      const segments = (nests && each.nestedName?.split("/")) || [ownSpelling(each)];
      const qualifier = this.#naming.qualifier(each);
      const qualified = qualifier ? segments.with(0, `${qualifier}.${segments[0]}`) : segments;
      return qualified.map(commandName).join("/");
    });
  }

  /** Of a file, without its extension. */
  instruction(offer: Offer): string {
    return this.#distinct("instruction", offer, (each) => commandName(each.name), "instruction");
  }

  /** A name that all of `hosts` take. */
  skill(offer: Offer, hosts: readonly Host[]): string {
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
  subagent(offer: Offer, host: Host): string {
    const { format, ownSubagents = [] } = filesFor(host);
    const spell = (each: Offer, name: string): string =>
      each.dialect === format && /^[\w.-]+$/.test(name) ? commandName(name) : skillName(name, "ascii");
    const names = ensured(this.#bySpelling, `subagent ${host.id}`, () => {
      const subagents = this.#offers.filter(({ kind }) => kind === "subagent");
      const bare = (each: Offer): string => spell(each, subagentName(each));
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
  #distinct(spelling: string, offer: Offer, spell: (offer: Offer) => string, kind?: Offer["kind"]): string {
    const among = (): Offer[] => this.#offers.filter((each) => !kind || each.kind === kind);
    return ensured(this.#bySpelling, spelling, () => distinctNames(among(), spell)).get(offer) as string;
  }
}

/** Copilot's `name` is a title, and its file gives the name. */
export function subagentName({ dialect, settings, shortName }: Offer): string {
  return dialect !== "copilot" && typeof settings?.name === "string" ? settings.name : shortName;
}

/** A skill in the folder `create_plan` is listed as `create-plan`, as the Agent Skills rules demand. */
function ownSpelling({ kind, id, shortName, isAlias }: Offer): string {
  const folder = nameOf(parentOf(id));
  const isMended = kind === "skill" && !isAlias && folder !== "" && slugOf(folder) === nameOf(shortName);
  return isMended ? shortName.slice(0, -nameOf(shortName).length) + folder : shortName;
}

/**
 * Of the items that `spell` calls the same, one keeps the name: a prompt or skill before the other kinds and before an
 * alias, then one that was called so anyway, then a skill. The others get a suffix, which depends on themselves alone.
 */
function distinctNames(offers: readonly Offer[], spell: (offer: Offer) => string): Map<Offer, string> {
  const claims = offers.map((offer) => {
    const name = spell(offer);
    const kind = KINDS_BY_CLAIM.indexOf(offer.kind);
    const weaknesses = [kind > 1, offer.isAlias === true, name !== offer.name].map(Number);
    return { offer, name, rank: `${weaknesses.join("")}${kind}${offer.name}` };
  });
  const taken = new Set<string>();
  const names = new Map<Offer, string>();
  const give = (offer: Offer, name: string): void => {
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
