import { join, resolve } from "node:path";
import type { Caller } from "../../framework/access/caller.js";
import { inLibrary, type Rule, ruleOf } from "../../framework/access/rule.js";
import type { Assembly } from "../../framework/server/assembly.js";
import { refuseUnknownKeys } from "../../framework/support/keys.js";
import type { MCPServer } from "../../index.js";
import { Deliveries } from "./deliveries.js";
import { FolderParts } from "./folder-parts.js";
import { Ledger } from "./ledger.js";
import { adminMethods, checkDays, type UsageReader } from "./methods.js";
import { pseudonymizer } from "./people.js";
import { reportOn } from "./report.js";
import { libraryStatus } from "./status.js";
import type { LibraryStatus, PersonRow, UsageReport } from "./types.js";
import { Uses } from "./uses.js";

/** @example trackUsage(server, { data: "/var/lib/cuecard", adminRoles: ["platform"] }); */
export interface UsageOptions {
  /** The figures are kept in its folder `usage`. Default: in memory, and in Redis if the server has it. */
  data?: string;
  /** Callers with one of these roles may read the figures and the library's problems. Default: nobody. */
  adminRoles?: readonly string[];
}

const tracked = new WeakMap<MCPServer, Usage>();

/**
 * Counts the uses of a server's prompts, skills and subagents, until it closes.
 *
 * @example
 * const usage = trackUsage(server, { data: "data", adminRoles: ["platform"] });
 * const unused = (await usage.report({ days: 30 })).rows.filter(({ use }) => use === "unused");
 */
export function trackUsage(server: MCPServer, options: UsageOptions = {}): UsageReader {
  refuseUnknownKeys(options, ["data", "adminRoles"]);
  const usage = trackedUsage(server) ?? new Usage(server);
  usage.configure(options);
  if (!tracked.has(server)) server.internals.whenServing((parts) => usage.begin(parts));
  tracked.set(server, usage);
  return usage;
}

/** Nothing, unless the server's usage is tracked. */
export function trackedUsage(server: MCPServer): Usage | undefined {
  return tracked.get(server);
}

/** The admins' pages show every library, so a role from `people` counts only if each library gives it. */
function adminRule(roles: readonly string[]): Rule {
  return inLibrary(ruleOf({ roles }) as Rule, "all");
}

class Usage implements UsageReader {
  readonly #server: MCPServer;
  readonly #uses: Uses;
  readonly #deliveries: Deliveries;
  #admins = adminRule([]);
  #folder: FolderParts | undefined;
  #ledger: Ledger | undefined;

  constructor(server: MCPServer) {
    this.#server = server;
    this.#uses = new Uses(server.internals);
    this.#deliveries = Deliveries.of(server.internals);
  }

  /** Later options win, as the command's flags do over a module's. */
  configure({ data, adminRoles }: UsageOptions): void {
    if (this.#ledger) throw new Error("The options for usage cannot change once the server is serving");
    if (adminRoles !== undefined) this.#admins = adminRule(adminRoles);
    if (data === undefined) return;
    this.#folder = new FolderParts(join(resolve(data), "usage"));
    this.#deliveries.histories.folder = join(resolve(data), "deliveries");
  }

  begin({ observers }: Assembly): void {
    const { settings, methods } = this.#server.internals;
    const ledger = new Ledger(this.#folder, settings.cluster, settings.logger);
    const pseudonymize = pseudonymizer([settings.secret].flat()[0] ?? "");
    this.#ledger = ledger;
    this.#server.onClose(() => ledger.close());
    methods.define(adminMethods(this.#admins, (caller) => this.isAdmin(caller), this));
    observers.push({
      end: (call, outcome) => {
        const use = this.#uses.useIn(call, outcome);
        if (use) ledger.addUse(use, call.caller && pseudonymize(call.caller.userId));
      },
    });
  }

  isAdmin(caller: Caller | undefined): boolean {
    return !caller?.isPersonalKey && this.#server.internals.registry.allows(this.#admins, caller);
  }

  async report({ days }: { days?: number } = {}): Promise<UsageReport> {
    const { internals } = this.#server;
    // The settings say whether there is a Redis, so they must be final.
    if (!this.#ledger) internals.start();
    internals.registry.requireReady();
    return reportOn(this.#ledger as Ledger, this.#deliveries, this.#uses.subjects, checkDays(days));
  }

  async people({ days }: { days?: number } = {}): Promise<PersonRow[]> {
    this.#server.internals.registry.requireReady();
    return this.#deliveries.rows({ days: days === undefined ? undefined : checkDays(days) });
  }

  status(): LibraryStatus {
    return libraryStatus(this.#server);
  }
}
