// Subagents, instructions, hooks and MCP settings, as the catalogue and the playground show them.

import { runsByItself } from "../../delivery/hosts/labels.js";
import { HOSTS } from "../../framework/hosts/hosts.js";
import { COMPONENT_KINDS, type ComponentKind, type Entry, type Listed } from "../../framework/sources/entry.js";
import type { View } from "../../framework/sources/view.js";
import type { Card, ComponentText } from "./contract.js";

export function listComponents(view: View): Listed<ComponentKind>[] {
  return COMPONENT_KINDS.flatMap((kind) => view.list(kind));
}

export function componentCard({ name, entry }: Listed<ComponentKind>): Card & { kind: ComponentKind } {
  const { kind, description, plugin } = entry.item;
  return {
    kind,
    listing: { name, description },
    source: entry.published?.source.name,
    plugin,
    isRestricted: entry.rule && true,
    isLeftOut: isLeftOut(entry) || undefined,
  };
}

export function componentText(entry: Entry<ComponentKind>): ComponentText {
  const { kind, settings, body, plugin, host } = entry.item;
  const title = HOSTS.find(({ id }) => id === host)?.title ?? host;
  const leftOutBy = isLeftOut(entry) ? entry.published?.source.name : undefined;
  return { kind, settings, body, plugin, host: title, leftOutBy };
}

function isLeftOut({ item: { kind }, published }: Entry<ComponentKind>): boolean {
  return runsByItself(kind) && !published?.source.allow?.includes(kind);
}
