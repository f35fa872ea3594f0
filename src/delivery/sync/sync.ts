// One run of sync. All is fetched and staged before any host's folder is touched, so a run that cannot finish
// changes nothing.

import { setImmediate } from "node:timers/promises";
import type { Host } from "../../framework/hosts/host.js";
import type { SyncItem } from "../../framework/protocol/sync.js";
import { SKILLS_EXTENSION } from "../../framework/protocol/versions.js";
import { addTo } from "../../framework/support/maps.js";
import { ancestorsOf, isInside } from "../../library/trees/paths.js";
import { type HostFolder, type Scope, SYNC_HOSTS } from "./folders.js";
import { folded } from "./names.js";
import { Namesakes } from "./namesakes.js";
import type { Content, Fault, Origin } from "./origins/origin.js";
import { type Place, pathOf, placesOf, type Wanted } from "./plan.js";
import type { TargetRecord } from "./record.js";
import { type Rendered, render } from "./render.js";
import { Root } from "./root.js";
import type { Staging } from "./staging.js";
import { Step } from "./step.js";

const STEPS_BETWEEN_PAUSES = 200;

export interface SyncOptions {
  /** What the record calls the target. */
  target: string;
  /** The real path of a target that is a folder. */
  libraryFolder?: string;
  scope: Scope;
  hosts: Host[];
  /** Cuecard's own. */
  version: string;
  /** Writes nothing. */
  check?: boolean;
  onWait?(): void;
  onProgress?(phase: "Fetching" | "Writing", done: number, total: number): void;
}

export interface SyncReport {
  hosts: Host[];
  steps: Step[];
  faults: Fault[];
  /** Set by a removal: the other targets that have written here. */
  otherTargets?: string[];
}

/** Brings the folders of `options.hosts` up to date, and of each host that the target has been synced to before. */
export function sync(origin: Origin, options: SyncOptions): Promise<SyncReport> {
  return Root.open(options, (root) => new Run(root, options).sync(origin));
}

/** Takes away what the target has written for `options.hosts`, unless another of its hosts uses it too. */
export function unsync(options: SyncOptions): Promise<SyncReport> {
  return Root.open(options, (root) => new Run(root, options).unsync());
}

class Run {
  readonly #root: Root;
  readonly #options: SyncOptions;
  readonly #own: TargetRecord;

  constructor(root: Root, options: SyncOptions) {
    this.#root = root;
    this.#options = options;
    this.#own = root.record.targets.get(options.target) ?? { hosts: [], entries: [] };
    root.record.targets.set(options.target, this.#own);
  }

  async sync(origin: Origin): Promise<SyncReport> {
    const { protocol, entries } = this.#own;
    const hosts = SYNC_HOSTS.filter((host) => this.#options.hosts.includes(host) || this.#own.hosts.includes(host.id));
    if (hosts.length === 0) throw new Error("Found no host on this machine. Name them with --for.");
    const listing = await origin.list({ protocol, ids: [...new Set(entries.map(({ id }) => id))] });
    const steps = this.#examine(placesOf(listing.items, entries, hosts, this.#root.folders, this.#options.version));
    if (this.#options.check && listing.protocol === SKILLS_EXTENSION) {
      // That extension forbids reading a skill's files ahead of need.
      for (const step of steps) if (step.needsFiles && !step.place.before) step.foresee();
    }
    const faults = [...listing.faults, ...(await this.#fetch(origin, steps))];
    holdBack(steps, faults);
    await this.#commit(steps, hosts, listing.protocol);
    return { hosts, steps, faults };
  }

  async unsync(): Promise<SyncReport> {
    const synced = SYNC_HOSTS.filter(({ id }) => this.#own.hosts.includes(id));
    const staying = synced.filter((host) => !this.#options.hosts.includes(host));
    const used = (["prompt", "skill"] as const).flatMap((kind) =>
      this.#root.folders
        .destinations(kind, synced)
        .filter(({ hosts }) => hosts.some((host) => staying.includes(host)))
        .map(({ folder }) => ({ kind, folder })),
    );
    const places = placesOf([], this.#own.entries, [], this.#root.folders, "").filter(
      ({ folder, before }) => !used.some((each) => each.folder === folder && each.kind === before?.kind),
    );
    const steps = this.#examine(places);
    await this.#commit(steps, staying, this.#own.protocol);
    const otherTargets = [...new Set(this.#root.ownersBesides(this.#options.target).values())];
    return { hosts: synced.filter((host) => !staying.includes(host)), steps, faults: [], otherTargets };
  }

  #examine(places: Place[]): Step[] {
    for (const folder of new Set(places.map(({ folder }) => folder))) this.#checkFolder(folder);
    const owners = this.#root.ownersBesides(this.#options.target);
    // On a disk that ignores case, `fix.md` is taken until `Fix.md` has gone.
    const vacated = new Set(places.filter(({ wanted }) => !wanted).map((place) => folded(pathOf(place))));
    const written = places.filter(({ before }) => before?.files.length).map(pathOf);
    const namesakes = new Namesakes(this.#root.folders, new Set([...owners.keys(), ...written]));
    return places.map((place) => {
      const step = new Step(place);
      const hasFiles = Boolean(place.wanted?.item.files.length);
      const owner = hasFiles && owners.get(pathOf(place));
      const rival = hasFiles && !place.before && namesakes.folderWithNameOf(place);
      if (owner) step.stop("kept", `sync wrote it for ${owner}`);
      else if (rival) step.stop("kept", `you have one of that name in ${rival.name}`);
      else step.examine(this.#root.record.savedAt, !place.before && vacated.has(folded(pathOf(place))));
      return step;
    });
  }

  #checkFolder(folder: HostFolder): void {
    const [{ name, path }, { libraryFolder }] = [folder, this.#options];
    this.#root.refuseOutside(folder);
    if (libraryFolder && isInside(path, libraryFolder)) {
      throw new Error(
        `'${name}' is inside the library, so sync would read its own files. Choose other hosts with --for.`,
      );
    }
  }

  async #fetch(origin: Origin, steps: Step[]): Promise<Fault[]> {
    const waiting = new Map<SyncItem, Step[]>();
    for (const step of steps) {
      const item = step.needsFiles && step.place.wanted?.item;
      if (item) addTo(waiting, item, step);
    }
    const faults: Fault[] = [];
    let done = 0;
    for await (const fetched of origin.read([...waiting.keys()])) {
      if ("fault" in fetched) faults.push({ id: fetched.item.id, reason: fetched.fault });
      else await this.#prepare(fetched.contents, waiting.get(fetched.item) ?? []);
      await this.#progress("Fetching", ++done, waiting.size);
    }
    return faults;
  }

  async #prepare(contents: Content[], steps: Step[]): Promise<void> {
    const renderings = new Map<string, Rendered>();
    for (const step of steps) {
      const { folder, wanted } = step.place;
      const { item, name } = wanted as Wanted;
      const key = `${folder.dialect}/${name}`;
      const rendered = renderings.get(key) ?? (await render(item, contents, folder, name));
      renderings.set(key, rendered);
      step.prepare(rendered, this.#root.stagingOf(folder));
    }
  }

  async #commit(steps: Step[], hosts: Host[], protocol: string | undefined): Promise<void> {
    if (this.#options.check) return;
    const own = this.#own;
    const changing = steps.filter((step) => step.changesFolder);
    const ids = hosts.map(({ id }) => id);
    const isNews = own.protocol !== protocol || own.hosts.join() !== ids.join() || this.#root.wasInterrupted;
    Object.assign(own, { protocol, hosts: ids });
    if (changing.length > 0) {
      own.pending = changing.flatMap(({ after }) => (after?.files.length ? after : []));
      this.#root.record.save();
      changing.sort((a, b) => Number(b.result === "removed") - Number(a.result === "removed"));
      for (const [index, step] of changing.entries()) {
        step.apply(this.#root.stagingOf(step.place.folder) as Staging);
        await this.#progress("Writing", index + 1, changing.length);
      }
      this.#root.recover();
    }
    if (!isNews && changing.length === 0 && steps.every(({ after, place }) => after === place.before)) return;
    const visited = new Set(steps.map(({ place }) => place.before));
    own.entries = [...own.entries.filter((entry) => !visited.has(entry)), ...steps.flatMap(({ after }) => after ?? [])];
    own.pending = undefined;
    this.#root.record.save();
  }

  /** The pauses let timers run, such as the one that keeps the lock. */
  async #progress(phase: "Fetching" | "Writing", done: number, total: number): Promise<void> {
    this.#options.onProgress?.(phase, done, total);
    if (done % STEPS_BETWEEN_PAUSES === 0) await setImmediate();
  }
}

/** Nothing is removed for an item that is only broken. */
function holdBack(steps: Step[], faults: Fault[]): void {
  const broken = new Set(faults.map(({ id }) => id));
  for (const step of steps) {
    const { before, wanted } = step.place;
    const ids = before && !wanted ? [before.id, ...ancestorsOf(before.id)] : [];
    if (ids.some((id) => broken.has(id))) step.stop("unchanged");
  }
}
