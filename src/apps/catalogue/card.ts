// One item, and its files.

import type { ResourceContents } from "../../framework/protocol/types.js";
import { contentsOfFile } from "../../framework/resources/bundle-files.js";
import { bundleUri } from "../../framework/sources/bundle-uri.js";
import type { ComponentKind, Listed } from "../../framework/sources/entry.js";
import { type BundledFile, isSkill } from "../../framework/sources/library.js";
import { componentText } from "./components.js";
import { contentsFor } from "./contents.js";
import type { CardDetail } from "./contract.js";
import { type Asked, isComponentKind, type ReadablePrompt, readableBy, readableComponent } from "./readable.js";
import { unlessRefused, type Visitor } from "./visitor.js";

/** `uri` is set if it is a resource. */
type CardFile = Pick<BundledFile, "path" | "bytes"> & { mimeType?: string; uri?: string };

/** Undefined for what the visitor may not see, just as for what does not exist. */
export async function detailFor(visitor: Visitor, asked: Asked): Promise<CardDetail | undefined> {
  if (!isComponentKind(asked.kind)) return promptDetail(visitor, asked.name ?? "");
  const found = await readableComponent(visitor, asked);
  if (!found) return undefined;
  const { name, entry } = found;
  const files = componentFiles(found).map(withSize);
  return { name, revision: entry.item.file.digest, component: componentText(entry), files };
}

async function promptDetail(visitor: Visitor, asked: string): Promise<CardDetail | undefined> {
  const entry = visitor.view.find("prompt", asked);
  const name = entry && visitor.view.nameOf("prompt", entry);
  if (!entry || name === undefined) return undefined;
  const readable = await readableBy(visitor, name);
  if (!readable && !(await isListed(visitor, name))) return undefined;
  const { listing, input } = entry.item;
  return {
    name,
    revision: entry.prompt?.file.digest ?? "",
    arguments: listing.arguments,
    schema: input.jsonSchema,
    files: readable ? promptFiles(readable).map(withSize) : [],
  };
}

async function isListed(visitor: Visitor, name: string): Promise<boolean> {
  const { cards } = await contentsFor(visitor);
  return cards.some(({ kind, listing }) => !isComponentKind(kind) && listing.name === name);
}

export async function fileFor(visitor: Visitor, asked: Asked, path: string): Promise<ResourceContents | undefined> {
  const file = (await filesFor(visitor, asked))?.find((each) => each.path === path);
  if (!file) return undefined;
  if (file.uri) return (await unlessRefused(visitor.readResource(file.uri)))?.contents[0];
  await visitor.requireWholeFiles();
  return contentsOfFile(path, { mimeType: file.mimeType ?? "text/plain", bytes: file.bytes });
}

async function filesFor(visitor: Visitor, asked: Asked): Promise<CardFile[] | undefined> {
  if (isComponentKind(asked.kind)) {
    const found = await readableComponent(visitor, asked);
    return found && componentFiles(found);
  }
  const readable = await readableBy(visitor, asked.name ?? "");
  return readable && promptFiles(readable);
}

/** A skill's own file is the first of its bundle. Any other prompt's is no resource. */
function promptFiles({ prompt: { file }, bundle }: ReadablePrompt): CardFile[] {
  const own = { path: file.path, bytes: file.bytes };
  if (!bundle) return [own];
  const { name, entry } = bundle;
  const resources = entry.item.files.map(({ path, bytes }) => ({ path, bytes, uri: bundleUri(name, path) }));
  return isSkill(entry.item) ? resources : [own, ...resources];
}

function componentFiles({ entry: { item } }: Listed<ComponentKind>): CardFile[] {
  return [item.file, ...(item.files ?? [])];
}

function withSize({ path, bytes }: CardFile): CardDetail["files"][number] {
  return { path, size: bytes.length };
}
