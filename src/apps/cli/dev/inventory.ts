import type { LocalCaller, MCPServer } from "../../../index.js";
import type { Kind, Paths, Place, Status } from "./contract.js";
import { placeOf } from "./places.js";
import type { Workspace } from "./workspace.js";

type Items = ReturnType<MCPServer["inspect"]>;
type Item = Items[Kind][number];

type Query = { kind?: string; key?: string };

interface Taken {
  version: number;
  items: Map<string, Item[]>;
  restricted: Status["restricted"];
}

/** All that the server has, whoever may see it. Taken once a version, since a keystroke must not cost 10,000 items. */
export class Inventory {
  #taken: Taken | undefined;
  readonly #lastSources = new Map<string, Place>();

  constructor(private readonly workspace: Workspace) {}

  /** For when the running code may have registered more. */
  forget(): void {
    this.#taken = undefined;
  }

  get restricted(): Status["restricted"] {
    return this.#current().restricted;
  }

  find({ kind = "", key }: Query): Item | undefined {
    return this.#current()
      .items.get(kind)
      ?.find((item) => item.key === key);
  }

  /** Where an item is defined, or was when this was last asked: a file that breaks takes its prompt with it. */
  sourceOf(query: Query): Place | undefined {
    const id = `${query.kind}:${query.key}`;
    const source = this.find(query)?.source;
    if (source) this.#lastSources.set(id, placeOf(source.file, source.line));
    return this.#lastSources.get(id);
  }

  paths(): Paths {
    const entries = [...this.#current().items].flatMap(([kind, items]) =>
      items.map(({ key, source }) => [`${kind}:${key}`, source && placeOf(source.file).file]),
    );
    return Object.fromEntries(entries);
  }

  /** The caller that a query string names: `user`, `role` and `permission`, or `all` for whatever any rule asks. */
  callerFor(query: URLSearchParams): LocalCaller {
    const named = (list: "roles" | "permissions", parameter: string): string[] =>
      query.has("all")
        ? [...new Set(this.restricted.flatMap(({ rules }) => rules.flatMap((rule) => rule[list] ?? [])))]
        : query.getAll(parameter);
    return {
      userId: query.get("user") || "local",
      roles: named("roles", "role"),
      permissions: named("permissions", "permission"),
    };
  }

  #current(): Taken {
    const { server, version } = this.workspace;
    if (this.#taken?.version === version) return this.#taken;
    const items = new Map<Kind, Item[]>(Object.entries(server.inspect()) as [Kind, Item[]][]);
    const restricted = [...items].flatMap(([kind, list]) =>
      list.filter(({ rules }) => rules.length > 0).map(({ key, rules }) => ({ kind, key, rules })),
    );
    this.#taken = { version, items, restricted };
    return this.#taken;
  }
}
