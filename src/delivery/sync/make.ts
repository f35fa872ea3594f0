// Fetches what the steps need, and gives each its parcel's files.

import { SKILLS_EXTENSION } from "../../framework/protocol/versions.js";
import type { Contents } from "../../framework/share/share.js";
import { groupBy } from "../../framework/support/maps.js";
import { looksLikeScript } from "../../library/formats/runnable.js";
import type { DeliveredFile, Made, Parcel } from "../hosts/delivery.js";
import type { ShareFault, ShareOrigin } from "./origins/origin.js";
import { describeFailure } from "./outcome.js";
import type { PlaceStep } from "./place-step.js";
import type { SyncRoot } from "./root.js";

interface MakeOptions {
  origin: ShareOrigin;
  protocol: string | undefined;
  root: SyncRoot;
  check: boolean | undefined;
  onProgress(done: number, total: number): Promise<void>;
}

/** Gives the faults of what could not be fetched. Those steps stay as they were. */
export async function makeParcels(steps: PlaceStep[], options: MakeOptions): Promise<ShareFault[]> {
  const { origin, root, check, onProgress } = options;
  const hasOnlySkills = options.protocol === SKILLS_EXTENSION;
  const parcelAt = (step: PlaceStep): Parcel => step.wanted?.parcel as Parcel;
  // That extension forbids reading a skill's files ahead of need.
  for (const step of check && hasOnlySkills ? steps : []) {
    if (step.needsFiles && !step.before) step.foresee(parcelAt(step).needs.some(looksLikeScript));
  }

  const waiting = steps.filter(({ needsFiles }) => needsFiles);
  const orders = [...groupBy(waiting, ({ label }) => label.id)].map(([id, group]) => ({
    id,
    files: [...new Set(group.flatMap((step) => parcelAt(step).needs))],
    steps: group,
  }));
  const make = async (parcel: Parcel, contents: Contents): Promise<Made> => {
    const made = await parcel.make(contents);
    return hasOnlySkills ? withRunBits(made) : made;
  };
  const faults: ShareFault[] = [];
  let done = 0;
  for await (const fetched of origin.read(orders)) {
    if ("fault" in fetched) faults.push({ id: fetched.order.id, reason: fetched.fault });
    else {
      for (const step of fetched.order.steps) {
        await make(parcelAt(step), fetched.contents).then(
          (made) => step.prepare(made, root.stagingFor(step.folder)),
          (error) => step.stop("failed", describeFailure(error)),
        );
      }
    }
    await onProgress(++done, orders.length);
  }
  return faults;
}

/** The skills extension has no run bits, so a file that starts with `#!` gets one. */
function withRunBits(made: Made): Made {
  const hasShebang = ({ bytes }: DeliveredFile): boolean => bytes[0] === 0x23 && bytes[1] === 0x21;
  const files = made.files.map((file): DeliveredFile => (hasShebang(file) ? { ...file, executable: true } : file));
  return { ...made, files, runsCommands: made.runsCommands || files.some(hasShebang) };
}
