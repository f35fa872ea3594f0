// The address holds the selection and the caller.
import { computed, signal } from "@preact/signals";
import type { ShownKind, ShownListKind, SourcePlace } from "../../../../src/apps/cli/dev/contract.js";
import type { ItemKey } from "../../call/item.js";
import { query as address, type HistoryMethod, navigate } from "../../ui/address.js";

export interface Caller {
  userId?: string;
  roles: readonly string[];
  permissions: readonly string[];
}

/** What the address calls each kind. */
export const NOUNS: Record<ShownKind, string> = {
  prompts: "prompt",
  tools: "tool",
  resources: "resource",
  resourceTemplates: "template",
  subagent: "subagent",
  instruction: "instruction",
  hooks: "hooks",
  mcp: "mcp",
};
export const KINDS = Object.keys(NOUNS) as ShownKind[];
export const LIST_KINDS: ShownListKind[] = ["prompts", "tools", "resources", "resourceTemplates"];

export function isListKind(kind: ShownKind): kind is ShownListKind {
  return LIST_KINDS.includes(kind as ShownListKind);
}

export const selection = computed((): ItemKey | undefined => {
  const query = address.value;
  const kind = KINDS.find((candidate) => query.has(NOUNS[candidate]));
  return kind && { kind, key: query.get(NOUNS[kind]) ?? "" };
});

/** The line that Source shows, in place of the open item's own. */
export const openPlace = computed((): SourcePlace | undefined => {
  const query = address.value;
  const file = query.get("file");
  return file ? { file, line: Number(query.get("line")) || undefined } : undefined;
});

/** Undefined stands for a caller with every role and permission that the server's rules name. */
export const caller = computed((): Caller | undefined => {
  const query = address.value;
  if (query.has("all") || !["user", "role", "permission"].some((name) => query.has(name))) return undefined;
  return {
    userId: query.get("user") || undefined,
    roles: query.getAll("role"),
    permissions: query.getAll("permission"),
  };
});

/** The caller, as the dev server reads it from a query string. */
export const callerQuery = computed(() => (caller.value ? String(queryOf(undefined, caller.value)) : "all"));
export const endpoint = computed(() => `/mcp?${callerQuery.value}`);

export function select(next: ItemKey | undefined, history?: HistoryMethod): void {
  navigate(queryOf(next, caller.value), history);
}

/** Counts the times that a place was asked for, since the same one again changes no address. */
export const placeRequests = signal(0);

/** Shows a line of a file: beside the form of `item`, or else by itself. */
export function showPlace({ file, line }: SourcePlace, item?: ItemKey): void {
  placeRequests.value++;
  navigate(new URLSearchParams([...queryOf(item, caller.value), ["file", file], ["line", String(line ?? "")]]));
}

export function viewAs(next: Caller | undefined): void {
  navigate(queryOf(selection.value, next), "replaceState");
}

function queryOf(selected: ItemKey | undefined, as: Caller | undefined): URLSearchParams {
  const query = new URLSearchParams();
  if (selected) query.set(NOUNS[selected.kind], selected.key);
  if (as) query.set("user", as.userId ?? "");
  for (const role of as?.roles ?? []) query.append("role", role);
  for (const permission of as?.permissions ?? []) query.append("permission", permission);
  return query;
}
