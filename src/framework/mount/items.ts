// What the other server lists, as items of this one.

import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import type { Context } from "../definitions/context.js";
import type { Item } from "../definitions/item.js";
import { buildPrompt, type PromptItem } from "../definitions/prompt.js";
import { buildResource, buildTemplate, type ResourceItem, type TemplateItem } from "../definitions/resource.js";
import { buildTool, type ToolItem } from "../definitions/tool.js";
import { isObject } from "../protocol/guards.js";
import { checkIcons } from "../protocol/icons.js";
import type { CompleteResult, Described, Icon, JsonObject, LooseObject } from "../protocol/types.js";
import { MetaKey } from "../protocol/versions.js";
import type { ForwardedRequest } from "./connection.js";

/** How an item reaches the other server. */
export interface Forwarder {
  request(request: ForwardedRequest, ctx: Context): Promise<LooseObject>;
  complete(params: JsonObject, ctx: Context): Promise<CompleteResult>;
}

export function mountedPrompt(listing: LooseObject, forwarder: Forwarder, prefix?: string): PromptItem {
  const { name } = listing;
  const args = (listing.arguments ?? []).map(({ name, title, description, required }: LooseObject) => ({
    name,
    title,
    description,
    required,
  }));
  const definition = { ...described(listing), name: prefix ? `${prefix}.${name}` : name, args };
  const item = buildPrompt(definition, async (sent, ctx) => {
    const request: ForwardedRequest = { method: "prompts/get", params: { name, arguments: sent } };
    const { description, messages, _meta } = await forwarder.request(request, ctx);
    return { description, messages, _meta: ownMeta(_meta) };
  });
  return { ...item, complete: completer({ type: "ref/prompt", name }, forwarder) };
}

export function mountedTool(listing: LooseObject, forwarder: Forwarder, prefix?: string): ToolItem {
  const { name, inputSchema, outputSchema, annotations, execution } = listing;
  if (execution?.taskSupport === "required") throw new Error(`Tool '${name}' runs only as a task`);
  // Model APIs take no dot in a tool's name.
  const definition = { ...described(listing), name: prefix ? `${prefix}_${name}` : name, annotations };
  const item = buildTool({ ...definition, schema: unchecked(inputSchema) }, async (args, ctx) => {
    const request: ForwardedRequest = { method: "tools/call", params: { name, arguments: args }, inputSchema };
    const { content, structuredContent, isError, _meta } = await forwarder.request(request, ctx);
    return {
      content,
      structuredContent: isObject(structuredContent) ? structuredContent : undefined,
      isError,
      _meta: ownMeta(_meta),
    };
  });
  // Handshake clients take no other result than an object, and refuse a whole list that promises one.
  return {
    ...item,
    listing: { ...item.listing, outputSchema: outputSchema?.type === "object" ? outputSchema : undefined },
  };
}

export function mountedResource(listing: LooseObject, forwarder: Forwarder): ResourceItem {
  const { uri, mimeType, size, annotations, listed } = listing;
  const definition = { ...described(listing), uri, mimeType, size, annotations, listed };
  return buildResource(definition, (ctx) => read(uri, forwarder, ctx));
}

/** `isExcluded` keeps a template from reaching what the mount leaves out. */
export function mountedTemplate(
  listing: LooseObject,
  forwarder: Forwarder,
  isExcluded: (uri: string) => boolean,
): TemplateItem {
  const { uriTemplate, mimeType, annotations } = listing;
  const definition = { ...described(listing), uriTemplate, mimeType, annotations };
  const item = buildTemplate(definition, (uri, _params, ctx) =>
    isExcluded(uri) ? undefined : read(uri, forwarder, ctx),
  );
  return { ...item, complete: completer({ type: "ref/resource", uri: uriTemplate }, forwarder) };
}

async function read(uri: string, forwarder: Forwarder, ctx: Context): Promise<{ contents: [] }> {
  const { contents, ttlMs, _meta } = await forwarder.request({ method: "resources/read", params: { uri } }, ctx);
  return { contents, ttlMs, _meta: ownMeta(_meta) } as { contents: [] };
}

function completer(ref: JsonObject, forwarder: Forwarder): Item["complete"] {
  return (argument, others, ctx) => forwarder.complete({ ref, argument, context: { arguments: others } }, ctx);
}

function described({ name, title, description, icons, _meta }: LooseObject): Described {
  return { name, title, description, icons: icons?.filter(isSafeIcon), _meta };
}

function isSafeIcon(icon: Icon): boolean {
  try {
    checkIcons([icon], "");
    return true;
  } catch {
    return false;
  }
}

/** The other server checks its own arguments, and a stranger's schema is not to be run here. */
function unchecked(inputSchema: JsonObject): StandardSchemaV1 & StandardJSONSchemaV1 {
  const jsonSchema = { input: () => inputSchema, output: () => inputSchema };
  return { "~standard": { version: 1, vendor: "cuecard", validate: (value) => ({ value }), jsonSchema } };
}

/** Without the name of the server that made the result. */
function ownMeta({ [MetaKey.serverInfo]: _, ...meta }: JsonObject = {}): JsonObject | undefined {
  return Object.keys(meta).length > 0 ? meta : undefined;
}
