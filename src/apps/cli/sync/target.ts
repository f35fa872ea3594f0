// What sync needs of each kind of target.

import { relative, resolve } from "node:path";
import type { Reporting } from "../../../delivery/hosts/delivery.js";
import { resolveLinks, type SyncScope } from "../../../delivery/sync/folders.js";
import type { ShareOrigin } from "../../../delivery/sync/origins/origin.js";
import { isServerUrl, serverUrl } from "../../../framework/client/server-url.js";
import type { ServerAddress } from "../../../framework/hosts/host.js";
import { parseGitTarget } from "../../../library/trees/git/remote.js";
import { isGitTarget } from "../../../library/trees/git/target.js";
import { withSlashes } from "../../../library/trees/paths.js";
import type { CallerFlags } from "../flags/caller.js";

export interface OpenFlags extends CallerFlags {
  data?: string;
  watch?: boolean;
}

export interface SyncTarget {
  origin: ShareOrigin;
  /** The real path of a target that is a folder. */
  folder?: string;
  /** How a host reaches the same library over MCP. */
  address(): Promise<ServerAddress>;
  /** Keeps the key that the server has taken, for runs that are given none. */
  keepKey?(): Promise<void>;
  /** Gives nothing after a sign-in with an issuer's token, which a hook cannot renew. */
  reporting?(): Reporting | undefined;
  /** Calls `onChange` once it is following, for what it has missed, and then when the library may have changed. */
  follow(onChange: () => void): void;
  close(): void | Promise<void>;
}

/** What the record calls a target. It needs nothing of the target, which may be gone. */
export function targetId(target: string, { name, root }: SyncScope): string {
  if (isServerUrl(target)) return serverUrl(target).replace(/\/$/, "");
  // Another ref, or another password, is the same library.
  if (isGitTarget(target)) return withoutCredential(target);
  const path = resolveLinks(resolve(target));
  return name === "project" ? withSlashes(relative(root, path)) || "." : path;
}

/** A git target without its password and its ref. */
export function withoutCredential(gitTarget: string): string {
  return `git+${parseGitTarget(gitTarget).remote.shown}`;
}
