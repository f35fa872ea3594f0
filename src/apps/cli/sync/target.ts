// What sync needs of each kind of target.

import { relative, resolve } from "node:path";
import type { Reporting } from "../../../delivery/hosts/delivery.js";
import { realPathOf, type Scope } from "../../../delivery/sync/folders.js";
import { LibraryOrigin } from "../../../delivery/sync/origins/library.js";
import { LocalOrigin } from "../../../delivery/sync/origins/local.js";
import type { Fault, Listing, Origin } from "../../../delivery/sync/origins/origin.js";
import { ServerOrigin } from "../../../delivery/sync/origins/server.js";
import { KEY_PREFIX } from "../../../framework/access/keys.js";
import type { HttpClient } from "../../../framework/client/http-client.js";
import { isServerUrl, serverUrl } from "../../../framework/client/server-url.js";
import { signInFile } from "../../../framework/client/sign-in/stored-sign-in.js";
import type { ServerAddress } from "../../../framework/hosts/host.js";
import { SYNC_EXTENSION } from "../../../framework/protocol/sync.js";
import type { Share } from "../../../framework/share/share.js";
import { stderrLogger } from "../../../framework/support/logger.js";
import { sleep } from "../../../framework/support/timers.js";
import { concernsAnyItem, describeProblem, type LoadReport, type Problem } from "../../../library/formats/report.js";
import type { DiskTree } from "../../../library/trees/disk.js";
import { parseGitTarget } from "../../../library/trees/git/remote.js";
import { isGitTarget } from "../../../library/trees/git/target.js";
import { withSlashes } from "../../../library/trees/paths.js";
import { remoteClient } from "../client.js";
import { type CallerFlags, callerFrom } from "../flags/caller.js";
import { serveCommand } from "../installation.js";
import { targetKind } from "../target-kind.js";
import { complain } from "../terminal/output.js";
import { LastReading } from "./last-reading.js";

/** A host that syncs as it starts is waiting, and so is any other run, for the lock. */
const PATIENCE_MS = 8000;
const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 60_000;

export interface OpenFlags extends CallerFlags {
  data?: string;
  watch?: boolean;
}

export interface SyncTarget {
  origin: Origin;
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
export function targetId(target: string, { name, root }: Scope): string {
  if (isServerUrl(target)) return serverUrl(target).replace(/\/$/, "");
  // Another ref, or another password, is the same library.
  if (isGitTarget(target)) return withoutCredential(target);
  const path = realPathOf(resolve(target));
  return name === "project" ? withSlashes(relative(root, path)) || "." : path;
}

/** It has no ref either. */
function withoutCredential(gitTarget: string): string {
  return `git+${parseGitTarget(gitTarget).remote.shown}`;
}

export function openSyncTarget(target: string, flags: OpenFlags): Promise<SyncTarget> {
  return isServerUrl(target) ? openServer(target, flags) : openLocal(target, flags);
}

/** The same for a single run of sync, which reads a large folder only if that has changed, or if files are needed. */
export async function openForOneRun(path: string, flags: OpenFlags & { check?: boolean }): Promise<SyncTarget> {
  if (isServerUrl(path) || targetKind(path) !== "folder") return openSyncTarget(path, flags);
  const last = await LastReading.open(resolve(path), callerFrom(flags), flags.data);
  let opened: { target: SyncTarget; listing: Listing } | undefined;
  async function read(): Promise<NonNullable<typeof opened>> {
    let tree: DiskTree | undefined;
    const target = await openLocal(path, flags, (given) => {
      tree = given;
    });
    const listing = await target.origin.list({ protocol: undefined, ids: [] });
    if (tree && listing.faults.length === 0 && !flags.check) last.keep(tree, listing.share);
    return { target, listing };
  }

  const share = last.recall();
  if (!share) opened = await read();
  const listing = opened?.listing ?? { protocol: SYNC_EXTENSION, share: share as Share, faults: [] };
  return {
    origin: {
      list: async () => listing,
      async *read(orders) {
        if (orders.length === 0) return;
        opened ??= await read();
        yield* opened.target.origin.read(orders);
      },
    },
    folder: realPathOf(resolve(path)),
    address: async () => localAddress(path, flags),
    follow: () => {},
    close: () => opened?.target.close(),
  };
}

async function openServer(target: string, flags: CallerFlags): Promise<SyncTarget> {
  const client = await remoteClient(target, flags, PATIENCE_MS);
  const { url } = client.endpoint;
  return {
    origin: new ServerOrigin(client),
    async address(): Promise<ServerAddress> {
      const { addressWithKey } = await import("../../../framework/hosts/settings.js");
      const key = client.endpoint.sentToken;
      if (!key?.startsWith(KEY_PREFIX)) return { url };
      // What goes into a pipe may end in a log, or before a model.
      return addressWithKey(url, process.stdout.isTTY ? key : "YOUR_KEY");
    },
    reporting(): Reporting | undefined {
      const token = client.endpoint.sentToken;
      return !token || token.startsWith(KEY_PREFIX) ? { url, keyFile: signInFile(url) } : undefined;
    },
    keepKey: async () => client.endpoint.credentials.keep?.(),
    follow: (onChange) => void keepListening(client, onChange),
    close: () => client.close(),
  };
}

/** A stream that fails says nothing: the sync that follows will meet the same error, and tell of it. */
async function keepListening(client: HttpClient, onChange: () => void): Promise<never> {
  for (let delay = FIRST_RETRY_MS; ; delay = Math.min(2 * delay, LONGEST_RETRY_MS)) {
    const openedAt = Date.now();
    await client.listen(onChange).catch(() => {});
    if (Date.now() - openedAt > delay) delay = FIRST_RETRY_MS;
    // After a server's restart, its clients should not all come back at once.
    await sleep(delay * (0.5 + Math.random()));
  }
}

/** A folder, a module or a git URL is served in this process. */
async function openLocal(path: string, flags: OpenFlags, onRead?: (tree: DiskTree) => void): Promise<SyncTarget> {
  const { openTarget } = await import("../target.js");
  let onChange: (() => void) | undefined;
  const target = await openTarget(path, {
    // The summary tells of all that matters here.
    options: { logger: { ...stderrLogger, info: () => {}, warn: () => {} } },
    data: flags.data,
    callerRoles: flags.roles,
    watch: flags.watch,
    onReload: () => onChange?.(),
    onRead,
  });
  const [newest] = target.report?.release?.passedOver ?? [];
  if (newest)
    complain("warning", `Commit ${newest.commit.slice(0, 7)} of ${newest.ref} has errors, so an earlier one is used.`);
  const isEmpty = ({ id }: Problem): boolean => id === "no-prompts";
  if (target.report?.prompts.length === 0) {
    for (const problem of target.report.problems.filter(isEmpty)) complain("warning", describeProblem(problem));
  }
  const { server } = target;
  const as = callerFrom(flags);
  const library: Origin =
    target.kind === "module"
      ? new LibraryOrigin((await import("../../../framework/testing/index.js")).connect(server, { as }))
      : new LocalOrigin(server.internals.registry, server.internals.settings.name, as);
  return {
    origin: {
      async list(asking) {
        const listing = await library.list(asking);
        return { ...listing, faults: [...listing.faults, ...(target.report ? faultsIn(target.report) : [])] };
      },
      read: (orders) => library.read(orders),
    },
    folder: target.kind === "folder" ? realPathOf(resolve(path)) : undefined,
    address: async () => localAddress(path, flags),
    follow(listener): void {
      onChange = listener;
      listener();
    },
    close: () => server.close(),
  };
}

function localAddress(path: string, flags: CallerFlags): ServerAddress {
  const { command, args } = serveCommand(
    isGitTarget(path) ? `${withoutCredential(path)}#${parseGitTarget(path).ref}` : path,
  );
  const callerArgs = (["roles", "permissions", "user"] as const).flatMap((flag) =>
    flags[flag] ? [`--${flag}`, `${flags[flag]}`] : [],
  );
  return { command, args: [...args, ...callerArgs] };
}

/** A prompt that an error keeps from being served has not been withdrawn. */
function faultsIn({ problems, release }: LoadReport): Fault[] {
  // A copy that was fetched earlier is good enough to serve, but not to be called up to date.
  const errors = problems.filter(({ id, severity }) => severity === "error" || id === "fetch-failed");
  const faults = errors.map((problem) => {
    const { file, usedBy = file, message } = problem;
    if (!concernsAnyItem(problem)) return { id: usedBy, reason: message };
    return { id: "", reason: file === "." ? message : `${file}: ${message}` };
  });
  return [...faults, ...(release?.faults ?? []).map((reason) => ({ id: "", reason }))];
}
