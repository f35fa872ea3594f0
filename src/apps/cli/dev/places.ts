import { isAbsolute, relative, resolve, sep } from "node:path";
import type { Place, Problem } from "./contract.js";

/** A place as the user would type it: from the working directory, if it lies inside that. */
export function placeOf(absolute: string, line?: number): Place {
  const path = relative(".", absolute);
  return { file: path.startsWith(`..${sep}`) || isAbsolute(path) ? absolute : path, line };
}

/** The same for a problem whose file is named from `folder`. */
export function placed(problem: Problem, folder: string): Problem {
  const usedBy = problem.usedBy && placeOf(resolve(folder, problem.usedBy)).file;
  return { ...problem, ...placeOf(resolve(folder, problem.file), problem.line), usedBy };
}
