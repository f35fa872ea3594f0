// One item, and its files.

import type { LooseObject, ResourceContents } from "../../framework/protocol/types.js";
import { contentsOfFile, SKILL_FILE } from "../../framework/resources/bundle-files.js";
import { bundleUri } from "../../framework/sources/bundle-uri.js";
import { componentUri } from "../../framework/sources/component-uri.js";
import {
  COMPONENT_KINDS,
  type ComponentKind,
  type Entry,
  isReadableKind,
  type Listed,
} from "../../framework/sources/entry.js";
import { type BundledFile, type FilePrompt, isSkill } from "../../framework/sources/library.js";
import { componentText } from "./components.js";
import { contentsFor } from "./contents.js";
import type { CardDetail } from "./contract.js";
import { isRefusal, unlessRefused, type Visitor } from "./visitor.js";

/** As a route's query names an item. Any kind but a component's means a prompt or skill. */
export interface Asked {
  kind?: string;
  name?: string;
}

/** A prompt from a file, which the server has just agreed to give this visitor. */
export interface Readable {
  entry: Entry<"prompt">;
  prompt: FilePrompt;
  /** The files that go with it, under the name that they have as resources. */
  bundle?: Listed<"bundle">;
}

/** `uri` is set if it is a resource. */
type ItemFile = Pick<BundledFile, "path" | "bytes"> & { mimeType?: string; uri?: string };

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

/** Asks the pipeline, since middleware may refuse what the rules allow. It never runs a prompt that is code. */
export async function readableBy(visitor: Visitor, name: string): Promise<Readable | undefined> {
  const { view } = visitor;
  const entry = view.find("prompt", name);
  if (!entry?.prompt) return undefined;
  const bundle = view.bundleOf(entry);
  const skillUri = bundle && isSkill(bundle.entry.item) && bundleUri(bundle.name, SKILL_FILE);
  try {
    await (skillUri && !entry.item.isForUsers ? visitor.readResource(skillUri) : visitor.getPrompt(name));
  } catch (error) {
    // To be told of missing arguments is to have been let through.
    if (!isRefusal(error)) throw error;
    if (!(error.data as LooseObject | undefined)?.issues) return undefined;
  }
  return { entry, prompt: entry.prompt, bundle };
}

/** The same for a component. */
export async function readableComponent(visitor: Visitor, asked: Asked): Promise<Listed<ComponentKind> | undefined> {
  const { kind } = asked;
  if (!isComponentKind(kind)) return undefined;
  const { view } = visitor;
  const entry = view.find(kind, asked.name ?? "");
  const name = entry && view.nameOf(kind, entry);
  if (!entry || name === undefined || !(await visitor.getsWholeFiles())) return undefined;
  if (isReadableKind(kind) && !(await unlessRefused(visitor.readResource(componentUri(kind, name))))) return undefined;
  return { name, entry };
}

export async function fileFor(visitor: Visitor, asked: Asked, path: string): Promise<ResourceContents | undefined> {
  const file = (await filesFor(visitor, asked))?.find((each) => each.path === path);
  if (!file) return undefined;
  if (file.uri) return (await unlessRefused(visitor.readResource(file.uri)))?.contents[0];
  await visitor.requireWholeFiles();
  return contentsOfFile(path, { mimeType: file.mimeType ?? "text/plain", bytes: file.bytes });
}

async function filesFor(visitor: Visitor, asked: Asked): Promise<ItemFile[] | undefined> {
  if (isComponentKind(asked.kind)) {
    const found = await readableComponent(visitor, asked);
    return found && componentFiles(found);
  }
  const readable = await readableBy(visitor, asked.name ?? "");
  return readable && promptFiles(readable);
}

/** A skill's own file is the first of its bundle. Any other prompt's is no resource. */
function promptFiles({ prompt: { file }, bundle }: Readable): ItemFile[] {
  const own = { path: file.path, bytes: file.bytes };
  if (!bundle) return [own];
  const { name, entry } = bundle;
  const resources = entry.item.files.map(({ path, bytes }) => ({ path, bytes, uri: bundleUri(name, path) }));
  return isSkill(entry.item) ? resources : [own, ...resources];
}

function componentFiles({ entry: { item } }: Listed<ComponentKind>): ItemFile[] {
  return [item.file, ...(item.files ?? [])];
}

function withSize({ path, bytes }: ItemFile): CardDetail["files"][number] {
  return { path, size: bytes.length };
}

export function isComponentKind(kind: string | undefined): kind is ComponentKind {
  return COMPONENT_KINDS.includes(kind as ComponentKind);
}
