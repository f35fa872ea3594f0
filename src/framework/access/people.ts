import { addTo } from "../support/maps.js";
import { fitsWildcard } from "../support/wildcard.js";
import type { Caller } from "./caller.js";

/** An entry such as `ops-*@example.com`. */
interface Pattern {
  /** What stands before the `@`. */
  readonly name: string;
  readonly roles: readonly string[];
}

/** A library's `people`: the roles that it gives callers beyond those of their token or key. */
export class People {
  readonly #byUserId = new Map<string, readonly string[]>();
  readonly #byAddress = new Map<string, (readonly string[])[]>();
  readonly #patternsByDomain = new Map<string, Pattern[]>();

  constructor(entries: Readonly<Record<string, readonly string[]>> = {}) {
    for (const [entry, roles] of Object.entries(entries)) {
      const address = parseAddress(entry);
      if (!address) this.#byUserId.set(entry, roles);
      else if (!address.name.includes("*")) addTo(this.#byAddress, address.whole, roles);
      else addTo(this.#patternsByDomain, address.domain, { name: address.name, roles });
    }
  }

  /** The roles of every entry that names the caller, or `undefined` if none does. */
  rolesFor(caller: Caller): string[] | undefined {
    const found: (readonly string[])[] = [];
    const byUserId = this.#byUserId.get(caller.userId);
    if (byUserId) found.push(byUserId);

    const address = parseAddress(caller.address ?? "");
    if (address) {
      found.push(...(this.#byAddress.get(address.whole) ?? []));
      for (const { name, roles } of this.#patternsByDomain.get(address.domain) ?? []) {
        if (fitsWildcard(address.name, name)) found.push(roles);
      }
    }
    return found.length > 0 ? found.flat() : undefined;
  }
}

function parseAddress(text: string): { whole: string; name: string; domain: string } | undefined {
  if (!text.includes("@")) return undefined;
  const whole = text.replace(/\p{Lu}/gu, toSmallLetter);
  const at = whole.lastIndexOf("@");
  return { whole, name: whole.slice(0, at), domain: whole.slice(at + 1) };
}

/** `toLowerCase` alone turns the Kelvin sign into `k`, which would let one address pass for another. */
function toSmallLetter(capital: string): string {
  const small = capital.toLowerCase();
  return small.toUpperCase() === capital ? small : capital;
}
