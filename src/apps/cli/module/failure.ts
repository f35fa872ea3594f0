import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { messageOf } from "../../../framework/support/errors.js";
import { ModuleError } from "../errors.js";
import { installation } from "../installation.js";

const ownCode = installation.dist + sep;
const POSITION = /(?:^|\(|at (?:async )?)\s*((?:file:\/\/|\/|[A-Za-z]:[\\/]).*?):(\d+)(?::\d+)?\)?$/;

/** Turns what a module threw while loading into one line that points at the user's own code. */
export function locateFailure(error: unknown, entry: string): ModuleError {
  let place = firstPlace((error instanceof Error && error.stack) || "");
  if (!place && error instanceof SyntaxError) place = firstPlace(parseWithoutRunning(entry));
  const summary = messageOf(error).split("\n", 1)[0]?.trim() ?? "";
  return new ModuleError(summary, place?.file ?? entry, place?.line, { cause: error });
}

/**
 * Node tells where a syntax error is only when the error ends the process, so another process reads the module and all
 * that it imports. The second import can never be linked, which keeps any of them from running.
 */
function parseWithoutRunning(entry: string): string {
  const probe = `import ${JSON.stringify(pathToFileURL(entry))}; import { absent } from "data:text/javascript,";`;
  return spawnSync(process.execPath, ["--input-type=module", "--eval", probe], { encoding: "utf8" }).stderr ?? "";
}

/** The first line of the user's own code that a stack names. */
export function firstPlace(stack: string): { file: string; line: number } | undefined {
  for (const frame of stack.split("\n")) {
    const [, path, line] = POSITION.exec(frame.trim()) ?? [];
    const file = path?.startsWith("file:") ? fileURLToPath(path) : path;
    if (file && existsSync(file) && !file.includes("node_modules") && !file.startsWith(ownCode)) {
      return { file, line: Number(line) };
    }
  }
  return undefined;
}
