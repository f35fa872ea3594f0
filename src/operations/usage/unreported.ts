// Which files have gone to hosts that do not report their use. Such an item may be in use though nothing is counted.

import { isObject, isStringList } from "../../framework/protocol/guards.js";
import type { View } from "../../framework/sources/view.js";
import type { UsageKind } from "./types.js";

const KINDS: readonly UsageKind[] = ["prompt", "skill", "subagent"];

/** What the hook can see in each host. Gemini CLI does not tell a hook which command was typed. */
const REPORTED = new Map<string, readonly UsageKind[]>([
  ["claude", KINDS],
  ["codex", KINDS],
  ["copilot", KINDS],
  ["gemini", ["skill", "subagent"]],
]);

/** Where files go. */
export interface Receiver {
  readonly host: string;
  /** A delivery replaces the files that came to the same host in the same way. */
  readonly way: "marketplace" | "home" | "project";
  /** It takes Cuecard's hook, if the library has that on. */
  readonly takesHook: boolean;
}

/** The items of these kinds in these sources. */
export interface UnreportedFiles extends Pick<Receiver, "way"> {
  readonly kinds: readonly UsageKind[];
  readonly sources: readonly string[];
}

/** A time during which a host had such files. */
export interface UnreportedSpell extends UnreportedFiles {
  /** When the host last asked for them or, once it is over, when it took others. In ISO 8601. */
  readonly to: string;
  readonly isOver: boolean;
}

export function findUnreportedFiles(view: View, { host, way, takesHook }: Receiver): UnreportedFiles {
  const hasHook = takesHook && view.releases.some(({ reportsUsage }) => reportsUsage);
  const reported = (hasHook && REPORTED.get(host)) || [];
  const kinds = KINDS.filter((kind) => !reported.includes(kind));
  return { way, kinds, sources: view.sources().map(({ source }) => source.name) };
}

/** A host that has not taken what it was offered still has what it had. */
export function spellsAfterOffer(
  before: readonly UnreportedSpell[],
  offered: UnreportedFiles,
  isTaken: boolean,
  now: string,
): UnreportedSpell[] {
  const others = before.filter((spell) => !areSameFiles(spell, offered));
  const spells = others.map((spell) => {
    const endsNow = isTaken && spell.way === offered.way && !spell.isOver;
    return endsNow ? { ...spell, to: now, isOver: true } : spell;
  });
  if (offered.kinds.length > 0 && offered.sources.length > 0) spells.push({ ...offered, to: now, isOver: false });
  return spells;
}

export function isUnreportedSpell(value: unknown): boolean {
  return isObject(value) && typeof value.to === "string" && isStringList(value.kinds) && isStringList(value.sources);
}

/** For each kind of item in each source, the latest time at which some host had it and did not report. */
export class LastUnreported {
  readonly #times = new Map<string, number>();

  add({ kinds, sources, to, isOver }: UnreportedSpell): void {
    const time = isOver ? Date.parse(to) : Date.now();
    for (const kind of kinds) {
      for (const source of sources) this.#times.set(`${kind} ${source}`, Math.max(time, this.get(kind, source)));
    }
  }

  /** In milliseconds since the epoch, or 0. */
  get(kind: UsageKind, source: string): number {
    return this.#times.get(`${kind} ${source}`) ?? 0;
  }
}

function areSameFiles(a: UnreportedFiles, b: UnreportedFiles): boolean {
  return JSON.stringify([a.way, a.kinds, a.sources]) === JSON.stringify([b.way, b.kinds, b.sources]);
}
