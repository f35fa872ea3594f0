// Which of the hosts' folders to write, so that each host finds each item, and finds it once.

import { existsSync, realpathSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join, relative, resolve } from "node:path";
import type { Host } from "../../framework/hosts/host.js";
import { HOSTS } from "../../framework/hosts/hosts.js";
import type { SyncItem } from "../../framework/protocol/sync.js";
import type { ConvertTarget } from "../../library/formats/convert.js";
import { withSlashes } from "../../library/trees/paths.js";

export interface Scope {
  name: "user" | "project";
  /** The real path of the home folder, or of the project's. */
  root: string;
}

/** A folder that hosts read. */
export interface HostFolder {
  /** From the scope's root, with forward slashes. */
  name: string;
  /** Absolute, with links resolved. */
  path: string;
  /** What its items are written as. */
  dialect: ConvertTarget;
  /** Of its files. A skill is a folder, and has none. */
  extension: string;
}

interface Destination {
  folder: HostFolder;
  /** The hosts for whose sake it is written. */
  hosts: Host[];
}

export const SYNC_HOSTS: readonly Host[] = HOSTS.filter(({ folders }) => folders);

export function hostsOnThisMachine(home: string): Host[] {
  const { PATH = "", PATHEXT = "" } = process.env;
  const isOnPath = (program: string): boolean =>
    PATH.split(delimiter).some((folder) =>
      PATHEXT.split(";").some((extension) => isAbsolute(folder) && existsSync(join(folder, program + extension))),
    );
  return SYNC_HOSTS.filter((host) => {
    const { program = "", paths = [] } = host.folders?.signs ?? {};
    return paths.some((path) => existsSync(locate(host, { name: "user", root: home }, path))) || isOnPath(program);
  });
}

/** `path` with forward slashes, and its links resolved as far as it exists. */
export function realPathOf(path: string): string {
  return existsSync(path) ? withSlashes(realpathSync(path)) : `${realPathOf(dirname(path))}/${basename(path)}`;
}

/** The folders of every host, in one scope. */
export class HostFolders {
  readonly #scope: Scope;
  readonly #byName = new Map<string, HostFolder>();
  readonly #commands = new Map<Host, HostFolder>();
  /** The host's own comes first. */
  readonly #skills = new Map<Host, HostFolder[]>();

  constructor(scope: Scope) {
    this.#scope = scope;
    for (const host of SYNC_HOSTS) {
      const { commands, skills = "", otherSkills = [] } = host.folders?.[scope.name] ?? {};
      if (commands) this.#commands.set(host, this.#add(host, commands.path, commands.dialect, commands.extension));
      this.#skills.set(host, [...new Set([skills, ...otherSkills].map((path) => this.#add(host, path, "skill", "")))]);
    }
  }

  all(): HostFolder[] {
    return [...new Set(this.#byName.values())];
  }

  named(name: string): HostFolder | undefined {
    return this.#byName.get(name);
  }

  readBy(host: Host): HostFolder[] {
    const commands = this.#commands.get(host);
    return [...(commands ? [commands] : []), ...(this.#skills.get(host) ?? [])];
  }

  /** Where items of one kind go. A host that has no commands gets prompts as skills. */
  destinations(kind: SyncItem["kind"], hosts: Host[]): Destination[] {
    const commandFolders = kind === "prompt" ? hosts.flatMap((host) => this.#commands.get(host) ?? []) : [];
    const readsCommandsIn = (host: Host, folder: HostFolder): boolean =>
      folder === (this.#commands.get(host) ?? this.named(host.folders?.[this.#scope.name].alsoReads?.[0] ?? ""));
    const native = hosts.filter((host) => commandFolders.some((folder) => readsCommandsIn(host, folder)));
    const others = hosts.filter((host) => !native.includes(host));
    return [
      ...commandFolders.map((folder) => ({ folder, hosts: native.filter((host) => readsCommandsIn(host, folder)) })),
      ...this.#skillFolders(others, native).map((folder) => ({
        folder,
        hosts: others.filter((host) => this.#skills.get(host)?.includes(folder)),
      })),
    ];
  }

  /** Tries every set of the few folders that reaches all of `needy`. The hosts in `served` have the item already. */
  #skillFolders(needy: Host[], served: Host[]): HostFolder[] {
    const readBy = (host: Host): HostFolder[] => this.#skills.get(host) ?? [];
    const costOf = (set: HostFolder[]): number => {
      const copies = (host: Host): number => readBy(host).filter((folder) => set.includes(folder)).length;
      if (needy.some((host) => copies(host) === 0)) return Number.POSITIVE_INFINITY;
      const doubled = needy.filter((host) => copies(host) > 1);
      const showTwice = [...served.filter(copies), ...doubled.filter((host) => !host.folders?.mergesSkills)];
      const unusual = set.filter((folder) => !needy.some((host) => readBy(host)[0] === folder));
      return showTwice.length * 1000 + unusual.length * 100 + doubled.length * 10 + set.length;
    };
    const sets: HostFolder[][] = [[]];
    for (const folder of new Set(needy.flatMap(readBy))) sets.push(...sets.map((set) => [...set, folder]));
    const costs = sets.map(costOf);
    return sets[costs.indexOf(Math.min(...costs))] ?? [];
  }

  /** Where one host's folder is a link to another's, they are one folder. */
  #add(host: Host, written: string, dialect: ConvertTarget, extension: string): HostFolder {
    const located = locate(host, this.#scope, written);
    const name = withSlashes(relative(this.#scope.root, located));
    const path = realPathOf(located);
    const same = [...this.#byName.values()].find((folder) => folder.path === path && folder.extension === extension);
    const folder = same ?? { name, path, dialect, extension };
    this.#byName.set(name, folder);
    return folder;
  }
}

/** A variable such as CLAUDE_CONFIG_DIR moves a host's own folder. */
function locate({ folders }: Host, { name, root }: Scope, path: string): string {
  const { variable = "", replaces = "" } = folders?.movedBy ?? {};
  const moved = name === "user" && (!replaces || `${path}/`.startsWith(`${replaces}/`)) && process.env[variable];
  return moved ? resolve(root, moved, `./${path.slice(replaces.length)}`) : join(root, path);
}
