import { ErrorCode, MCPError } from "../../framework/protocol/errors.js";
import type { PromptListing } from "../../framework/protocol/types.js";
import { componentUri } from "../../framework/sources/component-uri.js";
import { type Entry, isReadableKind } from "../../framework/sources/entry.js";
import { kindOf } from "../../framework/sources/library.js";
import { componentCard, listComponents } from "./components.js";
import type { Card, CatalogueContents } from "./contract.js";
import type { Visitor } from "./visitor.js";

/** A card for each item that the visitor's own lists have. */
export async function contentsFor(visitor: Visitor): Promise<Omit<CatalogueContents, "description">> {
  const [{ prompts = [] }, { skills = [] }] = await Promise.all([
    visitor.listPrompts().catch(unlessAbsent),
    visitor.listAll<"skills", { uri: string }>("skills/list", "skills").catch(unlessAbsent),
  ]);
  const { view } = visitor;
  const cards = prompts.map((listing) => promptCard(listing, view.find("prompt", listing.name)));

  const listedSkills = new Set<unknown>(skills.map(({ uri }) => view.locate(uri)?.entry.item));
  for (const { name, entry } of listedSkills.size > 0 ? view.list("prompt") : []) {
    if (entry.item.isForUsers || !entry.prompt?.bundle || !listedSkills.has(entry.prompt.bundle)) continue;
    cards.push({ ...promptCard({ ...entry.item.listing, name }, entry), isModelOnly: true });
  }
  cards.push(...(await componentCards(visitor)));
  const { commit, channel } = view.releases.find((release) => release.commit) ?? {};
  const reportsUsage = view.releases.some((release) => release.reportsUsage);
  return { release: { commit, channel }, reportsUsage, cards };
}

/** They reach hosts as files, so a server that gives out none shows none. */
async function componentCards(visitor: Visitor): Promise<Card[]> {
  const cards = listComponents(visitor.view).map(componentCard);
  if (cards.length === 0 || !(await visitor.getsWholeFiles())) return [];
  const { resources } = cards.some(({ kind }) => isReadableKind(kind))
    ? await visitor.listResources()
    : { resources: [] };
  const listed = new Set(resources.map(({ uri }) => uri));
  return cards.filter(({ kind, listing }) => !isReadableKind(kind) || listed.has(componentUri(kind, listing.name)));
}

/** A server with no skills has no method to list them. */
function unlessAbsent(error: unknown): { prompts?: never; skills?: never } {
  if (error instanceof MCPError && error.code === ErrorCode.MethodNotFound) return {};
  throw error;
}

function promptCard({ arguments: _, ...listing }: PromptListing, entry: Entry<"prompt"> | undefined): Card {
  return {
    kind: kindOf(entry?.prompt),
    listing,
    source: entry?.published?.source.name,
    plugin: entry?.prompt?.plugin,
    isCode: entry?.prompt ? undefined : true,
    isRestricted: entry?.rule && true,
  };
}
