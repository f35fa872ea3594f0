// What the server offers the current caller.
import { batch, computed, signal } from "@preact/signals";
import type {
  Components,
  ShownKind,
  ShownListKind,
  ShownProblem,
  Status,
} from "../../../../src/apps/cli/dev/contract.js";
import type { AccessRules } from "../../../../src/framework/access/rule.js";
import type { Implementation } from "../../../../src/framework/protocol/types.js";
import { MetaKey } from "../../../../src/framework/protocol/versions.js";
import { type Item, idOf } from "../../call/item.js";
import { type CallError, request } from "../../mcp/client.js";
import type { Listing } from "../../mcp/types.js";
import { readJson } from "../../ui/use-json.js";
import { followRenames } from "./renames.js";
import { callerQuery, endpoint, isListKind, KINDS } from "./route.js";

interface Library {
  /** Says whose it is. */
  endpoint: string;
  server?: Implementation;
  instructions?: string;
  items: Record<ShownKind, Item[]>;
  /** Lists that the server refused to give. */
  errors: CallError[];
}

interface Discovery {
  capabilities: Record<string, unknown>;
  instructions?: string;
  _meta?: { [MetaKey.serverInfo]?: Implementation };
}

export const status = signal<Status | undefined>(undefined);
export const library = signal<Library | undefined>(undefined);
export const problems = signal<ShownProblem[]>([]);
/** Counts the times that everything was read again. */
export const refreshes = signal(0);

export const rules = computed(
  () =>
    new Map<string, AccessRules[]>(status.value?.restricted.map((restricted) => [idOf(restricted), restricted.rules])),
);

let refreshing: AbortController | undefined;

/** Reads everything again. The open item is redrawn first, since a long list or a check can take a while. */
export async function refresh(): Promise<void> {
  refreshing?.abort();
  refreshing = new AbortController();
  const { signal } = refreshing;
  try {
    const current = await readJson<Status>("/dev/status", { signal });
    batch(() => {
      status.value = current;
      refreshes.value++;
    });
    problems.value = await readJson<ShownProblem[]>("/dev/problems", { signal });
    const next = await readLibrary(signal);
    batch(() => {
      if (library.value?.endpoint === next.endpoint) followRenames(library.value.items, next.items);
      library.value = next;
    });
    problems.value = await readJson<ShownProblem[]>("/dev/problems?checked", { signal });
  } catch {
    // Overtaken by a newer refresh, or cut off: the page then says so, and refreshes once it is connected again.
  }
}

async function readLibrary(signal: AbortSignal): Promise<Library> {
  const errors: CallError[] = [];
  const orNothing = (error: Error): undefined => {
    if (signal.aborted || error instanceof TypeError) throw error;
    errors.push(error);
  };
  const call = { endpoint: endpoint.peek(), method: "server/discover" };
  const discovery = await request<Discovery>(call, { signal }).catch(orNothing);
  const components = await readJson<Components>(`/dev/components?${callerQuery.peek()}`, { signal });
  const lists = KINDS.map(async (kind) => {
    if (!isListKind(kind)) {
      return [
        kind,
        components.filter((each) => each.kind === kind).map((each) => ({ ...each, key: each.listing.name })),
      ];
    }
    const offered = discovery?.capabilities[kind === "resourceTemplates" ? "resources" : kind];
    return [kind, (offered && (await readList(kind, signal).catch(orNothing))) || []];
  });
  return {
    endpoint: call.endpoint,
    server: discovery?._meta?.[MetaKey.serverInfo],
    instructions: discovery?.instructions,
    items: Object.fromEntries(await Promise.all(lists)),
    errors,
  };
}

async function readList(kind: ShownListKind, signal: AbortSignal): Promise<Item[]> {
  const method = kind === "resourceTemplates" ? "resources/templates/list" : `${kind}/list`;
  const items: Item[] = [];
  let cursor: string | undefined;
  do {
    const call = { endpoint: endpoint.peek(), method, params: { cursor } };
    const page = await request<Record<ShownKind, Listing[]> & { nextCursor?: string }>(call, { signal });
    for (const listing of page[kind]) {
      items.push({ kind, key: listing.uri ?? listing.uriTemplate ?? listing.name, listing });
    }
    cursor = page.nextCursor;
  } while (cursor !== undefined);
  return items;
}
