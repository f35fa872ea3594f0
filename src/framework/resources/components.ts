// Subagents and instructions, as resources.

import type { Call } from "../core/call.js";
import type { Row } from "../core/list-method.js";
import type { Resolver } from "../core/resolver.js";
import type { ResourceListing } from "../protocol/types.js";
import { componentUri, parseComponentUri } from "../sources/component-uri.js";
import { READABLE_KINDS, type ReadableKind } from "../sources/entry.js";

export function componentRows(resolver: Resolver, call: Call): Row[] {
  return READABLE_KINDS.flatMap((kind) =>
    resolver.list(kind, call).map(({ name, entry: { item, place } }) => {
      const uri = componentUri(kind, name);
      const { mimeType, bytes } = item.file;
      const listing = (): ResourceListing => ({
        uri,
        name,
        description: item.description,
        mimeType,
        size: bytes.length,
      });
      return { key: uri, place: placeInList(kind, place), listing };
    }),
  );
}

export function placeOfComponent(uri: string, resolver: Resolver, call: Call): string | undefined {
  const component = parseComponentUri(uri);
  const place = component && resolver.placeOf(component.kind, component.name, call);
  return component && place && placeInList(component.kind, place);
}

/** Kind by kind, after the skills and before their other files. */
function placeInList(kind: ReadableKind, place: string): string {
  return `2${READABLE_KINDS.indexOf(kind)}${place}`;
}
