import { resolve } from "node:path";
import { checkApart } from "../check-apart.js";
import { openTarget, type Target } from "../target.js";
import type { ShownProblem } from "./contract.js";
import { placed } from "./places.js";
import { LocalVersion } from "./version.js";
import type { Workspace } from "./workspace.js";

/** A folder of prompt files. One server lasts throughout, and the loader keeps it up to date. */
export async function openFolder(target: string): Promise<Workspace> {
  let revision = 1;
  let version: LocalVersion | undefined;
  let checking: { done: Promise<void>; controller: AbortController } | undefined;
  // What the last check found beyond the loader. It stays on show until the next one is through.
  let advice: ShownProblem[] = [];

  let opened: Target | undefined;
  const fromLoader = (): ShownProblem[] => (opened?.report?.problems ?? []).map((problem) => placed(problem, target));

  opened = await openTarget(target, {
    watch: true,
    onReload(): void {
      revision++;
      // What was a warning a moment ago may be the loader's to report now, and an error may have been mended.
      const known = new Set(fromLoader().map(problemKey));
      advice = advice.filter((problem) => problem.severity === "warning" && !known.has(problemKey(problem)));
      checking?.controller.abort();
      checking = undefined;
      // The page must also hear of a new problem, or of a change to what its caller cannot see.
      version?.announce();
    },
  });
  const { server } = opened;
  version = new LocalVersion(server);

  function startCheck(): NonNullable<typeof checking> {
    const controller = new AbortController();
    const done = checkApart(resolve(target), controller.signal).then((found) => {
      if (!found || controller.signal.aborted) return;
      const known = new Set(fromLoader().map(problemKey));
      advice = found.map((problem) => placed(problem, target)).filter((problem) => !known.has(problemKey(problem)));
    });
    return { done, controller };
  }

  return {
    kind: "folder",
    target,
    isLoaded: true,
    get revision(): number {
      return revision;
    },
    current: async () => version,
    problems: () => [...fromLoader(), ...advice],
    check(): Promise<void> {
      checking ??= startCheck();
      return checking.done;
    },
    close(): Promise<void> {
      checking?.controller.abort();
      return server.close();
    },
  };
}

/** The loader words an error differently while it still serves the file's last good version. */
function problemKey({ id, file, line, usedBy, severity, message }: ShownProblem): string {
  return JSON.stringify([id, file, line, usedBy, severity === "error" || message]);
}
