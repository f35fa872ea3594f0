// Paths with forward slashes. The empty path is the top: of a folder, or of the file system.

import { sep } from "node:path";

export function withSlashes(native: string): string {
  return (sep === "/" ? native : native.replaceAll(sep, "/")).replace(/\/$/, "");
}

export function withNativeSeparators(path: string): string {
  return sep === "/" ? path : path.replaceAll("/", sep);
}

export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function joinPath(folder: string, path: string): string {
  return folder && path ? `${folder}/${path}` : folder || path;
}

/** Nearest first, ending with the top. */
export function ancestorsOf(path: string): string[] {
  const ancestors: string[] = [];
  for (let parent = parentOf(path); parent !== ""; parent = parentOf(parent)) ancestors.push(parent);
  ancestors.push("");
  return ancestors;
}

/** Each of the paths and each folder above one, once. */
export function withAncestors(paths: Iterable<string>): Set<string> {
  const all = new Set<string>();
  for (const path of paths) {
    for (let each = path; !all.has(each); each = parentOf(each)) all.add(each);
  }
  return all;
}

/** True of the folder itself too. */
export function isInside(path: string, folder: string): boolean {
  return folder === "" || (path.startsWith(folder) && (path.length === folder.length || path[folder.length] === "/"));
}

/** For a path that is inside the folder. */
export function pathFrom(folder: string, path: string): string {
  return folder === "" && !path.startsWith("/") ? path : path.slice(folder.length + 1);
}

/** Resolves the `.` and `..` of a path that somebody wrote. Nothing, if it is absolute or leads above the top. */
export function resolveInside(folder: string, written: string): string | undefined {
  if (/^(?:[/\\~]|[a-z]:)/i.test(written)) return undefined;
  const names = folder ? folder.split("/") : [];
  for (const name of written.split("/")) {
    if (name === "..") {
      if (names.pop() === undefined) return undefined;
    } else if (name !== "" && name !== ".") names.push(name);
  }
  return names.join("/");
}

/** Hidden entries and installed packages are never prompts, and never served. */
export function isPassedOver(name: string): boolean {
  return name.startsWith(".") || name === "node_modules";
}
