import { relative } from "node:path";
import { CommanderError } from "commander";
import { messageOf } from "../../framework/support/errors.js";
import { ModuleError, UsageError } from "./errors.js";
import { explainListenFailure } from "./listen-failure.js";
import { program } from "./program.js";
import { complain, exit } from "./terminal/output.js";

export function run(): void {
  // `print` reports a failed write to its caller; with no listener, the same error would also crash the process.
  process.stdout.on("error", () => {});
  process.stderr.on("error", () => {});

  useProxy();

  // With nothing left to wait for, Node would end an unfinished command silently, as a success.
  const stalled = (): Promise<never> => fail(new Error("The module awaits something that can never happen."));
  process.once("beforeExit", stalled);
  program
    .parseAsync()
    .finally(() => process.off("beforeExit", stalled))
    .catch(fail);
}

/** Node can do this from 24.14 on. No proxy could reach a server on this machine. */
function useProxy(): void {
  const { env } = process;
  if (!(env.HTTPS_PROXY || env.https_proxy || env.HTTP_PROXY || env.http_proxy)) return;
  const http = process.getBuiltinModule("node:http") as { setGlobalProxyFromEnv?(env: NodeJS.ProcessEnv): void };
  const direct = [env.no_proxy ?? env.NO_PROXY, "localhost", "127.0.0.1", "[::1]"].filter(Boolean);
  http.setGlobalProxyFromEnv?.({ ...env, no_proxy: direct.join(",") });
}

function fail(error: unknown): Promise<never> {
  if (error instanceof CommanderError) return exit(error.exitCode === 0 ? 0 : 2);
  const place = error instanceof ModuleError ? `${relative(".", error.file)}:${error.line}: ` : "";
  complain("error", place + messageOf(explainListenFailure(error)), error);
  return exit(error instanceof UsageError ? 2 : 1);
}
