// Whoever fails the rule of a single file gets what holds it without that file, as if it had never been there.

import type { Rule } from "../access/rule.js";
import { ensured } from "../support/maps.js";
import { memoized } from "../support/memoized.js";
import type { Entry, Guarded, Kind } from "./entry.js";
import type { Bundle, BundledFile } from "./library.js";

export type Passes = (rule: Rule | undefined) => boolean;

type FileHolder = { readonly files?: readonly BundledFile[] };

/** Callers who fail the same files get the same copy, so that it can be compared and cached by identity. */
const copiesOf = memoized((_original: object) => new Map<string, unknown>());

export function narrowEntry<K extends Kind>(entry: Entry<K>, passes: Passes): Entry<K> {
  const { item, prompt, fileRules } = entry;
  if (!fileRules) return entry;
  const holder = prompt ? (prompt.bundle as Bundle) : (item as FileHolder);
  const narrower = withoutFailed(holder, fileRules, passes);
  if (narrower === holder) return entry;

  return copyOnce(entry, failedKey(holder, fileRules, passes), () => {
    if (!prompt) return { ...entry, item: narrower as Entry<K>["item"], whole: entry };
    const bundle = narrower.files?.length ? (narrower as Bundle) : undefined;
    return { ...entry, prompt: { ...prompt, bundle }, whole: entry };
  });
}

export function withoutFailed<H extends FileHolder>(holder: H, fileRules: Guarded<H>["fileRules"], passes: Passes): H {
  const key = fileRules && failedKey(holder, fileRules, passes);
  if (!key) return holder;
  return copyOnce(holder, key, () => ({
    ...holder,
    files: holder.files?.filter((file) => passes(fileRules.get(file))),
  }));
}

/** Empty if the caller passes every file. */
function failedKey({ files = [] }: FileHolder, fileRules: ReadonlyMap<BundledFile, Rule>, passes: Passes): string {
  let key = "";
  for (const [index, file] of files.entries()) if (!passes(fileRules.get(file))) key += `${index},`;
  return key;
}

function copyOnce<T extends object>(original: T, key: string, copy: () => T): T {
  return ensured(copiesOf(original), key, copy) as T;
}
