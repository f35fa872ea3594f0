// A folder, a module or a git URL as sync's target. It is served in this process.

import { resolve } from "node:path";
import { resolveLinks } from "../../../delivery/sync/folders.js";
import { LibraryOrigin } from "../../../delivery/sync/origins/library.js";
import { LocalOrigin } from "../../../delivery/sync/origins/local.js";
import type { ShareFault, ShareOrigin } from "../../../delivery/sync/origins/origin.js";
import type { ServerAddress } from "../../../framework/hosts/host.js";
import { stderrLogger } from "../../../framework/support/logger.js";
import { concernsAnyItem, describeProblem, type LoadReport, type Problem } from "../../../library/formats/report.js";
import type { DiskTree } from "../../../library/trees/disk.js";
import { parseGitTarget } from "../../../library/trees/git/remote.js";
import { isGitTarget } from "../../../library/trees/git/target.js";
import { type CallerFlags, callerFrom } from "../flags/caller.js";
import { serveCommand } from "../installation.js";
import { complain } from "../terminal/output.js";
import { type OpenFlags, type SyncTarget, withoutCredential } from "./target.js";

export async function openLocal(
  path: string,
  flags: OpenFlags,
  onRead?: (tree: DiskTree) => void,
): Promise<SyncTarget> {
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
  const library: ShareOrigin =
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
    folder: target.kind === "folder" ? resolveLinks(resolve(path)) : undefined,
    address: async () => localAddress(path, flags),
    follow(listener): void {
      onChange = listener;
      listener();
    },
    close: () => server.close(),
  };
}

export function localAddress(path: string, flags: CallerFlags): ServerAddress {
  const { command, args } = serveCommand(
    isGitTarget(path) ? `${withoutCredential(path)}#${parseGitTarget(path).ref}` : path,
  );
  const callerArgs = (["roles", "permissions", "user"] as const).flatMap((flag) =>
    flags[flag] ? [`--${flag}`, `${flags[flag]}`] : [],
  );
  return { command, args: [...args, ...callerArgs] };
}

/** A prompt that an error keeps from being served has not been withdrawn. */
function faultsIn({ problems, release }: LoadReport): ShareFault[] {
  // A copy that was fetched earlier is good enough to serve, but not to be called up to date.
  const errors = problems.filter(({ id, severity }) => severity === "error" || id === "fetch-failed");
  const faults = errors.map((problem) => {
    const { file, usedBy = file, message } = problem;
    if (!concernsAnyItem(problem)) return { id: usedBy, reason: message };
    return { id: "", reason: file === "." ? message : `${file}: ${message}` };
  });
  return [...faults, ...(release?.faults ?? []).map((reason) => ({ id: "", reason }))];
}
