// What becomes of one item in one host. The function that delivers it is asked, so the page cannot say otherwise.

import { planDelivery } from "../../delivery/hosts/deliver.js";
import type { DeliveryTarget, Label, Omission } from "../../delivery/hosts/delivery.js";
import { RECIPES, SUBSCRIBING_HOST_IDS } from "../../delivery/marketplace/recipes.js";
import type { Host } from "../../framework/hosts/host.js";
import { HOSTS } from "../../framework/hosts/hosts.js";
import { collectShare } from "../../framework/share/collect.js";
import type { SharedSource } from "../../framework/share/share.js";
import { detailFor } from "./card.js";
import type { Arrival } from "./contract.js";
import { type Asked, isComponentKind } from "./readable.js";
import type { Visitor } from "./visitor.js";

export async function arrivalFor(visitor: Visitor, asked: Asked & { host?: string }): Promise<Arrival | undefined> {
  const host = HOSTS.find(({ id }) => id === asked.host);
  const { name } = (await detailFor(visitor, asked)) ?? {};
  if (!host || name === undefined) return undefined;

  const isComponent = isComponentKind(asked.kind);
  const hasSetup = RECIPES.has(host.id);
  const overMcp: Arrival = { way: "mcp", name, lacks: [] };
  if (!isComponent && !(hasSetup && (await visitor.getsWholeFiles()))) return overMcp;
  if (!host.folders) return { way: "none", name, reason: "it takes only prompts and skills", lacks: [] };

  const isItem = (item: Pick<Label, "kind" | "name">): boolean =>
    item.name === name && (isComponent ? item.kind === asked.kind : item.kind === "prompt" || item.kind === "skill");
  const { source, omissions } = await traceDelivery(visitor, host, isItem);
  const omitted = omissions.find(({ lacks }) => !lacks);
  if (!isComponent && (omitted || !source)) return overMcp;
  if (omitted) return { way: "none", name, reason: omitted.reason, lacks: [] };
  return {
    way: hasSetup ? "setup" : "sync",
    // A host puts its plugin's name in front, in a spelling of its own.
    name: shortName(visitor, asked, name),
    lacks: omissions.map(({ lacks, reason }) => `${lacks}: ${reason}`),
    isOptional: source?.isOptional,
  };
}

function shortName({ view }: Visitor, { kind }: Asked, name: string): string {
  const named = isComponentKind(kind) ? view.find(kind, name)?.item : view.find("prompt", name)?.prompt;
  return named?.names[0] ?? name;
}

/** Makes only the files that hold the item. */
async function traceDelivery(
  { view }: Visitor,
  host: Host,
  isItem: (item: Pick<Label, "kind" | "name">) => boolean,
): Promise<{ source?: SharedSource; omissions: Omission[] }> {
  const { share, contents } = collectShare(view, "library");
  const source = share.sources.find(({ items }) => items.some(isItem));
  if (!source) return { omissions: [] };
  const plugin = source.items.find(isItem)?.plugin;
  const items = source.items.filter((item) => isItem(item) || (plugin !== undefined && item.plugin === plugin));

  const chosen = { with: [source.name] };
  const target: DeliveryTarget = SUBSCRIBING_HOST_IDS.includes(host.id)
    ? { way: "marketplace", host, ...chosen }
    : { way: "user", hosts: [host], ...chosen };
  const { parcels, omissions } = planDelivery({ ...share, sources: [{ ...source, items }] }, target);
  for (const parcel of parcels) {
    if (parcel.items.some(isItem)) omissions.push(...(await parcel.make(contents)).omissions);
  }
  return { source, omissions: omissions.filter(({ label }) => isItem(label)) };
}
