import type { Content } from "../content/messages.js";
import type { Annotations, LooseObject, ResourceListing, ResourceTemplateListing } from "../protocol/types.js";
import type { TemplateParams } from "../protocol/uri-template/match.js";
import { parseTemplate, type Step } from "../protocol/uri-template/parse.js";
import { Faults } from "../schema/faults.js";
import { Input } from "../schema/input.js";
import { andThen, type MaybePromise } from "../support/maybe-promise.js";
import type { Context } from "./context.js";
import type { Schema } from "./infer.js";
import { buildItem, type Definition, type Item } from "./item.js";

interface ReadableDefinition extends Definition {
  mimeType?: string;
  annotations?: Annotations;
  /** Set to false to leave it out of lists. It can still be read. */
  listed?: boolean;
  /** How long a client may keep what it read. Default: 0. */
  ttlMs?: number;
}

export interface ResourceDefinition extends ReadableDefinition {
  uri: string;
  /** In bytes. */
  size?: number;
}

export interface ResourceTemplateDefinition<S extends Schema = Schema> extends ReadableDefinition {
  /** RFC 6570, such as `repo://{owner}/{name}{/path*}{?ref}`. */
  uriTemplate: string;
  /** Types the variables, which are decoded and completed like a prompt's arguments. */
  schema?: S;
}

/** Text, bytes, a helper's result or a whole result. `undefined` means that there is no such resource. */
export type ResourceOutput = Content | Uint8Array | undefined;

export type ResourceCallback<HasOAuth extends boolean = false> = {
  handle(ctx: Context<HasOAuth>): MaybePromise<ResourceOutput>;
}["handle"];

export type ResourceTemplateCallback<Params = LooseObject, HasOAuth extends boolean = false> = {
  handle(uri: string, params: Params, ctx: Context<HasOAuth>): MaybePromise<ResourceOutput>;
}["handle"];

interface ReadableItem<
  Listing extends ResourceListing | ResourceTemplateListing = ResourceListing | ResourceTemplateListing,
> extends Item<Listing> {
  readonly ttlMs: number | undefined;
  read(uri: string, params: TemplateParams, ctx: Context): MaybePromise<ResourceOutput>;
}

export type ResourceItem = ReadableItem<ResourceListing>;

export interface TemplateItem extends ReadableItem<ResourceTemplateListing> {
  readonly steps: readonly Step[];
}

const READABLE_KEYS = ["mimeType", "annotations", "listed", "ttlMs"];

export function buildResource(definition: ResourceDefinition, handler: ResourceCallback<boolean>): ResourceItem {
  const { uri, mimeType, size, annotations, listed, ttlMs } = definition;
  return buildItem("Resource", definition, [...READABLE_KEYS, "uri", "size"], () => {
    checkReadable(definition, handler);
    if (!URL.canParse(uri)) throw new TypeError("the uri must be absolute, such as docs://guide");
    const read: ResourceItem["read"] = (_uri, _params, ctx) => handler(ctx);
    return { key: uri, listed, ttlMs, read, listing: { uri, mimeType, size, annotations } };
  });
}

export function buildTemplate(
  definition: ResourceTemplateDefinition,
  handler: ResourceTemplateCallback<LooseObject, boolean>,
): TemplateItem {
  const { name, uriTemplate, schema, mimeType, annotations, listed, ttlMs } = definition;
  return buildItem("Resource template", definition, [...READABLE_KEYS, "uriTemplate", "schema"], () => {
    checkReadable(definition, handler);
    if (!uriTemplate || typeof uriTemplate !== "string") throw new TypeError("the uriTemplate must be a string");
    const steps = parseTemplate(uriTemplate);
    const input = schema && new Input({ schema });
    const variables = steps.flatMap((step) => step.variables.map((variable) => variable.name));
    const stray = input?.fields.find((field) => field.required && !variables.includes(field.name));
    if (stray) throw new TypeError(`the schema requires '${stray.name}', which the uriTemplate does not have`);

    const read: TemplateItem["read"] = (uri, params, ctx) =>
      andThen(input?.decode(params) ?? params, (decoded) => {
        if (decoded instanceof Faults) throw decoded.toError(`Resource template '${name}'`);
        return handler(uri, decoded, ctx);
      });
    return { key: uriTemplate, steps, input, listed, ttlMs, read, listing: { uriTemplate, mimeType, annotations } };
  });
}

function checkReadable({ ttlMs = 0 }: ReadableDefinition, handler: unknown): void {
  if (typeof handler !== "function") throw new TypeError("the handler must be a function");
  if (!Number.isInteger(ttlMs) || ttlMs < 0) throw new TypeError("ttlMs must be an integer, 0 or more");
}
