import { collectShare } from "../share/collect.js";
import type { Contents } from "../share/share.js";
import type { View } from "../sources/view.js";
import { sha256 } from "../support/hashes.js";
import { type ListedShare, listShare } from "./listed-share.js";

/** What the server has for one view to sync. */
export interface Offer {
  listed: ListedShare;
  /** Equal for equal shares, on any replica. */
  tag: string;
  contents: Contents;
  withheld: string | undefined;
}

export async function makeOffer(view: View, name: string, withheld: string | undefined): Promise<Offer> {
  const { share, contents } = collectShare(view, name, withheld);
  const listed = listShare(share);
  return { listed, tag: await sha256(JSON.stringify(listed)), contents, withheld };
}
