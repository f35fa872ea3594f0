// What counts as a use, for the usage figures and for metrics alike.

import type { Call, Outcome } from "../../framework/core/call.js";
import { endingOf } from "../../framework/core/telemetry/facts.js";
import { HOSTS, hostOfClient } from "../../framework/hosts/hosts.js";
import { skillNameIn } from "../../framework/resources/bundle-files.js";
import type { ServerInternals } from "../../framework/server/internals.js";
import type { Entry } from "../../framework/sources/entry.js";
import { firstNames, OTHER } from "./counts.js";
import { type Subject, Subjects } from "./subjects.js";

const MOST_UNKNOWN_HOSTS = 20;
const PLAIN_NAME = /^\w[\w .@/()-]{0,39}$/;

export interface Use {
  readonly subject: Subject;
  readonly host: string;
}

/** What a host says of a delivered file that it has used. */
export type UseReport = Pick<Subject, "kind" | "name" | "version">;

const reports = new WeakMap<Call, UseReport>();

/** The call then counts as that use, if it succeeds. Its parameters, which logs and spans may show, do not name the item. */
export function noteReport(call: Call, report: UseReport): void {
  reports.set(call, report);
}

export class Uses {
  readonly #server: ServerInternals;
  readonly #bounded = firstNames(MOST_UNKNOWN_HOSTS);
  #subjects: Subjects | undefined;

  constructor(server: ServerInternals) {
    this.#server = server;
  }

  get subjects(): Subjects {
    const { registry, settings } = this.#server;
    if (this.#subjects?.revision !== registry.revision) this.#subjects = new Subjects(registry, settings.version);
    return this.#subjects;
  }

  /** Of a call with several rounds, only the one that gives the result is a use. */
  useIn(call: Call, outcome: Outcome): Use | undefined {
    const subject = call.isRepeat || endingOf(call, outcome).outcome !== "ok" ? undefined : this.wantedBy(call);
    return subject && { subject, host: this.#hostLabel(call.client.info.name) };
  }

  /** What the call would be a use of. A prompt that is called as a tool has become a `prompts/get` by now. */
  wantedBy(call: Call): Subject | undefined {
    const { method, params, entry, transport, forward } = call;
    if (!entry) return this.#reportedIn(call);
    if (transport.isPreview || forward?.isContinuation) return undefined;
    if (method === "prompts/get") return this.subjects.ofPrompt(entry as Entry<"prompt">);
    const isSubagent = method === "resources/read" && (entry as Entry<"subagent">).item.kind === "subagent";
    if (isSubagent) return this.subjects.ofSubagent(entry as Entry<"subagent">);
    const readsSkill = method === "resources/read" && entry.published && skillNameIn(String(params.uri));
    return readsSkill ? this.subjects.ofBundle(entry as Entry<"bundle">) : undefined;
  }

  /** Only an item that the caller can see, of a library that has asked for reports. */
  #reportedIn(call: Call): Subject | undefined {
    const report = reports.get(call);
    if (!report) return undefined;
    const view = this.#server.registry.viewFor(call.caller);
    const subject = view.releases.some(({ reportsUsage }) => reportsUsage)
      ? this.subjects.seenIn(view, report)
      : undefined;
    return subject?.file && { ...subject, version: report.version };
  }

  /** A client chooses its own name, and can send any value for it. */
  #hostLabel(name: unknown): string {
    if (typeof name !== "string" || name === "") return "unknown";
    const host = hostOfClient(name) ?? HOSTS.find(({ id }) => id === name);
    return host?.id ?? (PLAIN_NAME.test(name) ? this.#bounded(name) : OTHER);
  }
}
