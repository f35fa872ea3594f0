// Whether a commit is to blame for its errors. One that is not must not be passed over: another replica, or this one a
// minute later, would judge it differently.

import type { Problem } from "../formats/report.js";
import type { Snapshot } from "../reader/snapshot.js";
import { isInside } from "../trees/paths.js";

/** False if the error may come from a git source that is out of reach, or that no lock holds in place. */
export function isCommitsOwn({ id, file }: Problem, { origin, findings }: Snapshot): boolean {
  const { sources = {}, aliases = {} } = origin.manifest ?? {};
  const unlocked = [...origin.unlocked.keys()];
  const prefixes = unlocked.map((name) => sources[name]?.prefix ?? name);
  switch (id) {
    case "fetch-failed":
      return false;
    case "bad-source":
      if (unlocked.some((name) => !origin.open.some(({ path }) => isFrom(name, path)))) return false;
      break;
    case "name-taken":
      if (prefixes.includes(false)) return false;
      break;
    case "bad-alias": {
      const names = Object.entries(aliases).flat();
      if (prefixes.some((prefix) => names.some((name) => name.startsWith(prefix || "")))) return false;
      return !findings.problems.some((other) => other.id === "fetch-failed" && other.severity === "error");
    }
  }
  return !unlocked.some((name) => isFrom(name, file));
}

function isFrom(source: string, path: string): boolean {
  return isInside(path, `[${source}]`);
}
