import type { Dialect } from "../definition.js";

/** Matches the paths that end as `pattern` does. Its first group is the prompt's name. */
export function pathsLike(pattern: RegExp): Dialect["match"] {
  return (path) => pattern.exec(path)?.[1];
}
