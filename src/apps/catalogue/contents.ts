import { ErrorCode, MCPError } from "../../framework/protocol/errors.js";
import type { PromptListing } from "../../framework/protocol/types.js";
import type { Entry } from "../../framework/sources/entry.js";
import { kindOf } from "../../framework/sources/library.js";
import type { Card, Contents } from "./contract.js";
import type { Visitor } from "./visitor.js";

/** A card for each prompt and skill that the visitor's own lists have. */
export async function contentsFor(visitor: Visitor): Promise<Omit<Contents, "description">> {
  const [{ prompts = [] }, { skills = [] }] = await Promise.all([
    visitor.listPrompts().catch(unlessAbsent),
    visitor.listAll<"skills", { uri: string }>("skills/list", "skills").catch(unlessAbsent),
  ]);
  const { view } = visitor;
  const cards = prompts.map((listing) => cardOf(listing, view.find("prompt", listing.name)));

  const listedSkills = new Set<unknown>(skills.map(({ uri }) => view.locate(uri)?.entry.item));
  for (const { name, entry } of listedSkills.size > 0 ? view.list("prompt") : []) {
    if (entry.item.isForUsers || !entry.prompt?.bundle || !listedSkills.has(entry.prompt.bundle)) continue;
    cards.push({ ...cardOf({ ...entry.item.listing, name }, entry), isModelOnly: true });
  }
  const { commit, channel } = view.releases.find((release) => release.commit) ?? {};
  return { release: { commit, channel }, cards };
}

/** A server with no skills has no method to list them. */
function unlessAbsent(error: unknown): { prompts?: never; skills?: never } {
  if (error instanceof MCPError && error.code === ErrorCode.MethodNotFound) return {};
  throw error;
}

function cardOf({ arguments: _, ...listing }: PromptListing, entry: Entry<"prompt"> | undefined): Card {
  return {
    kind: kindOf(entry?.prompt),
    listing,
    source: entry?.published?.source.name,
    isCode: entry?.prompt ? undefined : true,
    isRestricted: entry?.rule && true,
  };
}
