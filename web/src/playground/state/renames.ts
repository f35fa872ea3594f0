import type { Kind } from "../../../../src/apps/cli/dev/contract.js";
import { draftOf, saveDraft } from "../../call/drafts.js";
import { type Item, idOf } from "../../call/item.js";
import { select, selection } from "./route.js";

type Items = Record<Kind, Item[]>;

/** If the open item has gone, and one just like it has come under another name, opens that with the same values. */
export function followRename(before: Items, after: Items): void {
  const { kind = "prompts", key } = selection.value ?? {};
  const open = before[kind].find((item) => item.key === key);
  if (!open || after[kind].some((item) => item.key === key)) return;

  const known = new Set(before[kind].map((item) => item.key));
  const alike = after[kind].filter((item) => !known.has(item.key) && shapeOf(item) === shapeOf(open));
  // When a folder is renamed, all that is in it comes anew.
  const [renamed, ...others] = alike.length > 1 ? alike.filter((item) => lastPart(item) === lastPart(open)) : alike;
  if (!renamed || others.length > 0) return;
  saveDraft(idOf(renamed), draftOf(idOf(open)));
  select(renamed, "replaceState");
}

function shapeOf({ listing }: Item): string {
  return JSON.stringify([listing.description, listing.arguments, listing.inputSchema]);
}

function lastPart({ key }: Item): string | undefined {
  return key.split(/[./]/).at(-1);
}
