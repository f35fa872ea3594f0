import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { stripVTControlCharacters } from "node:util";
import { codeOf, messageOf } from "../../../framework/support/errors.js";
import { ModuleError } from "../errors.js";
import { firstPlace, locateFailure } from "../module/failure.js";
import type { ShownError, SourcePlace } from "./contract.js";
import { shownPlace } from "./places.js";

const MOST_CAUSES = 8;

/** An error as the page shows it, with its causes. `fallback` is blamed when no stack names a file of the user's. */
export function describeError(error: unknown, fallback: SourcePlace | undefined): ShownError {
  const chain = listCauses(error);
  const stacks = chain.flatMap((each) => (each instanceof Error && each.stack) || []);
  const named = stacks.map(firstPlace).find(Boolean);
  // The loader says line 1 when it does not know.
  const loaded =
    error instanceof ModuleError ? { file: error.file, line: error.line > 1 ? error.line : undefined } : undefined;
  const place = named ?? loaded ?? fallback;
  return {
    message: stripVTControlCharacters(chain.map(messageOf).join("\nCaused by: ")),
    stack: stripVTControlCharacters(stacks.join("\nCaused by: ")) || undefined,
    place: place && shownPlace(place.file, place.line),
  };
}

/** What was thrown and all that lies behind it, without the loader's one-line summary. */
function listCauses(error: unknown): unknown[] {
  const chain = new Set([error instanceof ModuleError && "cause" in error ? error.cause : error]);
  for (const each of chain) {
    if (!(each instanceof Error) || chain.size >= MOST_CAUSES) continue;
    if (each.cause !== undefined) chain.add(each.cause);
    if (each instanceof AggregateError) for (const inner of each.errors.slice(0, MOST_CAUSES)) chain.add(inner);
  }
  return [...chain];
}

/** Node does not say which imported file has a syntax error. The one that was just saved is the one to look in. */
export function blameSaved(error: unknown, entry: string, saved: string): unknown {
  const unplaced =
    error instanceof ModuleError && error.file === entry && error.line === 1 && error.cause instanceof SyntaxError;
  return unplaced && saved !== entry && saved.endsWith("js") ? locateFailure(error.cause, saved) : error;
}

/** Whether it failed to listen where something else does. */
export function isPortTaken(error: unknown): boolean {
  return listCauses(error).some((each) => codeOf(each) === "EADDRINUSE");
}

/** The files that a failed load looked for in vain, or could not use. An import may have left out the extension. */
export function wantedFiles(error: unknown): string[] {
  return listCauses(error).flatMap((each) => {
    const { url, path, requireStack } = Object(each) as { url?: string; path?: unknown; requireStack?: string[] };
    if (typeof path === "string") return resolve(path);
    if (codeOf(each) === "ERR_MODULE_NOT_FOUND" && url) return fileURLToPath(url);
    // `require` names what it wanted only in its message.
    const specifier = codeOf(each) === "MODULE_NOT_FOUND" && /'([./].*)'/.exec(messageOf(each))?.[1];
    return specifier && requireStack?.[0] ? resolve(dirname(requireStack[0]), specifier) : [];
  });
}
