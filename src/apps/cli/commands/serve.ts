import { join } from "node:path";
import type { Command } from "commander";
import { Caller } from "../../../framework/access/caller.js";
import { isLoopback } from "../../../framework/support/loopback.js";
import type { MCPServer } from "../../../index.js";
import { isGitTarget } from "../../../library/trees/git/target.js";
import { UsageError } from "../errors.js";
import { callerFrom } from "../flags/caller.js";
import type { ServeFlags } from "../flags/serve.js";
import { settingsFrom } from "../flags/settings.js";
import { keepHeapSmall, withoutHeapGrowth } from "../heap.js";
import { explainListenFailure } from "../listen-failure.js";
import { openTarget, type Target } from "../target.js";
import { targetKind } from "../target-kind.js";
import { complain, note } from "../terminal/output.js";
import { count } from "../terminal/text.js";

const MOST_FOLDERS_NAMED = 8;

export async function serve(path: string, flags: ServeFlags, command: Command): Promise<void> {
  const target = await openWithFlags(path, flags, command);
  await observe(target.server, flags);
  if (flags.http) await serveOverHttp(target, flags);
  else serveOverStdio(target, flags);
}

async function openWithFlags(path: string, flags: ServeFlags, command: Command): Promise<Target> {
  const { watch, data } = flags;
  const pollMs = watch && isGitTarget(path) ? flags.poll : undefined;
  if (!pollMs && command.getOptionValueSource("poll") === "cli") {
    throw new UsageError("--poll is for a git URL that is followed.");
  }
  if (flags.public && targetKind(path) === "module") {
    throw new UsageError("--public is for a folder or a git URL. In code, give loadPrompts 'public: true'.");
  }
  const options = await settingsFrom(flags);
  const open = (): Promise<Target> =>
    openTarget(path, {
      watch,
      pollMs,
      mayBeLate: flags.http,
      data,
      keepsCompiled: true,
      public: flags.public,
      callerRoles: flags.roles,
      options,
    });
  const kind = targetKind(path);
  if (kind === "git") keepHeapSmall();
  return kind === "folder" ? withoutHeapGrowth(open) : open();
}

async function serveOverHttp(target: Target, flags: ServeFlags): Promise<void> {
  const { server } = target;
  (await import("../../../delivery/marketplace/enable.js")).enableMarketplace(server.internals);
  const pages = flags.catalogue ? await (await import("../catalogue.js")).cataloguePages(server, flags) : undefined;
  // Personal keys work on every replica, also on one with no catalogue.
  const { oauth, cluster } = server.internals.settings;
  if (!pages && oauth && (flags.data !== undefined || cluster)) {
    await (await import("../sign-in.js")).openSignInWithFlags(server, flags);
  }
  const { url } = await server.internals.start().listen(flags.port, flags.host, pages);
  note(`Serving ${describeContents(target)} at ${url}`);
  if (pages) note(`The catalogue is at ${new URL(".", flags.oauthResource ?? url)}`);

  // A module may guard itself in its own code.
  const isUnguarded = target.kind !== "module" && !flags.oauthIssuer && !flags.keys;
  if (isUnguarded && flags.host && !isLoopback(flags.host)) {
    complain("warning", "Anyone who can reach this address can read the prompts. --oauth-issuer or --keys guards it.");
  }
}

function serveOverStdio(target: Target, flags: ServeFlags): void {
  note(`Serving ${describeContents(target)} over stdio`);
  if (process.stdin.isTTY) note("A host should start this command. To try the prompts yourself, use 'cuecard dev'.");
  const caller = callerFrom(flags);
  target.server.internals.start().stdio(caller && Caller.local(caller));
}

/** Usage is counted once there is a place to keep the figures, or somebody to read them. */
async function observe(server: MCPServer, { data, adminRoles, metricsPort, host }: ServeFlags): Promise<void> {
  if (data !== undefined || adminRoles) {
    (await import("../../../operations/usage/index.js")).trackUsage(server, { data, adminRoles });
  }
  if (metricsPort === undefined) return;
  const { serveMetrics } = await import("../../../operations/metrics/index.js");
  const { url } = await serveMetrics(server, { port: metricsPort, host }).catch((error) => {
    throw explainListenFailure(error, "--metrics-port");
  });
  note(`The metrics are at ${url}`);
}

function describeContents({ server, report, kind, shown }: Target): string {
  if (report?.release && !report.release.commit) return `nothing yet from ${shown}`;
  // Each skill is among the prompts too.
  const prompts = count((report ?? server.inspect()).prompts.length - (report?.skills ?? 0), "prompt");
  const skills = report?.skills ? ` and ${count(report.skills, "skill")}` : "";
  const commit = report?.release ? ` (commit ${report.release.commit?.slice(0, 12)})` : "";
  const folders = kind === "folder" && report && report.folders.length <= MOST_FOLDERS_NAMED ? report.folders : [];
  return `${prompts}${skills} from ${folders.map((folder) => join(shown, folder)).join(", ") || shown}${commit}`;
}
