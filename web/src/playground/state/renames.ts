import type { ShownKind } from "../../../../src/apps/cli/dev/contract.js";
import { groupBy } from "../../../../src/framework/support/maps.js";
import { draftOf, saveDraft } from "../../call/drafts.js";
import { type Item, idOf } from "../../call/item.js";
import { KINDS, select, selection } from "./route.js";

type Items = Record<ShownKind, Item[]>;

/** Where an item has gone, and one just like it has come under another name, that gets its values and its place. */
export function followRenames(before: Items, after: Items): void {
  for (const kind of KINDS) {
    const arrived = groupBy(without(after[kind], before[kind]), shapeOf);
    for (const gone of without(before[kind], after[kind])) {
      const isOpen = selection.value && idOf(selection.value) === idOf(gone);
      const draft = draftOf(idOf(gone));
      const renamed = (isOpen || draft.size > 0) && successorOf(gone, arrived.get(shapeOf(gone)) ?? []);
      if (!renamed) continue;
      saveDraft(idOf(renamed), draft);
      if (isOpen) select(renamed, "replaceState");
    }
  }
}

function without(items: Item[], others: Item[]): Item[] {
  const keys = new Set(others.map(({ key }) => key));
  return items.filter(({ key }) => !keys.has(key));
}

function successorOf(gone: Item, alike: Item[]): Item | undefined {
  // When a folder is renamed, all that is in it comes anew.
  const likeliest = alike.length > 1 ? alike.filter((item) => lastPart(item) === lastPart(gone)) : alike;
  return likeliest.length === 1 ? likeliest[0] : undefined;
}

function shapeOf({ listing }: Item): string {
  return JSON.stringify([listing.description, listing.arguments, listing.inputSchema]);
}

function lastPart({ key }: Item): string | undefined {
  return key.split(/[./]/).at(-1);
}
