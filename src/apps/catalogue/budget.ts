import { setImmediate as nextTurn } from "node:timers/promises";
import { sharesByRole, skillListCosts } from "../../delivery/hosts/advice.js";
import { HOSTS } from "../../framework/hosts/hosts.js";
import type { Source } from "../../framework/sources/library.js";
import type { Registry } from "../../framework/sources/registry.js";
import { groupBy } from "../../framework/support/maps.js";
import { USAGE_METHOD, type UsageReport, type UsageRow } from "../../operations/usage/types.js";
import type { Budget } from "./contract.js";
import type { Visitor } from "./visitor.js";

/** Weighs the roles once for each state of the library. */
export class Budgets {
  readonly #registry: Registry;
  #weighed: { revision: number; roles: Promise<Budget["roles"]> } | undefined;

  constructor(registry: Registry) {
    this.#registry = registry;
  }

  async read(visitor: Visitor): Promise<Budget> {
    // This is also what refuses anybody but an admin.
    const { rows } = (await visitor.request(USAGE_METHOD)) as UsageReport;
    const { revision } = this.#registry;
    if (this.#weighed?.revision !== revision) this.#weighed = { revision, roles: this.#weigh() };
    const roles = await this.#weighed.roles;

    const everything = this.#registry.everything();
    const findSource = ({ kind, name }: UsageRow): Source | undefined =>
      everything.find(kind === "subagent" ? kind : "prompt", name)?.published?.source;
    const listed = new Set(roles.flatMap(({ costs }) => costs.map(({ source }) => source)));
    const sources = [...groupBy(rows, findSource)].flatMap(([source, items]) =>
      source && listed.has(source.name) ? sumUp(source, items) : [],
    );
    const hosts = HOSTS.flatMap(({ title, folders }) =>
      folders?.skillListBudget ? { title, room: folders.skillListBudget } : [],
    );
    return { hosts, roles, sources };
  }

  async #weigh(): Promise<Budget["roles"]> {
    const roles: Budget["roles"] = [];
    for (const [role, share] of sharesByRole(this.#registry, "library")) {
      roles.push({ role, costs: skillListCosts(share) });
      // A large library with many roles must not hold up other requests.
      await nextTurn();
    }
    return roles;
  }
}

/** A source is unused only if each of its items is known to be. */
function sumUp({ name, isOptional = false }: Source, rows: UsageRow[]): Budget["sources"][number] {
  const uses = rows.reduce((sum, { count }) => sum + count, 0);
  const use = (["used", "unknown"] as const).find((each) => rows.some((row) => row.use === each)) ?? "unused";
  return { source: name, uses, use, isOptional };
}
