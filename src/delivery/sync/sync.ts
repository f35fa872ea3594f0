// One run of sync. All is fetched and staged before any host's folder is touched, so a run that cannot finish
// changes nothing.

import { setImmediate } from "node:timers/promises";
import type { Host } from "../../framework/hosts/host.js";
import type { Share } from "../../framework/share/share.js";
import { isInside } from "../../library/trees/paths.js";
import { planDelivery } from "../hosts/deliver.js";
import type { FilePart, Omission, Parcel, Pending, Reporting } from "../hosts/delivery.js";
import { FOLDER_HOSTS } from "../hosts/folders.js";
import { examinePlaces, mayBeBroken } from "./examine.js";
import { refuseOutside, type SyncScope } from "./folders.js";
import { makeParcels } from "./make.js";
import { type Choice, chooseSources, optionalSources } from "./optional.js";
import type { ShareFault, ShareListing, ShareOrigin } from "./origins/origin.js";
import { isChange, type StepOutcome } from "./outcome.js";
import { PartSteps } from "./parts/part-steps.js";
import type { PlaceStep } from "./place-step.js";
import type { RecordedItem, TargetRecord } from "./record.js";
import { SyncRoot } from "./root.js";
import type { Staging } from "./staging.js";

const STEPS_BETWEEN_PAUSES = 200;

export interface SyncOptions extends Choice {
  /** What the record calls the target. */
  target: string;
  /** The real path of a target that is a folder. */
  libraryFolder?: string;
  scope: SyncScope;
  hosts: Host[];
  /** Cuecard's own. */
  version: string;
  /** Writes nothing. */
  check?: boolean;
  /** Where files in a home can report their use. It is asked once the target has answered. */
  reporting?(): Reporting | undefined;
  onWait?(): void;
  onProgress?(phase: "Fetching" | "Writing", done: number, total: number): void;
}

export interface SyncReport {
  hosts: Host[];
  outcomes: StepOutcome[];
  faults: ShareFault[];
  omissions: Omission[];
  /** Those of the omissions that stay on MCP, and did not before. */
  newlyOnMcp: Omission[];
  /** The optional sources that were not chosen. */
  offered: string[];
  /** Other targets that still have files here. After a sync, only those from which it has taken some over. */
  otherTargets: string[];
  /** The library's. */
  name?: string;
  isKeyRemoved?: boolean;
}

/** Brings the folders of `options.hosts` up to date, and of each host that the target has been synced to before. */
export function sync(origin: ShareOrigin, options: SyncOptions): Promise<SyncReport> {
  return SyncRoot.open(options, (root) => new Run(root, options).sync(origin));
}

/** Takes away what the target has written for `options.hosts`, unless another of its hosts uses it too. */
export function unsync(options: SyncOptions): Promise<SyncReport> {
  return SyncRoot.open(options, (root) => new Run(root, options).unsync());
}

class Run {
  readonly #root: SyncRoot;
  readonly #options: SyncOptions;
  readonly #own: TargetRecord;
  readonly #parts: PartSteps;

  constructor(root: SyncRoot, options: SyncOptions) {
    this.#root = root;
    this.#options = options;
    this.#own = root.record.targets.get(options.target) ?? { hosts: [], entries: [] };
    this.#parts = new PartSteps(root, this.#own);
    root.record.targets.set(options.target, this.#own);
  }

  async sync(origin: ShareOrigin): Promise<SyncReport> {
    const [root, own] = [this.#root, this.#own];
    const { scope, version, check } = this.#options;
    const ids = [...new Set(own.entries.map(({ id }) => id))];
    const receivers = check ? [] : this.#hosts().map(({ id }) => id);
    const isForHome = scope.name === "user";
    const listing = await origin.list({ protocol: own.protocol, ids, hosts: receivers, isForHome });
    const { share, protocol, isKeyRemoved } = listing;
    if (own.hosts.length === 0) this.#takeOverFormerName(share);
    await this.#parts.settlePending();
    const hosts = this.#hosts();
    if (hosts.length === 0) throw new Error("Found no host on this machine. Name them with --for.");

    const chosen = chooseSources(share, own.with ?? [], isKeyRemoved ? {} : this.#options);
    const locate = (host: Host, path: string): string => root.paths.locate(host, path);
    const reporting = isForHome ? this.#options.reporting?.() : undefined;
    const plan = planDelivery(share, { way: scope.name, hosts, with: chosen, locate, reporting });
    const steps = this.#examine(own.entries, plan.parcels);
    const faults = [...listing.faults, ...this.#explainWithheld(listing)];
    const onProgress = (done: number, total: number): Promise<void> => this.#progress("Fetching", done, total);
    faults.push(...(await makeParcels(steps, { origin, protocol, root, check, onProgress })));
    for (const step of faults.length > 0 ? steps : []) {
      if (step.before && step.takesFilesAway && mayBeBroken(step.before, faults)) step.stop("unchanged");
    }
    const partInputs = `${version} ${plan.parts.fingerprint}`;
    if (!(await this.#parts.areCurrent(partInputs))) {
      await this.#parts.prepare(own.parts ?? [], await makeParts(origin, plan.parts), faults);
    }

    const omissions = [...plan.omissions, ...steps.flatMap(recordedOmissions)];
    const staying = omissions.filter(({ staysOnMcp }) => staysOnMcp);
    const earlier = new Set(own.onMcp);
    const onMcp = [...new Set(staying.map(({ label }) => label.id))];
    this.#note({ protocol, hosts: hosts.map(({ id }) => id), with: unlessEmpty(chosen), onMcp: unlessEmpty(onMcp) });
    const losers = await this.#commit(steps, partInputs);
    return {
      ...this.#report(hosts, steps, faults),
      omissions,
      newlyOnMcp: staying.filter(({ label }) => !earlier.has(label.id)),
      offered: optionalSources(share).filter((name) => !chosen.includes(name)),
      otherTargets: this.#otherTargets().filter((name) => losers.includes(name)),
      name: listing.omitsRules ? undefined : share.name,
      isKeyRemoved,
    };
  }

  async unsync(): Promise<SyncReport> {
    const own = this.#own;
    await this.#parts.settlePending();
    const leaving = FOLDER_HOSTS.filter((host) => own.hosts.includes(host.id) && this.#options.hosts.includes(host));
    const staying = own.hosts.filter((id) => !leaving.some((host) => host.id === id));
    const isUnused = (hosts: string[] = []): boolean => !hosts.some((id) => staying.includes(id));
    const findReaders = ({ folder }: RecordedItem): string[] | undefined =>
      this.#root.paths.named(folder, "folders")?.hosts.map(({ id }) => id);
    const entries = own.entries.filter((entry) => isUnused(entry.hosts ?? findReaders(entry)));
    const steps = this.#examine(entries, []);
    await this.#parts.prepare(own.parts?.filter(({ hosts }) => isUnused(hosts)) ?? [], [], []);
    this.#note({ hosts: staying, with: staying.length > 0 ? own.with : undefined });
    await this.#commit(steps, undefined);
    return { ...this.#report(leaving, steps, []), otherTargets: this.#otherTargets() };
  }

  #hosts(): Host[] {
    return FOLDER_HOSTS.filter((host) => this.#options.hosts.includes(host) || this.#own.hosts.includes(host.id));
  }

  #takeOverFormerName(share: Share): void {
    const { targets } = this.#root.record;
    const name = this.#root.findFormerName(share);
    if (name === undefined || this.#own.entries.length > 0) return;
    Object.assign(this.#own, targets.get(name));
    targets.delete(name);
    this.#root.isRecordStale = true;
  }

  /** A server that stops giving out files has withdrawn none. */
  #explainWithheld({ withheld }: ShareListing): ShareFault[] {
    const { entries, parts } = this.#own;
    if (!withheld || !(parts || entries.some(({ files }) => files.length > 0))) return [];
    const remedy = "It needs middleware for cuecard/sync/read too.";
    return [{ id: "", reason: `No item is updated or removed, since ${withheld}. ${remedy}` }];
  }

  #examine(entries: RecordedItem[], parcels: Parcel[]): PlaceStep[] {
    const { target, version, scope, libraryFolder } = this.#options;
    const steps = examinePlaces(this.#root, { target, entries, parcels, version });
    for (const folder of new Set(steps.map((step) => step.folder))) {
      refuseOutside(scope, folder);
      if (libraryFolder && isInside(folder.path, libraryFolder)) {
        const remedy = "Choose other hosts with --for.";
        throw new Error(`'${folder.name}' is inside the library, so sync would read its own files. ${remedy}`);
      }
    }
    return steps;
  }

  #note(fields: Partial<TargetRecord>): void {
    const isSame = ([key, value]: [string, unknown]): boolean =>
      JSON.stringify(this.#own[key as keyof TargetRecord]) === JSON.stringify(value);
    if (!Object.entries(fields).every(isSame)) this.#root.isRecordStale = true;
    Object.assign(this.#own, fields);
  }

  /** Gives the targets from which something was taken over. */
  async #commit(steps: PlaceStep[], partInputs: string | undefined): Promise<string[]> {
    if (this.#options.check) return [];
    const [root, own] = [this.#root, this.#own];
    const changing = steps.filter(isChange);
    if (changing.length > 0 || this.#parts.steps.some(isChange)) {
      own.pending = changing.flatMap(({ after }) => (after?.files.length ? after : []));
      this.#parts.notePending();
      root.record.save();
      root.isRecordStale = true;
      changing.sort((a, b) => Number(b.result === "removed") - Number(a.result === "removed"));
      for (const [index, step] of changing.entries()) {
        step.apply(root.stagingFor(step.folder) as Staging);
        await this.#progress("Writing", index + 1, changing.length);
      }
      this.#parts.apply();
      root.recover();
    }
    this.#parts.record(partInputs);
    if (!root.isRecordStale && steps.every(({ after, before }) => after === before)) return [];
    const visited = new Set(steps.map(({ before }) => before));
    own.entries = [...own.entries.filter((entry) => !visited.has(entry)), ...steps.flatMap(({ after }) => after ?? [])];
    own.pending = undefined;
    const losers = root.settleOwners(own);
    root.record.save();
    return losers;
  }

  #otherTargets(): string[] {
    const hasFiles = ({ entries, parts }: TargetRecord): boolean =>
      Boolean(parts?.length) || entries.some(({ files }) => files.length > 0);
    return [...this.#root.record.targets].flatMap(([name, other]) =>
      other !== this.#own && hasFiles(other) ? name : [],
    );
  }

  #report(hosts: Host[], steps: PlaceStep[], faults: ShareFault[]): SyncReport {
    const stuck = this.#root.stuck.map((path) => ({
      id: path,
      reason: "it has files of yours that cannot be moved back. Move them, and delete it.",
    }));
    const outcomes = [...steps, ...this.#parts.steps];
    return {
      hosts,
      outcomes,
      faults: [...faults, ...stuck],
      omissions: [],
      newlyOnMcp: [],
      offered: [],
      otherTargets: [],
    };
  }

  /** The pauses let timers run, such as the one that keeps the lock. */
  async #progress(phase: "Fetching" | "Writing", done: number, total: number): Promise<void> {
    this.#options.onProgress?.(phase, done, total);
    if (done % STEPS_BETWEEN_PAUSES === 0) await setImmediate();
  }
}

async function makeParts(origin: ShareOrigin, { needs, make }: Pending<FilePart[]>): Promise<FilePart[]> {
  for await (const fetched of origin.read(needs.length > 0 ? [{ id: "", files: needs }] : [])) {
    if ("fault" in fetched) throw new Error(`An instruction could not be fetched: ${fetched.fault}.`);
    return make(fetched.contents);
  }
  return make(new Map());
}

function recordedOmissions({ after, wanted }: PlaceStep): Omission[] {
  const omissions = wanted ? (after?.omissions ?? []) : [];
  return omissions.map((each) => ({ ...each, hosts: FOLDER_HOSTS.filter(({ id }) => each.hosts.includes(id)) }));
}

function unlessEmpty(list: string[]): string[] | undefined {
  return list.length > 0 ? list : undefined;
}
