// Sets the plan against what sync has written, place by place. It writes nothing.

import { existsSync } from "node:fs";
import { ensured } from "../../framework/support/maps.js";
import { isInside } from "../../library/trees/paths.js";
import type { Label, Parcel } from "../hosts/delivery.js";
import { folded } from "../hosts/names.js";
import type { HostPath } from "./folders.js";
import type { ShareFault } from "./origins/origin.js";
import { PlaceStep } from "./place-step.js";
import type { RecordedItem } from "./record.js";
import type { SyncRoot } from "./root.js";
import { vacancyTest } from "./survey.js";

export const ELSEWHERE = "this run lacks the variable that led there, such as CLAUDE_CONFIG_DIR";

interface RecordAndPlan {
  target: string;
  entries: RecordedItem[];
  parcels: Parcel[];
  /** Cuecard's own, since another may convert in another way. */
  version: string;
}

/** A step for each place that has an entry or a parcel, examined. */
export function examinePlaces(root: SyncRoot, comparison: RecordAndPlan): PlaceStep[] {
  const steps = pairUp(root, comparison);
  const owners = root.ownersBesides(comparison.target);
  const offered = new Set(comparison.parcels.map(({ label }) => label.id));
  // On a disk that ignores case, `fix.md` is taken until `Fix.md` has gone.
  const vacated = new Set([...steps].filter(([, { wanted }]) => !wanted).map(([path]) => folded(path)));
  const isVacant = vacancyTest();
  // A host has one set of names for several folders, so a new item could hide the user's own and overwrite nothing.
  const isUsers = ({ folder, place }: Parcel["namesakes"][number]): boolean => {
    if (isVacant(folder, place)) return false;
    const path = `${folder}/${place}`;
    return !owners.has(path) && !steps.get(path)?.written.length && existsSync(path);
  };

  for (const [path, step] of steps) {
    const isNew = step.written.length === 0;
    const namesake = isNew ? step.wanted?.parcel.namesakes.find(isUsers) : undefined;
    step.owner = isNew ? owners.get(path) : undefined;
    step.isFree = isNew && step.isWanted && (isVacant(step.folder.path, step.place) || vacated.has(folded(path)));
    if (namesake) step.stop("kept", `you have one of that name in ${root.paths.at(namesake.folder).name}`);
    else if (step.folder.hosts.length === 0 && !isNew && offered.has(step.label.id)) step.stop("kept", ELSEWHERE);
    else step.examine(root.record.savedAt);
  }
  return [...steps.values()];
}

function pairUp({ paths }: SyncRoot, { entries, parcels, version }: RecordAndPlan): Map<string, PlaceStep> {
  const steps = new Map<string, PlaceStep>();
  const stepAt = (folder: HostPath, place: string): PlaceStep =>
    ensured(steps, `${folder.path}/${place}`, () => new PlaceStep(folder, place));
  for (const entry of entries) {
    const folder = paths.named(entry.folder, "folders");
    if (folder) stepAt(folder, entry.place).before = entry;
  }
  for (const parcel of parcels) {
    const inputs = [version, parcel.fingerprint, ...parcel.hosts.map(({ id }) => id)].join(" ");
    stepAt(paths.at(parcel.folder), parcel.place).wanted = { parcel, inputs };
  }
  return steps;
}

/** Whether one of the faults may be why an item is missing, or a file of a plugin. Then it has not been withdrawn. */
export function mayBeBroken({ id, kind }: Pick<Label, "id" | "kind">, faults: ShareFault[]): boolean {
  return faults.some((fault) => isInside(id, fault.id) || (kind === "plugin" && isInside(fault.id, id)));
}
