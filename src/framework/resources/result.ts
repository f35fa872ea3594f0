import { contentsOf, isResourceContents } from "../content/blocks.js";
import { toBase64 } from "../content/helpers.js";
import { blocksOf } from "../content/messages.js";
import type { ResourceOutput } from "../definitions/resource.js";
import { isObject } from "../protocol/guards.js";
import { jsonFormOf } from "../protocol/json.js";
import type { ReadResourceResult } from "../protocol/types.js";

/** Turns whatever a handler may return into a result, and throws for what the protocol forbids. */
export function toReadResult(
  returned: NonNullable<ResourceOutput>,
  uri: string,
  mimeType: string | undefined,
): ReadResourceResult {
  if (returned instanceof Uint8Array) {
    return { contents: [{ uri, mimeType: mimeType ?? "application/octet-stream", blob: toBase64(returned) }] };
  }
  const output = jsonFormOf(returned);
  if (!isObject(output) || !("contents" in output)) {
    return { contents: blocksOf(output).map((block) => contentsOf(block, uri, mimeType)) };
  }
  if (Array.isArray(output.contents) && output.contents.every(isResourceContents)) return output as ReadResourceResult;
  throw new TypeError("Each of a resource's contents needs a uri, and a text or a blob");
}
