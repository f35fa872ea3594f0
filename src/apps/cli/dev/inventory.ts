import { join } from "node:path";
import { Caller } from "../../../framework/access/caller.js";
import { partsOf } from "../../../framework/access/rule.js";
import type { ComponentKind, Listed } from "../../../framework/sources/entry.js";
import { addTo } from "../../../framework/support/maps.js";
import type { InspectedItem, LocalCaller, MCPServer } from "../../../index.js";
import { pathFrom } from "../../../library/trees/paths.js";
import { componentCard, componentText, listComponents } from "../../catalogue/components.js";
import { Causes } from "./causes.js";
import type { Components, Detail, Paths, ShownError, ShownKind, Status } from "./contract.js";
import { describeError } from "./failures.js";
import { shownPlace } from "./places.js";

type InventoryItem = Pick<InspectedItem, "key" | "rules" | "inputSchema" | "source"> & Pick<Detail, "component">;

export type ItemQuery = { kind?: string; key?: string };

interface Taken {
  items: Map<string, InventoryItem[]>;
  restricted: Status["restricted"];
}

/** What an author may know of a server, whoever may see it. It takes and gives plain data, which can cross processes. */
export class DevInventory {
  readonly #server: MCPServer;
  readonly #causes: Causes;
  /** Kept until the server changes, since a keystroke must not cost 10,000 items. */
  #taken: Taken | undefined;

  constructor(server: MCPServer) {
    this.#server = server;
    this.#causes = new Causes(server);
  }

  forget(): void {
    this.#taken = undefined;
  }

  /** Looks anew, as the running code may have registered more. */
  summary(): { prompts: number; restricted: Status["restricted"] } {
    this.forget();
    const { items, restricted } = this.#current();
    return { prompts: items.get("prompts")?.length ?? 0, restricted };
  }

  describe({ kind = "", key }: ItemQuery): Omit<Detail, "revision"> {
    const items = this.#current().items.get(kind);
    const { inputSchema, source, component } = items?.find((item) => item.key === key) ?? {};
    const prompt =
      kind === "prompts" ? this.#server.internals.registry.everything().find("prompt", key ?? "") : undefined;
    const plugin = (component ?? prompt?.prompt)?.plugin;
    return { inputSchema, component, plugin, source: source && shownPlace(source.file, source.line) };
  }

  /** Those of the caller that a query string names. */
  components(search: string): Components {
    const view = this.#server.internals.registry.viewFor(Caller.local(this.callerFor(search)));
    return listComponents(view).map(componentCard);
  }

  paths(): Paths {
    const entries = [...this.#current().items].flatMap(([kind, items]) =>
      items.map(({ key, source }) => [`${kind}:${key}`, source && shownPlace(source.file).file]),
    );
    return Object.fromEntries(entries);
  }

  /** What was thrown in a call of `item`, by the id that the client was given in its place. */
  cause(errorId: string, item: ItemQuery): ShownError | null {
    const error = this.#causes.get(errorId);
    return error === undefined ? null : describeError(error, this.describe(item).source);
  }

  /** The caller that a query string names: `user`, `role` and `permission`, or `all` for whatever any rule asks. */
  callerFor(search: string): LocalCaller {
    const query = new URLSearchParams(search);
    const named = (list: "roles" | "permissions", parameter: string): string[] => {
      if (!query.has("all")) return query.getAll(parameter);
      const rules = this.#current().restricted.flatMap((item) => item.rules);
      return [...new Set(rules.flatMap((rule) => rule[list] ?? []))];
    };
    return {
      userId: query.get("user") || "local",
      roles: named("roles", "role"),
      permissions: named("permissions", "permission"),
    };
  }

  #current(): Taken {
    if (this.#taken) return this.#taken;
    const items = new Map<ShownKind, InventoryItem[]>(
      Object.entries(this.#server.inspect()) as [ShownKind, InventoryItem[]][],
    );
    for (const listed of listComponents(this.#server.internals.registry.everything())) {
      addTo(items, listed.entry.item.kind, inspectComponent(listed));
    }
    const restricted = [...items].flatMap(([kind, list]) =>
      list.filter(({ rules }) => rules.length > 0).map(({ key, rules }) => ({ kind, key, rules })),
    );
    this.#taken = { items, restricted };
    return this.#taken;
  }
}

function inspectComponent({ name, entry }: Listed<ComponentKind>): InventoryItem {
  const origin = entry.published?.source.origin;
  const isOnDisk = origin && !origin.repository;
  const source = isOnDisk ? { file: join(origin.root, pathFrom(origin.path, entry.item.file.path)) } : undefined;
  return { key: name, rules: partsOf(entry.rule), source, component: componentText(entry) };
}
