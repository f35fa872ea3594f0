import { setImmediate as nextTurn } from "node:timers/promises";
import { sharesByRole, skillListCosts } from "../../delivery/hosts/advice.js";
import { HOSTS } from "../../framework/hosts/hosts.js";
import type { Registry } from "../../framework/sources/registry.js";
import { USAGE_METHOD, type UsageReport } from "../../operations/usage/types.js";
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

    const uses = new Map(roles.flatMap(({ costs }) => costs.map(({ source }) => [source, 0])));
    const everything = this.#registry.everything();
    for (const { name, count } of rows) {
      const source = everything.find("prompt", name)?.published?.source.name ?? "";
      if (uses.has(source)) uses.set(source, (uses.get(source) ?? 0) + count);
    }
    const hosts = HOSTS.flatMap(({ title, folders }) =>
      folders?.skillListBudget ? { title, room: folders.skillListBudget } : [],
    );
    return { hosts, roles, sources: [...uses].map(([source, count]) => ({ source, uses: count })) };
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
