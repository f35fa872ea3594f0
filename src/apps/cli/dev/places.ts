import { isAbsolute, relative, resolve, sep } from "node:path";
import type { ShownProblem, SourcePlace } from "./contract.js";

/** A place as the user would type it: from the working directory, if it lies inside that. */
export function shownPlace(absolute: string, line?: number): SourcePlace {
  const path = relative(".", absolute);
  return { file: path.startsWith(`..${sep}`) || isAbsolute(path) ? absolute : path, line };
}

/** The same for a problem whose file is named from `folder`. */
export function placed(problem: ShownProblem, folder: string): ShownProblem {
  const usedBy = problem.usedBy && shownPlace(resolve(folder, problem.usedBy)).file;
  return { ...problem, ...shownPlace(resolve(folder, problem.file), problem.line), usedBy };
}
