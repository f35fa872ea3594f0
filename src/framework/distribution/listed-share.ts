import type { Share, SharedItem, SharedSource } from "../share/share.js";

/** A share on the wire. Its prompts and skills stand in a list of their own, for clients that take nothing else. */
export interface ListedShare extends Omit<Share, "sources"> {
  sources: Omit<SharedSource, "items">[];
  items: ListedItem[];
  /** The other kinds. */
  components: ListedItem[];
}

export interface ListedItem extends SharedItem {
  /** Where its source stands among `sources`. */
  source: number;
}

export function listShare(share: Share): ListedShare {
  const listed: ListedShare = { ...share, sources: [], items: [], components: [] };
  for (const [source, { items, ...settings }] of share.sources.entries()) {
    listed.sources.push(settings);
    for (const item of items) {
      const list = item.kind === "prompt" || item.kind === "skill" ? listed.items : listed.components;
      list.push({ ...item, source });
    }
  }
  return listed;
}
