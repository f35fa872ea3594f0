// Which files have gone to hosts that do not report their use. Such an item may be in use though nothing is counted.

import { hash } from "node:crypto";
import QuickLRU from "quick-lru";
import type { Caller } from "../../framework/access/caller.js";
import type { Call, Outcome } from "../../framework/core/call.js";
import { HOSTS } from "../../framework/hosts/hosts.js";
import { MCPError } from "../../framework/protocol/errors.js";
import { isObject } from "../../framework/protocol/guards.js";
import { SYNC_LIST } from "../../framework/protocol/sync.js";
import type { ServerInternals } from "../../framework/server/internals.js";
import { DamagedFile, parseStored } from "../../framework/storage/stored.js";
import { messageOf } from "../../framework/support/errors.js";
import { DAY_MS } from "./days.js";
import { type DeliveryRecords, recordPlaces } from "./delivery-records.js";
import { RETENTION_DAYS, type UsageKind } from "./types.js";

const FORMAT_VERSION = 1;
const NAME = "unreported";
const REPEAT_MS = 3_600_000;
const KINDS: readonly UsageKind[] = ["prompt", "skill", "subagent"];

/** What the hook can see in each host. Gemini CLI does not tell a hook which command was typed. */
const REPORTED = new Map<string, readonly UsageKind[]>([
  ["claude", KINDS],
  ["codex", KINDS],
  ["copilot", KINDS],
  ["gemini", ["skill", "subagent"]],
]);

/** One place that files have gone to. A later delivery there replaces them. */
export interface Receiver {
  readonly caller: Caller | undefined;
  readonly host: string;
  readonly way: string;
  /** It takes Cuecard's hook, if the library has that on. */
  readonly takesHook: boolean;
}

interface Stored {
  readonly version: number;
  readonly lastSeen: number;
  /** By `fileGroup`: when the receiver began to report them or lost them, or null if it has done neither. */
  readonly until: Record<string, number | null>;
}

/** The items of one source that a host starts in one way. */
export function fileGroup(kind: UsageKind, source: string): string {
  return `${kind} ${source}`;
}

const records = new WeakMap<ServerInternals, Unreported>();

export class Unreported {
  /** Where the record outlives this process, besides Redis. */
  folder: string | undefined;
  readonly #server: ServerInternals;
  readonly #recent = new QuickLRU<string, string>({ maxSize: 10_000, maxAge: REPEAT_MS });
  #writing: Promise<void> = Promise.resolve();

  constructor(server: ServerInternals) {
    this.#server = server;
  }

  /** Nothing, unless the server's usage is tracked. */
  static of(server: ServerInternals): Unreported | undefined {
    return records.get(server);
  }

  begin(): void {
    records.set(this.#server, this);
    this.#server.singletons.own(NAME, () => this.#writing);
  }

  /** A sync names the hosts that it writes for. An export, or an older sync, names none, and may reach any. */
  noteSync({ method, caller, params }: Call, outcome: Outcome): void {
    if (method !== SYNC_LIST || outcome instanceof MCPError) return;
    const { hosts, isForHome } = params;
    const ids = Array.isArray(hosts) ? HOSTS.flatMap(({ id }) => (hosts.includes(id) ? id : [])) : ["other"];
    // The hook cannot renew an issuer's token.
    const takesHook = isForHome === true && (!caller || caller.isPersonalKey || caller.id.startsWith("key:"));
    for (const host of ids) this.note({ caller, host, way: isForHome === true ? "home" : "project", takesHook });
  }

  note({ caller, host, way, takesHook }: Receiver): void {
    const view = this.#server.registry.viewFor(caller);
    const hasHook = takesHook && view.releases.some(({ reportsUsage }) => reportsUsage);
    const kinds = KINDS.filter((kind) => !hasHook || !REPORTED.get(host)?.includes(kind));
    // Callers with no identity cannot be told apart, so one's delivery does not replace another's.
    const id = hash("sha256", JSON.stringify([caller?.userId ?? kinds, host, way])).slice(0, 32);
    const state = `${view.revision} ${kinds} ${view.key}`;
    if (this.#recent.get(id) === state) return;
    this.#recent.set(id, state);
    const groups = view.sources().flatMap(({ source }) => kinds.map((kind) => fileGroup(kind, source.name)));
    this.#writing = this.#writing
      .then(() => this.#write(id, groups))
      .catch((err) => {
        this.#recent.delete(id);
        this.#server.logger.warn({ err }, "The record of hosts that do not report could not be kept");
      });
  }

  /** For each `fileGroup`, the latest time at which a host had it and did not report. Gives nothing if that is not known. */
  async read(warn: (warning: string) => void): Promise<Map<string, number> | undefined> {
    await this.#writing;
    const now = Date.now();
    const latest = new Map<string, number>();
    try {
      const ids = await Promise.all(this.#places().map((place) => place.ids()));
      for (const id of new Set(ids.flat())) {
        for (const [group, until] of Object.entries(await this.#read(id))) {
          latest.set(group, Math.max(until ?? now, latest.get(group) ?? 0));
        }
      }
      return latest;
    } catch (error) {
      warn(`It is not known which hosts report their use. ${messageOf(error)}`);
      return undefined;
    }
  }

  async #write(id: string, groups: string[]): Promise<void> {
    const now = Date.now();
    const before = await this.#read(id).catch((error) => {
      if (error instanceof DamagedFile) return {};
      throw error;
    });
    const ended = Object.entries<number | null>(before).map(([group, until]) => [group, until ?? now]);
    const until = Object.fromEntries([...ended, ...groups.map((group) => [group, null])]);
    if (Object.keys(until).length === 0) return;
    const stored: Stored = { version: FORMAT_VERSION, lastSeen: now, until };
    await Promise.all(this.#places().map((place) => place.write(id, JSON.stringify(stored))));
  }

  /** The newest copy. A receiver that has not been seen for as long as figures are kept is taken to be gone. */
  async #read(id: string): Promise<Stored["until"]> {
    let newest: Omit<Stored, "version"> = { lastSeen: Date.now() - RETENTION_DAYS * DAY_MS, until: {} };
    for (const text of await Promise.all(this.#places().map((place) => place.read(id)))) {
      if (text === undefined) continue;
      const file = `${NAME}/${id}.json`;
      const { lastSeen, until } = parseStored(text, file, FORMAT_VERSION);
      if (typeof lastSeen !== "number" || !isObject(until)) throw new DamagedFile(file);
      if (lastSeen > newest.lastSeen) newest = { lastSeen, until: until as Stored["until"] };
    }
    return newest.until;
  }

  #places(): DeliveryRecords[] {
    return recordPlaces(this.#server, NAME, this.folder);
  }
}
