import { homedir } from "node:os";
import { resolve } from "node:path";
import { setFlagsFromString } from "node:v8";
import { FOLDER_HOSTS } from "../../../delivery/hosts/folders.js";
import { hostsOnThisMachine, resolveLinks, type SyncScope } from "../../../delivery/sync/folders.js";
import { isChange } from "../../../delivery/sync/outcome.js";
import { type SyncOptions, type SyncReport, sync as syncFolders, unsync } from "../../../delivery/sync/sync.js";
import type { Host, ServerAddress } from "../../../framework/hosts/host.js";
import { UsageError } from "../errors.js";
import { hostsIn } from "../flags/hosts.js";
import { installation } from "../installation.js";
import { LastReading } from "../sync/last-reading.js";
import { openForOneRun, openSyncTarget } from "../sync/open.js";
import { complainOfFaults, hasFailures, summarize } from "../sync/summary.js";
import { type OpenFlags, type SyncTarget, targetId } from "../sync/target.js";
import { watch } from "../sync/watch.js";
import { complain, note, paint, printLines } from "../terminal/output.js";
import { ProgressLine } from "../terminal/progress.js";
import { harmless } from "../terminal/text.js";

interface SyncFlags extends OpenFlags {
  for?: string[];
  with?: string[];
  without?: string[];
  scope: SyncScope["name"];
  check?: boolean;
  remove?: boolean;
}

export async function sync(path: string, flags: SyncFlags): Promise<number> {
  // One run ends before optimized code has paid for its compiling, which would take a third of its processor time.
  if (!flags.watch) setFlagsFromString("--no-turbofan");
  const scope = chooseScope(flags);
  const options: SyncOptions = {
    target: targetId(path, scope),
    scope,
    hosts: chooseHosts(flags),
    with: flags.with,
    without: flags.without,
    version: installation.version,
    check: flags.check,
    onWait: () => note("Waiting for another sync to finish."),
  };
  if (flags.remove) {
    if (!flags.check) LastReading.forget(resolve(path), flags.data);
    return tell(await withProgress(options, unsync), scope, flags);
  }

  const target = await (flags.watch ? openSyncTarget : openForOneRun)(path, flags);
  const run = async (): Promise<SyncReport> => {
    const report = await withProgress(
      { ...options, libraryFolder: target.folder, reporting: target.reporting },
      (all) => syncFolders(target.origin, all),
    );
    if (!flags.check && !report.isKeyRemoved) await target.keepKey?.();
    return report;
  };
  const report = (each: SyncReport): Promise<number> => tell(each, scope, flags, target);
  try {
    return await (flags.watch ? watch(target, run, report) : report(await run()));
  } finally {
    await target.close();
  }
}

function chooseScope({ scope: name }: SyncFlags): SyncScope {
  const [home, here] = [resolveLinks(homedir()), resolveLinks(process.cwd())];
  if (name === "project" && here === home) throw new UsageError("This is the home folder. For it, use --scope user.");
  return { name, root: name === "user" ? home : here };
}

function chooseHosts(flags: SyncFlags): Host[] {
  if (!flags.for) return flags.remove ? [...FOLDER_HOSTS] : hostsOnThisMachine(homedir());
  return hostsIn(flags.for, FOLDER_HOSTS);
}

function withProgress(options: SyncOptions, work: (options: SyncOptions) => Promise<SyncReport>): Promise<SyncReport> {
  const progress = new ProgressLine();
  return work({ ...options, onProgress: (...state) => progress.show(...state) }).finally(() => progress.clear());
}

/** Prints the report, and gives the exit code. */
async function tell(report: SyncReport, scope: SyncScope, flags: SyncFlags, target?: SyncTarget): Promise<number> {
  const { outcomes, faults } = report;
  if (report.isKeyRemoved) complain("warning", "Your key has been removed, so the library has nothing for you.");
  complainOfFaults(faults);
  const settings = async (hosts: Host[]): Promise<string[]> =>
    target ? settingsFor(await target.address(), report.name ?? "prompts", hosts) : [];
  await printLines(await summarize(report, { ...flags, scope, settings }));
  const isOutOfDate = flags.check && outcomes.some((outcome) => isChange(outcome) || outcome.isBehind);
  return hasFailures(report) || isOutOfDate ? 1 : 0;
}

async function settingsFor(address: ServerAddress, name: string, hosts: Host[]): Promise<string[]> {
  const { hostSettings } = await import("../../../framework/hosts/settings.js");
  const settings = hostSettings(address, name).filter(({ host }) => hosts.some(({ title }) => title === host));
  return [
    paint("bold", "To use those, connect the host to the library"),
    ...settings.flatMap(({ host, where, text }) => [
      paint("dim", `  ${host}: ${where}`),
      ...harmless(text)
        .split("\n")
        .map((line) => `    ${line}`),
    ]),
  ];
}
