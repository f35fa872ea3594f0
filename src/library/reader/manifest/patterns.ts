// The entries of `include`, `exclude` and `restrict`, in which `*` stands for any text.

import QuickLRU from "quick-lru";
import { normalName } from "../../../framework/sources/entry.js";
import { ensured } from "../../../framework/support/maps.js";

/** Each entry is tried on every file, so it is split only once. */
const pathPatterns = new QuickLRU<string, string[][]>({ maxSize: 10_000 });

/** `./docs/` and `docs` are one entry. The source's own folder is the empty one. */
export function asPath(entry: string): string {
  return entry
    .split(/[/\\]/)
    .filter((name) => name !== "" && name !== ".")
    .join("/");
}

/** `path` is from the source's folder. As in git's patterns, `**` and a slash may also stand for no folder at all. */
export function matchesPath(entry: string, path: string): boolean {
  const text = path.normalize();
  const spellings = ensured(pathPatterns, entry, () => splitAtStars(entry));
  return spellings.some((parts) => matches(parts, text));
}

function splitAtStars(entry: string): string[][] {
  const pattern = asPath(entry).normalize();
  const spellings = new Set([pattern, pattern.replaceAll("**/", "")]);
  return [...spellings].map((spelling) => spelling.split("*"));
}

/**
 * `names` has an item's short name first. Only an entry with a dot or colon is for names with folders, so that `code-*`
 * does not take `code-tools.deploy`.
 */
export function matchesName(entry: string, names: readonly string[]): boolean {
  const pattern = normalName(entry);
  const isQualified = pattern.includes(".");
  return names.map(normalName).some((name, index) => {
    return (isQualified || index === 0 || !name.includes(".")) && matches(pattern.split("*"), name);
  });
}

/** A search for each part in turn takes linear time, as a regular expression would not. */
function matches(parts: readonly string[], text: string): boolean {
  const [first, last] = [parts[0] as string, parts.at(-1) as string];
  if (parts.length === 1) return text === first;
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const part of parts.slice(1, -1)) {
    const found = text.indexOf(part, at);
    if (found === -1) return false;
    at = found + part.length;
  }
  return text.length - last.length >= at && text.endsWith(last);
}
