// One prompt or skill, and its files.

import { ErrorCode, MCPError } from "../../framework/protocol/errors.js";
import { SYNC_READ } from "../../framework/protocol/sync.js";
import type { LooseObject, ResourceContents } from "../../framework/protocol/types.js";
import { contentsOfFile, SKILL_FILE } from "../../framework/resources/bundle-files.js";
import { bundleUri } from "../../framework/sources/bundle-uri.js";
import type { Entry, Listed } from "../../framework/sources/entry.js";
import { type FilePrompt, isSkill } from "../../framework/sources/library.js";
import { contentsFor } from "./contents.js";
import type { CardDetail } from "./contract.js";
import type { Visitor } from "./visitor.js";

/** A prompt from a file, which the server has just agreed to give this visitor. */
export interface Readable {
  entry: Entry<"prompt">;
  prompt: FilePrompt;
  /** The files that go with it, under the name that they have as resources. */
  bundle?: Listed<"bundle">;
}

/** Undefined for what the visitor may not see, just as for what does not exist. */
export async function detailFor(visitor: Visitor, asked: string): Promise<CardDetail | undefined> {
  const entry = visitor.view.find("prompt", asked);
  const name = entry && visitor.view.nameOf("prompt", entry);
  if (!entry || name === undefined) return undefined;
  const readable = await readableBy(visitor, name);
  if (!readable && !(await contentsFor(visitor)).cards.some(({ listing }) => listing.name === name)) return undefined;
  const files = readable ? filesOf(readable).map(({ path, bytes }) => ({ path, size: bytes.length })) : [];
  const { listing, input } = entry.item;
  return {
    name,
    revision: entry.prompt?.file.digest ?? "",
    arguments: listing.arguments,
    schema: input.jsonSchema,
    files,
  };
}

/** Asks the pipeline, since middleware may refuse what the rules allow. It never runs a prompt that is code. */
export async function readableBy(visitor: Visitor, name: string): Promise<Readable | undefined> {
  const { view } = visitor;
  const entry = view.find("prompt", name);
  if (!entry?.prompt) return undefined;
  const { prompt } = entry;
  const bundle = prompt.bundle && view.list("bundle").find(({ entry: { item } }) => item === prompt.bundle);
  const skillUri = bundle && isSkill(bundle.entry.item) && bundleUri(bundle.name, SKILL_FILE);
  try {
    await (skillUri && !entry.item.isForUsers ? visitor.readResource(skillUri) : visitor.getPrompt(name));
  } catch (error) {
    // To be told of missing arguments is to have been let through.
    if (!isRefusal(error)) throw error;
    if (!(error.data as LooseObject | undefined)?.issues) return undefined;
  }
  return { entry, prompt, bundle };
}

export async function fileFor(visitor: Visitor, name: string, path: string): Promise<ResourceContents | undefined> {
  const readable = await readableBy(visitor, name);
  const file = readable && filesOf(readable).find((each) => each.path === path);
  if (!file) return undefined;
  if (!file.uri) {
    await requireWholeFiles(visitor);
    return contentsOfFile(path, { mimeType: "text/plain", bytes: file.bytes });
  }
  try {
    return (await visitor.readResource(file.uri)).contents[0];
  } catch (error) {
    if (isRefusal(error)) return undefined;
    throw error;
  }
}

/** A server that keeps its prompts' files from `sync` keeps them from the catalogue too. Rejects with its reason. */
export async function requireWholeFiles(visitor: Visitor): Promise<void> {
  await visitor.request(SYNC_READ, { digests: [] });
}

/** A skill's own file is the first of its bundle. Any other prompt's is no resource. */
function filesOf({ prompt: { file }, bundle }: Readable): { path: string; bytes: Uint8Array; uri?: string }[] {
  const own = { path: file.path, bytes: file.bytes };
  if (!bundle) return [own];
  const { name, entry } = bundle;
  const resources = entry.item.files.map(({ path, bytes }) => ({ path, bytes, uri: bundleUri(name, path) }));
  return isSkill(entry.item) ? resources : [own, ...resources];
}

/** As against a server that is too busy to say. */
function isRefusal(error: unknown): error is MCPError {
  return error instanceof MCPError && error.code !== ErrorCode.RateLimited && error.code !== ErrorCode.Unavailable;
}
