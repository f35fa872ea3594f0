// The one function that makes a host's files from a caller's share.

import type { Contents, Share } from "../../framework/share/share.js";
import type { DeliveredFile, Delivery, DeliveryPlan, DeliveryTarget } from "./delivery.js";
import { inFolder } from "./files.js";
import { planFolders } from "./into-folders.js";
import { planMarketplace } from "./marketplace.js";
import { gatherOffers } from "./offers.js";

/** Equal shares give equal files, on any machine. */
export async function deliver(share: Share, contents: Contents, target: DeliveryTarget): Promise<Delivery> {
  const { parcels, parts, omissions, plugins } = planDelivery(share, target);
  const files: DeliveredFile[] = [];
  for (const parcel of parcels) {
    const made = await parcel.make(contents);
    for (const file of inFolder(parcel.folder, made.files)) files.push(file);
    omissions.push(...made.omissions);
  }
  return { files, parts: await parts.make(contents), omissions, plugins };
}

/** The same in two steps, for a caller that fetches and makes only what has changed. */
export function planDelivery(share: Share, target: DeliveryTarget): DeliveryPlan {
  const offers = gatherOffers(share, target);
  return target.way === "marketplace" ? planMarketplace(share, offers, target) : planFolders(share, offers, target);
}
