import { resolve } from "node:path";
import { resolveLinks } from "../../../delivery/sync/folders.js";
import type { ShareListing } from "../../../delivery/sync/origins/origin.js";
import { isServerUrl } from "../../../framework/client/server-url.js";
import { SYNC_EXTENSION } from "../../../framework/protocol/sync.js";
import type { Share } from "../../../framework/share/share.js";
import type { DiskTree } from "../../../library/trees/disk.js";
import { callerFrom } from "../flags/caller.js";
import { targetKind } from "../target-kind.js";
import { LastReading } from "./last-reading.js";
import { localAddress, openLocal } from "./local-target.js";
import { openServer } from "./server-target.js";
import type { OpenFlags, SyncTarget } from "./target.js";

export function openSyncTarget(target: string, flags: OpenFlags): Promise<SyncTarget> {
  return isServerUrl(target) ? openServer(target, flags) : openLocal(target, flags);
}

/** The same for a single run of sync, which reads a large folder only if that has changed, or if files are needed. */
export async function openForOneRun(path: string, flags: OpenFlags & { check?: boolean }): Promise<SyncTarget> {
  if (isServerUrl(path) || targetKind(path) !== "folder") return openSyncTarget(path, flags);
  const last = await LastReading.open(resolve(path), callerFrom(flags), flags.data);
  let opened: { target: SyncTarget; listing: ShareListing } | undefined;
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
    folder: resolveLinks(resolve(path)),
    address: async () => localAddress(path, flags),
    follow: () => {},
    close: () => opened?.target.close(),
  };
}
