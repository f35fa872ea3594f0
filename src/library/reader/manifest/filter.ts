import { normalName } from "../../../framework/sources/entry.js";

/** One level's `include` and `exclude`. */
export interface Filter {
  include?: readonly string[];
  exclude?: readonly string[];
  /** What the sources below this level put in front of a name. */
  innerPrefix?: string;
}

export function isChosen(filters: readonly Filter[], names: readonly string[], aliases: readonly string[]): boolean {
  return filters.every((filter) => {
    const isNamedBy = (pattern: string): boolean => matchesAny(pattern, filter, names, aliases);
    return (filter.include?.some(isNamedBy) ?? true) && !filter.exclude?.some(isNamedBy);
  });
}

/** Only a pattern with a dot or colon is for names with folders, so that `code-*` does not take `code-tools.deploy`. */
export function matchesAny(
  written: string,
  { innerPrefix }: Filter,
  names: readonly string[],
  aliases: readonly string[] = [],
): boolean {
  const pattern = normalName(written);
  const all = [...names, ...aliases].map(normalName);
  const tried = pattern.includes(".")
    ? [...all, ...(innerPrefix ? all.map((name) => `${innerPrefix}.${name}`) : [])]
    : all.filter((name, index) => index === 0 || !name.includes("."));
  return tried.some((name) => matches(pattern, name));
}

/** `*` stands for any text. A search for each part in turn takes linear time, as a regular expression would not. */
function matches(pattern: string, name: string): boolean {
  const [first = "", ...parts] = pattern.split("*");
  const last = parts.pop();
  if (last === undefined || !name.startsWith(first)) return name === pattern;
  let at = first.length;
  for (const part of parts) {
    const found = name.indexOf(part, at);
    if (found === -1) return false;
    at = found + part.length;
  }
  return name.length - last.length >= at && name.endsWith(last);
}
