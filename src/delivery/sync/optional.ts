import type { Share } from "../../framework/share/share.js";
import { didYouMean } from "../../framework/support/text.js";

export interface Choice {
  /** Optional sources to add to those that were chosen before. */
  with?: string[];
  /** Those to take from them. */
  without?: string[];
}

/** A source that was chosen stays so while the caller cannot see it, for when they can again. */
export function chooseSources(share: Share, earlier: string[], choice: Choice): string[] {
  const { with: added = [], without: dropped = [] } = choice;
  const optional = optionalSources(share);
  const known = [...optional, ...earlier];
  const isInShare = (name: string): boolean => share.sources.some((source) => source.name === name);
  const unknown = [...added.filter((name) => !isInShare(name)), ...dropped].find((name) => !known.includes(name));
  if (unknown !== undefined) {
    const choices = optional.length > 0 ? ` You can choose ${optional.join(", ")}.` : "";
    throw new Error(
      `The library has no optional source '${unknown}' for you.${didYouMean(unknown, optional) || choices}`,
    );
  }
  return [...new Set([...earlier, ...added])].filter((name) => !dropped.includes(name)).sort();
}

export function optionalSources({ sources }: Share): string[] {
  return sources.filter(({ isOptional }) => isOptional).map(({ name }) => name);
}
