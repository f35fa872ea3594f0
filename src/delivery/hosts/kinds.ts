import type { Host } from "../../framework/hosts/host.js";
import type { ItemKind } from "../../framework/share/share.js";
import { filesFor } from "./folders.js";
import { placeHooks } from "./hooks.js";
import { placeInstruction } from "./instructions.js";
import type { ItemOffer } from "./offers.js";
import { placePrompt } from "./prompts.js";
import { placeServers } from "./servers.js";
import type { Site } from "./site.js";
import { placeSubagent } from "./subagents.js";

type PlaceItem = (site: Site, offer: ItemOffer, hosts: readonly Host[], served: readonly Host[]) => void;

const KINDS: Record<ItemKind, PlaceItem> = {
  prompt: placePrompt,
  skill: placePrompt,
  subagent: placeSubagent,
  instruction: placeInstruction,
  hooks: placeHooks,
  mcp: placeServers,
};

/** Writes an item by itself, as the nearest thing that each host has. Those in `served` get it with its plugin. */
export function placeItem(site: Site, offer: ItemOffer, hosts: readonly Host[], served: readonly Host[] = []): void {
  const unfit = hosts.filter((host) => offer.reason || isForAnotherHost(offer, host));
  site.leaveOut(offer.label, unfit, offer.reason ?? "its plugin has it for another of its hosts");
  const fit = hosts.filter((host) => !unfit.includes(host));
  if (fit.length > 0) KINDS[offer.kind](site, offer, fit, served);
}

/** A plugin for several hosts may say the same to each in its own files. Then only Claude Code's are converted. */
function isForAnotherHost({ kind, dialect, owner }: ItemOffer, host: Host): boolean {
  if (!owner?.hosts.includes("claude") || (kind !== "instruction" && kind !== "mcp")) return false;
  return dialect !== "claude" && dialect !== filesFor(host).format && owner.hosts.includes(dialect);
}
