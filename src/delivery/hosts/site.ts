// A place that items are written to: the hosts' folders in a home or a project, or the inside of one plugin.

import type { Host, HostFolders, PluginFolders } from "../../framework/hosts/host.js";
import type { Contents, SharedFile } from "../../framework/share/share.js";
import { messageOf } from "../../framework/support/errors.js";
import { ensured, groupBy } from "../../framework/support/maps.js";
import type {
  Callable,
  DeliveredFile,
  FilePart,
  FoldersTarget,
  Label,
  Made,
  Omission,
  Parcel,
  Pending,
} from "./delivery.js";
import { hashInputs, withBytes } from "./files.js";
import { chooseSkillFolders, filesFor } from "./folders.js";
import { ItemNames, type NamingRules } from "./item-names.js";
import type { ItemOffer } from "./offers.js";

interface PluginTarget {
  way: "plugin";
  hosts: readonly [Host];
  name: string;
  marketplace: string;
}

/** What a parcel is written without, and why. `lacks` names a part of an item. Without it, all of `label` is missing. */
export type Lack = { lacks?: string; reason: string; label?: Label };

/** The files that may be delivered of some that were given, and what that leaves out. */
export interface Filtered {
  files: DeliveredFile[];
  lacks: Lack[];
}

export interface Written {
  /** By their paths from the parcel's folder. */
  files: DeliveredFile[];
  lacks?: Lack[];
  runsCommands?: boolean;
}

export interface Draft {
  hosts: readonly Host[];
  /** As `locate` gives it. */
  folder: string;
  place: string;
  label: Label;
  /** Default: the label's. */
  items?: Label[];
  callables?: Callable[];
  namesakes?: Parcel["namesakes"];
  needs: SharedFile[];
  /** All else that the result depends on. */
  inputs: unknown;
  /** If it throws, the item is left out, and the error's message is the reason. */
  write(contents: Contents): Promise<Written>;
}

export class Site {
  readonly names: ItemNames;
  readonly omissions: Omission[] = [];
  readonly parts: Pending<FilePart>[] = [];
  readonly #parcels = new Map<string, Parcel>();
  readonly #claimed = new Set<string>();
  readonly #choices = new Map<string, string[]>();
  readonly #bySource: Map<object, ItemOffer[]>;

  constructor(
    readonly target: FoldersTarget | PluginTarget,
    offers: readonly ItemOffer[],
    naming: NamingRules,
  ) {
    this.names = new ItemNames(offers, naming);
    const items = offers.filter(({ isAlias }) => !isAlias);
    this.#bySource = groupBy(items, ({ source, owner }) => owner ?? source);
  }

  get parcels(): Parcel[] {
    return [...this.#parcels.values()];
  }

  /** The items of the same plugin, or else those of the same source that are in none. */
  siblingsOf({ source, owner }: ItemOffer): readonly ItemOffer[] {
    return this.#bySource.get(owner ?? source) ?? [];
  }

  folders(host: Host): HostFolders {
    return filesFor(host)[this.target.way] as HostFolders;
  }

  locate(host: Host, path: string): string {
    const { target } = this;
    return target.way !== "plugin" && target.locate ? target.locate(host, path) : path;
  }

  /** Its own comes first. */
  skillFolders(host: Host): string[] {
    const { skills, otherSkills } = this.folders(host);
    return [...new Set([skills, ...otherSkills].map((path) => this.locate(host, path)))];
  }

  chooseSkillFolders(needy: readonly Host[], others: readonly Host[]): string[] {
    const key = [needy, others].map((hosts) => hosts.map(({ id }) => id).join()).join(" ");
    return ensured(this.#choices, key, () => {
      const read = new Map([...needy, ...others].map((host) => [host, this.skillFolders(host)]));
      return chooseSkillFolders(needy, others, read);
    });
  }

  /**
   * The hosts by the place that `placeFor` gives each, in their records' spelling. One that reads another's place too
   * goes with that one, so that it finds nothing twice.
   */
  byPlace(
    hosts: readonly Host[],
    placeFor: (folders: HostFolders) => string | undefined,
  ): Map<string | undefined, Host[]> {
    const places = hosts.map((host) => placeFor(this.folders(host)));
    const borrowed = (host: Host): string | undefined =>
      this.folders(host).alsoReads?.find((path) => places.includes(path));
    const ownersFirst = hosts.toSorted((a, b) => Number(borrowed(a) !== undefined) - Number(borrowed(b) !== undefined));
    return groupBy(ownersFirst, (host) => borrowed(host) ?? placeFor(this.folders(host)));
  }

  /** How a file of `host`'s is to name `path`, which is spelt as in its record. */
  spell(host: Host, path: string, within: keyof PluginFolders["root"]): string {
    const { target } = this;
    if (target.way !== "plugin") return target.way === "user" ? this.locate(host, path) : path;
    const root = (this.folders(host) as PluginFolders).root[within];
    return `${root.replace("{marketplace}", target.marketplace).replace("{plugin}", target.name)}/${path}`;
  }

  /** A second draft for one place only adds its hosts. */
  add(draft: Draft): void {
    const parcel = ensured(this.#parcels, `${draft.folder}/${draft.place}`, () => toParcel(draft));
    parcel.hosts.push(...draft.hosts.filter((host) => !parcel.hosts.includes(host)));
  }

  /** Whether nothing has claimed `key` before. */
  claim(key: string): boolean {
    const isFirst = !this.#claimed.has(key);
    this.#claimed.add(key);
    return isFirst;
  }

  addPart(part: FilePart): void {
    const fingerprint = hashInputs({ ...part, file: undefined, hosts: part.hosts.map(({ id }) => id) });
    this.parts.push({ fingerprint, needs: [], make: async () => part });
  }

  leaveOut(label: Label, hosts: readonly Host[], reason: string, lacks?: string): void {
    if (hosts.length > 0) this.omissions.push(omission(label, [...hosts], reason, lacks));
  }
}

export function toParcel(draft: Draft): Parcel {
  const { folder, place, label, items = [label], callables = [], namesakes = [], needs, inputs } = draft;
  const hosts = [...draft.hosts];
  const fingerprint = hashInputs([inputs, needs, place, hosts.map(({ id }) => id)]);
  const make = (contents: Contents): Promise<Made> => carryOut(draft, hosts, contents);
  return { folder, place, label, items, callables, hosts, namesakes, needs, fingerprint, make };
}

function omission(label: Label, hosts: Host[], reason: string, lacks?: string): Omission {
  if (lacks) return { label, hosts, reason, lacks };
  const isServed = label.kind === "prompt" || label.kind === "skill";
  return { label, hosts, reason, ...(isServed && { staysOnMcp: true }) };
}

async function carryOut({ label, needs, write }: Draft, hosts: Host[], contents: Contents): Promise<Made> {
  // A caller's mistake must not pass for an item that cannot be written.
  for (const file of needs) withBytes(file, contents);
  try {
    const { files, lacks = [], runsCommands = false } = await write(contents);
    const omissions = lacks.map((each) => omission(each.label ?? label, hosts, each.reason, each.lacks));
    return { files, omissions, runsCommands };
  } catch (error) {
    return { files: [], omissions: [omission(label, hosts, messageOf(error))], runsCommands: false };
  }
}
