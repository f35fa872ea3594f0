// For hosts whose model cannot read resources: the files that go with a prompt, through a tool.

import type { Quirks } from "../hosts/host.js";
import { FILE_TOOL } from "../prompts/bundle-note.js";
import type { CallToolResult, ContentBlock, ReadResourceResult, ResourceContents } from "../protocol/types.js";
import { DERIVED_PLACE, type DerivedTool } from "./derived-tool.js";
import { forwardInParts, partProperty } from "./parts.js";

export function fileTool(quirks: Quirks): DerivedTool {
  return {
    name: FILE_TOOL,
    place: `${DERIVED_PLACE}~`,
    listing: () => ({
      name: FILE_TOOL,
      description: "Reads a file that goes with a prompt or skill, by its URI.",
      inputSchema: {
        type: "object",
        properties: { uri: { type: "string" }, ...partProperty(quirks) },
        required: ["uri"],
      },
      annotations: { readOnlyHint: true },
    }),
    forwardOf: ({ uri, part }) => forwardInParts("resources/read", { uri }, toolResultOf, part, quirks),
  };
}

function toolResultOf({ contents }: ReadResourceResult): CallToolResult {
  return { content: contents.map(blockOf) };
}

function blockOf(resource: ResourceContents): ContentBlock {
  if ("text" in resource) return { type: "text", text: resource.text };
  const { mimeType, blob: data } = resource;
  return mimeType?.startsWith("image/") ? { type: "image", mimeType, data } : { type: "resource", resource };
}
