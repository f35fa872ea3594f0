// Subagents and instructions are resources at `subagent://NAME` and `instruction://NAME`.

import { READABLE_KINDS, type ReadableKind } from "./entry.js";

export function componentUri(kind: ReadableKind, name: string): string {
  return `${kind}://${encodeURIComponent(name)}`;
}

export function parseComponentUri(uri: string): { kind: ReadableKind; name: string } | undefined {
  const kind = READABLE_KINDS.find((each) => uri.startsWith(`${each}://`));
  try {
    return kind && { kind, name: decodeURIComponent(uri.slice(`${kind}://`.length)) };
  } catch {
    return undefined;
  }
}
