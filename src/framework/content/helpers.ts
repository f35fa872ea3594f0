// Results that any handler can return: a prompt, a tool or a resource.

import { fromUint8Array } from "js-base64";
import type { CallToolResult, ContentBlock, ResourceListing } from "../protocol/types.js";
import { contentsOf, MEDIA_TYPE, NAMELESS_URI, type TypedText } from "./blocks.js";

/** Bytes, or their base64. */
export type Binary = Uint8Array | ArrayBuffer | string;

/** A result whose structured content has a known type. */
export type TypedCallToolResult<Data = unknown> = Omit<CallToolResult, "structuredContent"> & {
  structuredContent?: Data;
};

export type ContentResult = TypedCallToolResult<never>;

const DATA_URI_HEAD = /^data:([^;,]*)(?:;[^,]*)?;base64,/;
const BASE64 = /^[A-Za-z0-9+/\s]*={0,2}\s*$/;
/** Enough to tell base64 from a path or a URL, without reading megabytes. */
const SAMPLE_LENGTH = 256;

/** How the base64 of each usual format starts. The last is the default. */
const SIGNATURES = {
  image: [
    ["/9j/", "jpeg"],
    ["R0lGOD", "gif"],
    ["UklGR", "webp"],
    ["PHN2Z", "svg+xml"],
    ["PD94bW", "svg+xml"],
    ["", "png"],
  ],
  audio: [
    ["SUQz", "mpeg"],
    ["T2dnU", "ogg"],
    ["ZkxhQ", "flac"],
    ["", "wav"],
  ],
} as const;

export function toBase64(data: Binary): string {
  if (typeof data !== "string") return fromUint8Array(data instanceof Uint8Array ? data : new Uint8Array(data));
  const base64 = data.replace(DATA_URI_HEAD, "");
  if (BASE64.test(base64.slice(0, SAMPLE_LENGTH))) return base64;
  throw new TypeError("Binary content must be bytes or base64. Helpers read no file and fetch no URL");
}

function typedText(text: string, mediaType: string): ContentResult {
  const block: TypedText = { type: "text", text, [MEDIA_TYPE]: mediaType };
  return { content: [block] };
}

function media(type: keyof typeof SIGNATURES, given: Binary, statedType: string | undefined): ContentResult {
  const data = toBase64(given);
  const namedInUri = typeof given === "string" ? DATA_URI_HEAD.exec(given)?.[1] : undefined;
  const mimeType =
    statedType || namedInUri || `${type}/${SIGNATURES[type].find(([start]) => data.startsWith(start))?.[1]}`;
  return { content: [{ type, data, mimeType }] };
}

/** @example text("Hello") */
export function text(content: string): ContentResult {
  return { content: [{ type: "text", text: content }] };
}

/** @example markdown("# Title") */
export function markdown(content: string): ContentResult {
  return typedText(content, "text/markdown");
}

/** @example html("<h1>Title</h1>") */
export function html(content: string): ContentResult {
  return typedText(content, "text/html");
}

/** @example xml("<title>Hello</title>") */
export function xml(content: string): ContentResult {
  return typedText(content, "text/xml");
}

/** @example css("h1 { color: teal }") */
export function css(content: string): ContentResult {
  return typedText(content, "text/css");
}

/** @example javascript("export const answer = 42;") */
export function javascript(content: string): ContentResult {
  return typedText(content, "text/javascript");
}

function json<Structured>(shown: unknown, structuredContent: Structured): TypedCallToolResult<Structured> {
  return { content: typedText(JSON.stringify(shown, null, 2), "application/json").content, structuredContent };
}

/**
 * JSON, indented by 2. For a tool it is also the structured content.
 *
 * @example object({ open: 3 })
 */
export function object<Data extends object>(data: Data): TypedCallToolResult<Data> {
  return json(data, Array.isArray(data) ? ({ data } as Data) : data);
}

/**
 * JSON, indented by 2. For a tool the structured content is `{ data }`, as older hosts take only an object.
 *
 * @example array(["go", "rust"])
 */
export function array<Data extends readonly unknown[]>(data: Data): TypedCallToolResult<{ data: Data }> {
  return json(data, { data });
}

/** @example image(await readFile("chart.png"), "image/png") */
export function image(data: Binary, mimeType?: string): ContentResult {
  return media("image", data, mimeType);
}

/** @example audio(await readFile("call.mp3"), "audio/mpeg") */
export function audio(data: Binary, mimeType?: string): ContentResult {
  return media("audio", data, mimeType);
}

/**
 * An image or audio if the type says so, else an embedded resource.
 *
 * @example binary(await readFile("report.pdf"), "application/pdf")
 */
export function binary(data: Binary, mimeType: string): ContentResult {
  if (mimeType.startsWith("image/")) return image(data, mimeType);
  if (mimeType.startsWith("audio/")) return audio(data, mimeType);
  return { content: [{ type: "resource", resource: { uri: NAMELESS_URI, mimeType, blob: toBase64(data) } }] };
}

/**
 * Embeds a resource, from text, bytes or another helper's result.
 *
 * @example resource("docs://style", "text/markdown", "# Style")
 * @example resource("app://settings", object({ theme: "dark" }))
 */
export function resource(uri: string, content: CallToolResult): ContentResult;
export function resource(uri: string, mimeType: string, content?: Binary): ContentResult;
export function resource(uri: string, typeOrContent: string | CallToolResult, content: Binary = ""): ContentResult {
  const embed = (block: ContentBlock): ContentBlock => ({ type: "resource", resource: contentsOf(block, uri) });
  if (typeof typeOrContent !== "string") return { content: typeOrContent.content.map(embed) };
  return resource(
    uri,
    typeof content === "string" ? typedText(content, typeOrContent) : binary(content, typeOrContent),
  );
}

/**
 * Points at a resource that the client can read. The name defaults to the URI.
 *
 * @example resourceLink("docs://style", "Style guide", { mimeType: "text/markdown" })
 */
export function resourceLink(
  uri: string,
  name: string = uri,
  details?: Omit<ResourceListing, "uri" | "name">,
): ContentResult {
  return { content: [{ type: "resource_link", uri, name, ...details }] };
}

/**
 * Joins results in order. If one is an error, the whole is.
 *
 * @example mix(text("Describe this chart"), image(chart))
 */
export function mix(...results: CallToolResult[]): CallToolResult {
  const mixed: CallToolResult = { content: results.flatMap(({ content }) => content) };
  for (const { structuredContent, _meta, isError } of results) {
    if (structuredContent) mixed.structuredContent = { ...(mixed.structuredContent as object), ...structuredContent };
    if (_meta) mixed._meta = { ...mixed._meta, ..._meta };
    if (isError) mixed.isError = true;
  }
  return mixed;
}

/**
 * Fails the call with a message that the client sees. From a tool it is a tool error, which the model can act on.
 *
 * @example error("No such ticket")
 */
export function error(message: string): ContentResult {
  return { ...text(message), isError: true };
}
