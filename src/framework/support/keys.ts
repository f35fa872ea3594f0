import { closestName, shorten } from "./text.js";

/**
 * Throws for a key that is not known. Types miss one in JavaScript or in a variable, and `allowedRoles` for `roles`
 * would leave an item open to all. `synonyms` has the names that other frameworks use.
 */
export function refuseUnknownKeys(
  object: object,
  known: readonly string[],
  synonyms: Record<string, string> = {},
  noun = "option",
): void {
  for (const key of Object.keys(object)) {
    if (known.includes(key)) continue;
    const meant = Object.hasOwn(synonyms, key) ? synonyms[key] : closestName(key, known);
    const help = meant ? `Did you mean '${meant}'?` : `The ${noun}s are: ${known.join(", ") || "none"}.`;
    throw new TypeError(`there is no ${noun} '${shorten(key)}'. ${help}`);
  }
}
