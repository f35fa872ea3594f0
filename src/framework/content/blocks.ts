import { isObject } from "../protocol/guards.js";
import type { ContentBlock, ResourceContents, TextContent } from "../protocol/types.js";

/** A text block has no media type on the wire. Helpers note it here, for when the text becomes a resource. */
export const MEDIA_TYPE = Symbol("mediaType");

export type TypedText = TextContent & { [MEDIA_TYPE]?: string };

/** Where `binary()` says that its bytes are from, since an embedded resource needs a URI. */
export const NAMELESS_URI = "urn:cuecard:binary";

/** Throws unless the protocol allows the block. A bad one would make the client refuse the whole result. */
export function checkBlock(block: unknown): ContentBlock {
  if (isObject(block) && isWellFormed(block as Partial<ContentBlock>)) return block as unknown as ContentBlock;
  const kind = isObject(block) ? `a malformed block of type '${block.type}'` : `${typeof block} as content`;
  throw new TypeError(
    `The handler returned ${kind}. Use user() or assistant() for a message, and text(), image() or the like for content`,
  );
}

function isWellFormed(block: Partial<ContentBlock>): boolean {
  switch (block.type) {
    case "text":
      return typeof block.text === "string";
    case "image":
    case "audio":
      return typeof block.data === "string" && typeof block.mimeType === "string";
    case "resource":
      return isResourceContents(block.resource);
    case "resource_link":
      return typeof block.uri === "string" && typeof block.name === "string";
    default:
      return false;
  }
}

export function isResourceContents(value: unknown): value is ResourceContents {
  return isObject(value) && typeof value.uri === "string" && typeof (value.text ?? value.blob) === "string";
}

/** A block as the contents of the resource at `uri`. */
export function contentsOf(block: ContentBlock, uri: string, declaredType?: string): ResourceContents {
  switch (block.type) {
    case "text":
      return { uri, mimeType: declaredType ?? (block as TypedText)[MEDIA_TYPE] ?? "text/plain", text: block.text };
    case "resource":
      return block.resource.uri === NAMELESS_URI ? { ...block.resource, uri } : block.resource;
    case "resource_link":
      return { uri, mimeType: "text/uri-list", text: block.uri };
    default:
      return { uri, mimeType: block.mimeType, blob: block.data };
  }
}

/** A block for a reader who gets only text. What text cannot hold is named, so that it is not lost unnoticed. */
export function textOf(block: ContentBlock): string {
  switch (block.type) {
    case "text":
      return block.text;
    case "resource_link":
      return `[${block.name}](${block.uri})`;
    case "resource": {
      const { resource } = block;
      return "text" in resource ? `${resource.uri}:\n${resource.text}` : `[${resource.uri}: binary content, left out]`;
    }
    default:
      return `[${block.mimeType} ${block.type}, left out]`;
  }
}
