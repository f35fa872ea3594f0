import { resolve } from "node:path";
import { readExportRecord, writeExport } from "../../../delivery/export/folder.js";
import { deliver } from "../../../delivery/hosts/deliver.js";
import { MARKETPLACE_HOSTS } from "../../../delivery/hosts/folders.js";
import { resolveLinks } from "../../../delivery/sync/folders.js";
import type { ShareOrigin } from "../../../delivery/sync/origins/origin.js";
import { type Contents, itemFiles, type Share } from "../../../framework/share/share.js";
import { didYouMean } from "../../../framework/support/text.js";
import { isInside } from "../../../library/trees/paths.js";
import { UsageError } from "../errors.js";
import { hostsIn } from "../flags/hosts.js";
import { openSyncTarget } from "../sync/open.js";
import { complainOfFaults, omissionLists } from "../sync/summary.js";
import type { OpenFlags } from "../sync/target.js";
import { printLines } from "../terminal/output.js";
import { count, oneLine } from "../terminal/text.js";

interface ExportFlags extends OpenFlags {
  for: string[];
  with?: string[];
}

export async function exportLibrary(path: string, folder: string, flags: ExportFlags): Promise<number> {
  const [host, second] = hostsIn(flags.for, MARKETPLACE_HOSTS);
  if (!host || second) throw new UsageError("--for takes one host. Export each to a folder of its own.");
  const before = readExportRecord(folder);
  const target = await openSyncTarget(path, flags);
  try {
    if (target.folder && isInside(resolveLinks(resolve(folder)), target.folder)) {
      throw new UsageError(`'${folder}' is inside the library, which would then read its own export.`);
    }
    const { share, faults, withheld } = await target.origin.list({ protocol: undefined, ids: [] });
    complainOfFaults(faults);
    // What is missing would be taken from everybody who uses the export.
    if (faults.length > 0 || withheld)
      throw new Error(`Nothing was exported, since ${withheld ?? "the library has errors"}.`);
    refuseUnknownSources(share, flags.with ?? []);

    // Claude Code removes a plugin that is no longer listed. The others keep it, and so are given it empty.
    const withdrawn = host.id === "claude" ? [] : before.plugins;
    const contents = await readAll(target.origin, share);
    const delivery = await deliver(share, contents, { way: "marketplace", host, with: flags.with, withdrawn });
    const changes = writeExport(folder, delivery, before);
    const summary = `${count(delivery.files.length, "file")} for ${host.title} in ${oneLine(folder)}.`;
    await printLines([
      ...omissionLists(delivery.omissions, [host]).flatMap((lines) => (lines.length > 0 ? [...lines, ""] : [])),
      `${changes > 0 ? "Exported" : "Up to date"}: ${summary}`,
    ]);
    return 0;
  } finally {
    await target.close();
  }
}

function refuseUnknownSources({ sources }: Share, chosen: string[]): void {
  const names = sources.map(({ name }) => name);
  const unknown = chosen.find((name) => !names.includes(name));
  if (unknown) throw new UsageError(`--with: there is no source '${unknown}'.${didYouMean(unknown, names)}`);
}

async function readAll(origin: ShareOrigin, share: Share): Promise<Contents> {
  const orders = share.sources.flatMap((source) => [
    ...source.plugins.map(({ path, files }) => ({ id: path, files })),
    ...source.items.map((item) => ({ id: item.id, files: itemFiles(item) })),
  ]);
  const contents = new Map<string, Uint8Array>();
  for await (const fetched of origin.read(orders)) {
    if ("fault" in fetched) throw new Error(`Nothing was exported. ${fetched.order.id}: ${fetched.fault}`);
    for (const { digest } of fetched.order.files) contents.set(digest, fetched.contents.get(digest) as Uint8Array);
  }
  return contents;
}
