// Sync's parts in the user's own files, such as a section of AGENTS.md or a server in a host's settings.

import { ensured, groupBy } from "../../../framework/support/maps.js";
import type { FilePart } from "../../hosts/delivery.js";
import { ELSEWHERE, mayBeBroken } from "../examine.js";
import { type HostPath, refuseOutside } from "../folders.js";
import type { ShareFault } from "../origins/origin.js";
import { isChange } from "../outcome.js";
import type { RecordedPart, TargetRecord } from "../record.js";
import type { SyncRoot } from "../root.js";
import { Unfit } from "./editor.js";
import { sectionText } from "./markdown.js";
import { PartStep } from "./part-step.js";
import { digestValue, UserFile } from "./user-file.js";

type Wanted = NonNullable<PartStep["wanted"]>;

/** One target's parts, in one run. */
export class PartSteps {
  steps: PartStep[] = [];
  readonly #root: SyncRoot;
  readonly #own: TargetRecord;
  readonly #edited = new Map<HostPath, UserFile>();

  constructor(root: SyncRoot, own: TargetRecord) {
    this.#root = root;
    this.#own = own;
  }

  /** After a crash, what was about to be written is sync's own if it is there. */
  async settlePending(): Promise<void> {
    const own = this.#own;
    if (!own.pendingParts) return;
    const parts = new Map(own.parts?.map((part) => [identify(part), part]));
    for (const part of own.pendingParts) if (await this.#areThere([part])) parts.set(identify(part), part);
    Object.assign(own, { parts: [...parts.values()], pendingParts: undefined, partInputs: undefined });
    this.#root.isRecordStale = true;
  }

  /** Whether nothing need be fetched or written. If so, the parts are left as they are. */
  async areCurrent(inputs: string): Promise<boolean> {
    const { parts = [], partInputs } = this.#own;
    if (inputs !== partInputs || !(await this.#areThere(parts))) return false;
    this.steps = this.#pairUp(
      parts,
      parts.map((part) => ({ part, value: undefined })),
    );
    return true;
  }

  /** Edits the files in memory, so that `wanted` takes the place of `recorded`. */
  async prepare(recorded: RecordedPart[], wanted: FilePart[], faults: ShareFault[]): Promise<void> {
    this.steps = this.#pairUp(recorded, this.#describe(wanted));
    const offered = new Set(wanted.map(({ label }) => label.id));
    const free = this.steps.filter(({ lostItems }) => !lostItems.some((item) => mayBeBroken(item, faults)));
    for (const [path, steps] of groupBy(free, ({ file }) => file)) {
      try {
        const isElsewhere =
          path.hosts.length === 0 && steps.some(({ items }) => items.every(({ id }) => offered.has(id)));
        if (isElsewhere) throw new Unfit(ELSEWHERE);
        const file = await this.#open(path, (steps[0] as PartStep).label);
        for (const step of steps) step.examine(file);
        const changing = steps.filter(isChange);
        const removed = changing.filter(({ isWanted }) => !isWanted).map(({ label }) => label);
        const added = changing.flatMap((step) => step.wanted ?? []);
        file.edit(removed, added);
        if (changing.length > 0) this.#edited.set(path, file);
      } catch (error) {
        for (const step of steps) step.stopFor(error);
      }
    }
  }

  /** Tells the record what is about to be written. */
  notePending(): void {
    const coming = this.steps.filter(isChange).flatMap(({ after }) => after ?? []);
    if (this.#edited.size > 0) this.#own.pendingParts = coming;
    const { originals } = this.#root.record;
    for (const [{ name }, file] of this.#edited) originals.set(name, { ...originals.get(name), ...file.originals });
  }

  apply(): void {
    for (const [path, file] of this.#edited) {
      try {
        file.save();
        this.#root.record.originals.set(path.name, file.originals);
      } catch (error) {
        for (const step of this.steps) if (step.file === path && isChange(step)) step.stopFor(error);
      }
    }
  }

  /** Gives the record this run's results. `inputs` are those of the wanted parts. */
  record(inputs: string | undefined): void {
    const own = this.#own;
    const { targets, originals } = this.#root.record;
    const visited = new Set(this.steps.map(({ before }) => before));
    const unvisited = own.parts?.filter((part) => !visited.has(part)) ?? [];
    const parts = [...unvisited, ...this.steps.flatMap(({ after }) => after ?? [])];
    const isDone = this.steps.every(({ reason, after, wanted }) => !reason && after?.digest === wanted?.part.digest);
    const partInputs = isDone ? inputs : undefined;
    if (partInputs !== own.partInputs || JSON.stringify(parts) !== JSON.stringify(own.parts ?? [])) {
      this.#root.isRecordStale = true;
    }
    Object.assign(own, { parts: parts.length > 0 ? parts : undefined, partInputs, pendingParts: undefined });

    const taken = new Set(parts.filter(({ isUsers }) => !isUsers).map(identify));
    for (const other of targets.values()) {
      if (other === own || !other.parts?.some((part) => taken.has(identify(part)))) continue;
      Object.assign(other, { parts: other.parts.filter((part) => !taken.has(identify(part))), partInputs: undefined });
    }
    const all = [...targets.values()].flatMap((target) => [...(target.parts ?? []), ...(target.pendingParts ?? [])]);
    for (const name of originals.keys()) if (!all.some(({ file }) => file === name)) originals.delete(name);
  }

  #pairUp(recorded: RecordedPart[], wanted: Wanted[]): PartStep[] {
    const steps = new Map<string, PartStep>();
    const stepFor = (part: RecordedPart): PartStep | undefined => {
      const file = this.#root.paths.named(part.file, "files");
      return file && ensured(steps, identify({ ...part, file: file.name }), () => new PartStep(file));
    };
    const others = [...this.#root.record.targets.values()].filter((target) => target !== this.#own);
    const ofOthers = new Set(others.flatMap(({ parts = [] }) => parts.filter(({ isUsers }) => !isUsers).map(identify)));
    for (const part of recorded) {
      const step = stepFor(part);
      if (step) Object.assign(step, { before: part, after: part });
    }
    for (const each of wanted) {
      const step = stepFor(each.part);
      if (step && !step.wanted) Object.assign(step, { wanted: each, isOthers: ofOthers.has(identify(each.part)) });
    }
    return [...steps.values()];
  }

  /** A source's instructions for one file make one section, since each marker costs the model some of its context. */
  #describe(parts: FilePart[]): Wanted[] {
    const groups = groupBy(parts, (part) => (part.format === "markdown" ? `${part.file}\0${part.label.source}` : part));
    return [...groups.values()].map((group) => {
      const first = group[0] as FilePart;
      const { id, kind, source } = first.label;
      const texts = new Set(group.map((part) => ("text" in part ? sectionText(part.text) : "")));
      const value = "text" in first ? [...texts].join("\n\n") : "append" in first ? first.append : first.value;
      const part: RecordedPart = {
        file: this.#root.paths.at(first.file).name,
        format: first.format,
        key: "path" in first ? first.path : [source],
        isElement: "append" in first || undefined,
        digest: digestValue(value),
        id,
        kind,
        name: group.length > 1 ? `${source}'s instructions` : first.label.name,
        items: group.map(({ label }) => ({ id: label.id, kind: label.kind })),
        hosts: [...new Set(group.flatMap(({ hosts }) => hosts.map((host) => host.id)))],
      };
      return { part, value };
    });
  }

  async #areThere(parts: RecordedPart[]): Promise<boolean> {
    for (const [name, group] of groupBy(parts, ({ file }) => file)) {
      const path = this.#root.paths.named(name, "files");
      if (!path) return false;
      try {
        const file = await this.#open(path, group[0] as RecordedPart);
        if (group.some((part) => file.find(part) !== "same")) return false;
      } catch {
        // `prepare` meets the same error, and tells of it.
        return false;
      }
    }
    return true;
  }

  #open(path: HostPath, { format }: RecordedPart): Promise<UserFile> {
    refuseOutside(this.#root.scope, path);
    return UserFile.open(path.path, format, this.#root.record.originals.get(path.name));
  }
}

/** Equal for parts that cannot both be in a file. */
function identify({ file, key, isElement, digest }: RecordedPart): string {
  return JSON.stringify([file, key, isElement && digest]);
}
