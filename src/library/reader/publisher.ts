// Gives a server each reading of one library, and logs what is new in its report.

import { type AccessRules, partsOf } from "../../framework/access/rule.js";
import type { Channel, Library } from "../../framework/sources/library.js";
import type { MCPServer, ServerOptions } from "../../index.js";
import { describeProblem, type LoadReport } from "../formats/report.js";
import { OPEN_BY_OMISSION } from "./access/omission.js";
import { unknownRole } from "./manifest/manifest.js";
import { isSameLibrary } from "./name-report.js";
import type { Snapshot } from "./snapshot.js";

const publishers = new WeakMap<MCPServer, Publisher[]>();

/**
 * What `loadPrompts` has put on a server. `folder` is absolute, or a URL.
 *
 * @example const problems = librariesOf(server).flatMap(({ report }) => report.problems);
 */
export function librariesOf(server: MCPServer): { folder: string; report: LoadReport }[] {
  return (publishers.get(server) ?? []).map(({ folder, report }) => ({ folder, report }));
}

/** A complaint for each role in these rules that no manifest lists. There is none, unless all list their roles. */
export function findUnlistedRoles(server: MCPServer, rules: readonly AccessRules[]): string[] {
  const lists = publishers.get(server)?.map(({ roles }) => roles);
  if (!lists || lists.includes(undefined)) return [];
  const listed = lists.flatMap((roles) => roles ?? []);
  const named = new Set(rules.flatMap(({ roles = [] }) => roles));
  return [...named].flatMap((role) => unknownRole([role], listed) ?? []);
}

function warnOfUnlistedRoles(server: MCPServer): void {
  const rules = server.internals.registry.rules.flatMap(partsOf);
  for (const complaint of findUnlistedRoles(server, rules)) server.logger.warn({}, `In code, ${complaint}`);
}

export function hasSignIn({ keys, oauth }: Partial<ServerOptions> = {}): boolean {
  return keys !== undefined || oauth !== undefined;
}

/** @internal */
export class Publisher {
  report: LoadReport = { folders: [], prompts: [], skills: 0, components: [], problems: [], skipped: [] };
  readonly #server: MCPServer;
  readonly #isLive: boolean;
  #library: Library = { sources: [] };
  #isOpenByOmission = false;

  constructor(
    server: MCPServer,
    readonly folder: string,
    isLive: boolean,
  ) {
    this.#server = server;
    this.#isLive = isLive;
    publishers.set(server, [...(publishers.get(server) ?? []), this]);
    server.internals.whenServing(() => {
      this.#withdrawIfOpen();
      if (publishers.get(server)?.[0] === this) warnOfUnlistedRoles(server);
    });
  }

  get roles(): Library["roles"] {
    return this.#library.roles;
  }

  /** Says whether what is served, or the problems, have changed. */
  publish(snapshot: Snapshot, channels?: readonly Channel[]): boolean {
    const { library } = snapshot;
    const { internals } = this.#server;
    this.#isOpenByOmission = snapshot.origin.isOpenByOmission;
    const clashes = internals.publish(this, { ...library, channels }, { isLive: this.#isLive });
    this.#withdrawIfOpen();
    const known = new Set(this.report.problems.map(describeProblem));
    this.report = snapshot.reportWhen({ view: internals.registry.everything(), clashes });

    const fresh = this.report.problems.filter((problem) => !known.has(describeProblem(problem)));
    for (const problem of fresh) {
      const isLost = problem.severity === "error" && !problem.isStillServed;
      this.#server.logger[isLost ? "error" : "warn"]({}, describeProblem(problem));
    }
    const hasChanged = !isSameLibrary(this.#library, library);
    this.#library = library;
    return hasChanged || fresh.length > 0 || this.report.problems.length < known.size;
  }

  /** A program may get its keys or OAuth after it has loaded its files, as from the command's flags. */
  #withdrawIfOpen(): void {
    const { internals, logger } = this.#server;
    if (!this.#isOpenByOmission || !hasSignIn(internals.settings)) return;
    internals.publish(this, { sources: [], isIncomplete: true });
    logger.error({ folder: this.folder }, OPEN_BY_OMISSION);
  }
}
