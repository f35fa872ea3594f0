import type { ClientCapabilityChecker } from "../definitions/context.js";
import type { Host, Quirks } from "../hosts/host.js";
import { HOSTS, hostOfClient } from "../hosts/hosts.js";
import type { Client } from "./client.js";
import type { CoreOptions } from "./settings.js";

/** How the server fits its lists and results to a client. It never changes what a caller may see. */
export interface Fit {
  /** Equal for clients that get the same lists. It is empty for the plain protocol. */
  readonly key: string;
  /** Empty for the plain protocol. */
  readonly quirks: Quirks;
  readonly promptsAsTools: "each" | "search" | undefined;
  /** Code may have effects, so its prompts are tools only if the program asks for that. */
  readonly offersCodeAsTools: boolean;
  readonly flatten: boolean | ((client: ClientCapabilityChecker) => boolean) | undefined;
  readonly askMissing: boolean;
}

/** It runs for every call, so it must only look up. */
export type Fitter = (client: Client) => Fit;

export function fitterOf(options: CoreOptions): Fitter {
  const plain = fitOf(undefined, options);
  if (options.hosts === false) return () => plain;
  const fits = new Map<Host | undefined, Fit>(HOSTS.map((host) => [host, fitOf(host, options)]));
  return ({ info }) => fits.get(hostOfClient(info.name)) ?? plain;
}

/** An option that is set overrides what the host's record would choose. */
function fitOf(host: Host | undefined, { promptsAsTools, flatten, askMissing }: CoreOptions): Fit {
  const quirks = host?.quirks ?? {};
  return {
    key: host?.id ?? "",
    quirks,
    promptsAsTools: (promptsAsTools ?? (quirks.lacksPrompts && "search")) || undefined,
    offersCodeAsTools: !!promptsAsTools,
    flatten: flatten ?? (quirks.keeps === "one text" || undefined),
    askMissing: askMissing ?? !!quirks.asksInForms,
  };
}
