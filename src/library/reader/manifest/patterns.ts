// The entries of `include`, `exclude` and `restrict`, in which `*` stands for any text.

import { normalName } from "../../../framework/sources/entry.js";

/** `./docs/` and `docs` are one entry. The source's own folder is the empty one. */
export function asPath(entry: string): string {
  return entry
    .split(/[/\\]/)
    .filter((name) => name !== "" && name !== ".")
    .join("/");
}

/** `path` is from the source's folder. As in git's patterns, `**` and a slash may also stand for no folder at all. */
export function matchesPath(entry: string, path: string): boolean {
  const [pattern, text] = [asPath(entry).normalize(), path.normalize()];
  return matches(pattern, text) || (pattern.includes("**/") && matches(pattern.replaceAll("**/", ""), text));
}

/**
 * `names` has an item's short name first. Only an entry with a dot or colon is for names with folders, so that `code-*`
 * does not take `code-tools.deploy`.
 */
export function matchesName(entry: string, names: readonly string[]): boolean {
  const pattern = normalName(entry);
  const isQualified = pattern.includes(".");
  return names.map(normalName).some((name, index) => {
    return (isQualified || index === 0 || !name.includes(".")) && matches(pattern, name);
  });
}

/** A search for each part in turn takes linear time, as a regular expression would not. */
function matches(pattern: string, text: string): boolean {
  const [first = "", ...parts] = pattern.split("*");
  const last = parts.pop();
  if (last === undefined || !text.startsWith(first)) return text === pattern;
  let at = first.length;
  for (const part of parts) {
    const found = text.indexOf(part, at);
    if (found === -1) return false;
    at = found + part.length;
  }
  return text.length - last.length >= at && text.endsWith(last);
}
