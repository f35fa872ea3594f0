// Where the hosts' folders and settings are on this machine.

import { existsSync, readlinkSync, realpathSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join, relative, resolve } from "node:path";
import type { Host } from "../../framework/hosts/host.js";
import { ensured } from "../../framework/support/maps.js";
import { isInside, withSlashes } from "../../library/trees/paths.js";
import { FOLDER_HOSTS, writtenPaths } from "../hosts/folders.js";
import { statIfThere } from "./survey.js";

const MOST_LINKS = 40;

export interface SyncScope {
  name: "user" | "project";
  /** The real path of the home folder, or of the project's. */
  root: string;
}

/** A folder that hosts read, or a file of the user's that sync has a part in. */
export interface HostPath {
  /** From the scope's root, with forward slashes. */
  name: string;
  /** Absolute, with links resolved. */
  path: string;
  /** Those whose records name it. There are none if only the variables of an earlier run led there. */
  hosts: Host[];
}

export function hostsOnThisMachine(home: string): Host[] {
  const { PATH = "", PATHEXT = "" } = process.env;
  const isOnPath = (program: string): boolean =>
    PATH.split(delimiter).some((folder) =>
      PATHEXT.split(";").some((extension) => isAbsolute(folder) && existsSync(join(folder, program + extension))),
    );
  return FOLDER_HOSTS.filter((host) => {
    const { program = "", paths = [] } = host.folders?.signs ?? {};
    return paths.some((path) => existsSync(locate(host, { name: "user", root: home }, path))) || isOnPath(program);
  });
}

/** `path` with forward slashes, and its links resolved, also those that lead to nothing yet. */
export function resolveLinks(path: string, linksLeft = MOST_LINKS): string {
  if (existsSync(path) || dirname(path) === path) return withSlashes(realpathSync(path));
  const parent = resolveLinks(dirname(path), linksLeft);
  const own = `${parent}/${basename(path)}`;
  if (linksLeft === 0 || !isLink(own)) return own;
  return resolveLinks(resolve(parent, readlinkSync(own)), linksLeft - 1);
}

function isLink(path: string): boolean {
  try {
    return statIfThere(path)?.isSymbolicLink() ?? false;
  } catch {
    // Whoever goes on to use the path will meet this error, and tell of it.
    return false;
  }
}

/** A home folder's links are its owner's. A project's came with the repository. */
export function isOutside({ name, root }: SyncScope, path: string): boolean {
  return name === "project" && (path === root || !isInside(path, root) || isInside(path, `${root}/.git`));
}

export function refuseOutside(scope: SyncScope, { name, path }: Pick<HostPath, "name" | "path">): void {
  if (isOutside(scope, path)) throw new Error(`'${name}' is a link to '${path}', which is outside the project.`);
}

/** All that sync may write to in one scope. Where one host's folder is a link to another's, they are one folder. */
export class HostPaths {
  readonly folders = new Set<HostPath>();
  readonly files = new Set<HostPath>();
  readonly #scope: SyncScope;
  readonly #byName = new Map<string, HostPath>();
  readonly #byPath = new Map<string, HostPath>();
  readonly #located = new Map<string, HostPath>();

  constructor(scope: SyncScope) {
    this.#scope = scope;
    for (const host of FOLDER_HOSTS) {
      const { folders, files } = writtenPaths(host, scope.name);
      for (const folder of folders) this.folders.add(this.#add(host, folder));
      for (const file of files) this.files.add(this.#add(host, file));
    }
  }

  /** The real path of what a host's record calls `written`. */
  locate(host: Host, written: string): string {
    return this.#add(host, written).path;
  }

  /** For a path that `locate` gave. */
  at(path: string): HostPath {
    return this.#byPath.get(path) as HostPath;
  }

  /** For a name in sync's record. A project's record comes with its repository, so it can name no place of its own. */
  named(name: string, kind: "folders" | "files"): HostPath | undefined {
    if (this.#scope.name === "user" && !this.#byName.has(name)) this[kind].add(this.#name(name));
    const found = this.#byName.get(name);
    return found && this[kind].has(found) ? found : undefined;
  }

  #add(host: Host, written: string): HostPath {
    return ensured(this.#located, `${host.id} ${written}`, () => {
      const found = this.#name(withSlashes(relative(this.#scope.root, locate(host, this.#scope, written))));
      if (!found.hosts.includes(host)) found.hosts.push(host);
      return found;
    });
  }

  #name(name: string): HostPath {
    return ensured(this.#byName, name, () => {
      const path = resolveLinks(resolve(this.#scope.root, name));
      return ensured(this.#byPath, path, () => ({ name, path, hosts: [] }));
    });
  }
}

/** A variable such as CLAUDE_CONFIG_DIR moves a host's own folder. */
function locate({ folders }: Host, { name, root }: SyncScope, path: string): string {
  const { variable = "", replaces = "" } = folders?.movedBy ?? {};
  const isInMovedFolder = !replaces || `${path}/`.startsWith(`${replaces}/`);
  const movedTo = name === "user" && isInMovedFolder ? process.env[variable] : undefined;
  return movedTo ? resolve(root, movedTo, `./${path.slice(replaces.length)}`) : join(root, path);
}
