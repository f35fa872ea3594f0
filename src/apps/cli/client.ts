import type { McpClient } from "../../framework/client/client.js";
import type { HttpClient } from "../../framework/client/http-client.js";
import { isServerUrl, serverUrl } from "../../framework/client/server-url.js";
import { closestName } from "../../framework/support/text.js";
import { openBrowser } from "./dev/browser.js";
import { UsageError } from "./errors.js";
import { type CallerFlags, callerFrom } from "./flags/caller.js";
import { installation } from "./installation.js";
import type { Target } from "./target.js";
import { note } from "./terminal/output.js";
import { count } from "./terminal/text.js";

export interface QueryFlags extends CallerFlags {
  json?: boolean;
  data?: string;
}

/**
 * Puts questions to TARGET as a host would, then closes it. `use` also gets the target, unless that is a running
 * server. Resolves to the exit code.
 */
export async function withClient(
  path: string,
  flags: QueryFlags,
  use: (client: McpClient, target?: Target) => Promise<void>,
): Promise<number> {
  if (isServerUrl(path)) {
    const client = await remoteClient(path, flags);
    await client.discover();
    await use(client).finally(() => client.close());
    return 0;
  }
  const [{ openTarget }, { connect }] = await Promise.all([
    import("./target.js"),
    import("../../framework/testing/index.js"),
  ]);
  const target = await openTarget(path, { quiet: true, data: flags.data, callerRoles: flags.roles });
  const warnings = target.report?.problems.filter(({ severity }) => severity === "warning").length;
  if (warnings) note(`${count(warnings, "warning")} about the files not shown. See 'cuecard check'.`);
  for (const fault of target.report?.release?.faults ?? []) note(`This release may be out of date: ${fault}`);
  await use(connect(target.server, { as: callerFrom(flags) }), target).finally(() => target.server.close());
  return 0;
}

/** A client of a running server. It has sent nothing yet, and signs the user in when the server asks for that. */
export async function remoteClient(url: string, flags: CallerFlags, patienceMs?: number): Promise<HttpClient> {
  if (callerFrom(flags)) {
    throw new UsageError("--roles, --permissions and --user are for a local target. A server goes by your token.");
  }
  const { connectTo } = await import("../../framework/client/connect.js");
  const isAttended = process.stdin.isTTY || process.stderr.isTTY || process.env.BROWSER;
  const options = { showPage: isAttended ? showSignIn : undefined, patienceMs };
  return connectTo(serverUrl(url), { name: "cuecard", version: installation.version }, options);
}

function showSignIn(page: string): void {
  note("Sign in with your browser. If it does not open, go to:");
  note(page);
  openBrowser(page);
}

/** A server drops arguments that it does not know, so a mistyped name would silently give the wrong text. */
export async function refuseUnknownArguments(client: McpClient, name: string, keys: string[]): Promise<void> {
  if (keys.length === 0) return;
  const prompt = (await client.listPrompts()).prompts.find((listed) => listed.name === name);
  const known = prompt?.arguments?.map((argument) => argument.name) ?? [];
  const unknown = keys.find((key) => !known.includes(key));
  // For an unknown prompt, the server's own answer is the one to show.
  if (!prompt || unknown === undefined) return;
  const closest = closestName(unknown, known);
  const help = closest ? `Did you mean '${closest}'?` : `It takes ${known.join(", ") || "none"}.`;
  throw new Error(`Prompt '${name}' has no argument '${unknown}'. ${help}`);
}
