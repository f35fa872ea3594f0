// What the formats for people have in common.

import { addTo } from "../../../framework/support/maps.js";
import { revealed } from "../../../library/formats/invisible.js";
import { type Change, hasImpact, IMPACTS, type Impact } from "../../../library/review/diff/change.js";
import { count, oneLine } from "../terminal/text.js";

/** Changes that are alike but for their names. The first stands for all. */
export type Group = [Change, ...Change[]];

const STATUSES: Change["status"][] = ["added", "changed", "moved", "removed", "broken", "mended"];
const OUTCOMES: Record<Impact, string> = { access: "with wider access", breaking: "with a breaking change" };

/** One edit to a partial or to a source's rule may reach hundreds of prompts. It is shown once. */
export function groupsOf(changes: readonly Change[]): Group[] {
  const groups = new Map<string, Change[]>();
  for (const change of changes) {
    const edits = change.patches.map(({ of, lines }) => [of, lines.filter((line) => /^[-+\\]/.test(line))]);
    addTo(groups, JSON.stringify([change.status, change.findings, edits]), change);
  }
  return [...groups.values()] as Group[];
}

/** Such as "2 added, 1 changed". */
export function tallyOf(changes: readonly Change[]): string {
  const amountOf = (status: string): number => changes.filter((change) => change.status === status).length;
  return STATUSES.flatMap((status) => (amountOf(status) > 0 ? `${amountOf(status)} ${status}` : [])).join(", ");
}

export function impactsOf(changes: readonly Change[]): { impact: Impact; text: string }[] {
  return IMPACTS.flatMap((impact) => {
    const amount = changes.filter((change) => hasImpact(change, impact)).length;
    return amount > 0 ? { impact, text: `${amount} ${OUTCOMES[impact]}` } : [];
  });
}

/** At most `most` of the names, each as `quote` gives it. */
export function namesOf(changes: readonly Change[], most: number, quote: (name: string) => string): string {
  const named = changes.slice(0, most).map(({ name }) => quote(name));
  return named.join(", ") + (changes.length > most ? ` and ${count(changes.length - most, "other")}` : "");
}

/** A name or value from the library, with nothing in it that a reviewer would miss. */
export function inline(text: string): string {
  return oneLine(revealed(text));
}
