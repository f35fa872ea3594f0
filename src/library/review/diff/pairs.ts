import { groupBy } from "../../../framework/support/maps.js";
import { readDocument } from "./document.js";
import { type DiffItem, namedKind, type Side } from "./side.js";

/** Which item each one of the base has become. */
export type Pairs = ReadonlyMap<DiffItem, DiffItem>;

/** An item stays the same one if it keeps its file or, failing that, its text or its name. */
export function pairItems(base: Side, head: Side): Pairs {
  const pairs = new Map<DiffItem, DiffItem>();
  const free = new Set(head.items);
  let unpaired = base.items;
  const pairBy = (...marks: ((item: DiffItem) => string)[]): void => {
    if (unpaired.length === 0 || free.size === 0) return;
    const key = (item: DiffItem): string => [namedKind(item), ...marks.map((mark) => mark(item))].join("\0");
    const choices = groupBy(free, key);
    unpaired = unpaired.filter((before) => {
      const after = choices.get(key(before))?.shift();
      if (after && free.delete(after)) pairs.set(before, after);
      return !after;
    });
  };
  const path = (item: DiffItem): string => item.path;
  const text = (item: DiffItem): string => readDocument(item).body || JSON.stringify(item.settings);
  /** An old name may now be an alias. */
  const name = (item: DiffItem): string => (item.prompt && head.release.aliasFor(item.name)) || item.name;

  // Plugins may share a folder.
  pairBy(path, name);
  pairBy(path);
  // A file that is broken on one side has neither gone nor come.
  unpaired = unpaired.filter((before) => !head.errorIn(before.path));
  for (const after of free) if (base.errorIn(after.path)) free.delete(after);
  pairBy(text, name);
  // A plugin has no text by which to know it.
  pairBy((item) => (item.kind === "plugin" ? item.name : text(item)));
  pairBy(name);
  return pairs;
}
