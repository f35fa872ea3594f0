import type { ShownKind } from "../../../src/apps/cli/dev/contract.js";
import { isStringList } from "../../../src/framework/protocol/guards.js";
import { OwnMetaKey } from "../../../src/framework/protocol/versions.js";
import type { Listing } from "../mcp/types.js";

export interface ItemKey {
  kind: ShownKind;
  /** Its name, URI or URI template. */
  key: string;
}

/** A prompt, tool, resource or template that the server lists, or a component of its library. */
export interface Item extends ItemKey {
  listing: Listing;
  isLeftOut?: boolean;
}

export function idOf({ kind, key }: ItemKey): string {
  return `${kind}:${key}`;
}

export function tagsOf({ _meta }: Listing): string[] {
  const tags = _meta?.[OwnMetaKey.tags];
  return isStringList(tags) ? tags : [];
}
