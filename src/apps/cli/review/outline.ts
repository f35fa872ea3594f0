// What the formats for people have in common.

import { addTo, groupBy } from "../../../framework/support/maps.js";
import { revealed } from "../../../library/formats/invisible.js";
import { type Change, hasImpact, IMPACTS, type Impact, Sentence, say, some } from "../../../library/review/diff/change.js";
import { count, oneLine } from "../terminal/text.js";

/** Changes that are alike but for their names. The first stands for all. */
export type Group = [Change, ...Change[]];

const STATUSES: Change["status"][] = ["added", "changed", "moved", "removed", "broken", "mended"];
const OUTCOMES: Record<Impact, string> = {
  runs: "with more that can run",
  access: "with wider access",
  breaking: "with a breaking change",
};
const TITLES: Record<Impact, string> = { runs: "Can newly run", access: "Newly seen", breaking: "Breaking" };
/** With their titles, all three lists fit a screen of 24 lines. */
const MOST_HEADLINES = 5;

/** The findings with one impact. */
export interface Section {
  impact: Impact;
  title: string;
  headlines: Sentence[];
}

/** What a reviewer must decide, before any detail. A finding that many items share is one line. */
export function sectionsOf(changes: readonly Change[], most = MOST_HEADLINES): Section[] {
  return IMPACTS.flatMap((impact) => {
    const found = changes.flatMap(({ name, findings }) =>
      findings.filter((each) => each.impact === impact).map(({ message }) => ({ name, message })),
    );
    const all = [...groupBy(found, ({ message }) => message.toJSON()).values()].map((alike) => {
      const names = some([...new Set(alike.map(({ name }) => name))], 2);
      return say`${names}: ${alike[0]?.message ?? ""}`;
    });
    const headlines = all.length > most ? [...all.slice(0, most - 1), new Sentence([`and ${all.length - most + 1} more`])] : all;
    return headlines.length > 0 ? { impact, title: TITLES[impact], headlines } : [];
  });
}

/** Such as `subagent scout`. A prompt is the usual case, and goes by its name alone. */
export function kindLabel({ kind }: Change): string {
  return kind === "prompt" || kind === "manifest" ? "" : `${kind} `;
}

/** One edit to a partial or to a source's rule may reach hundreds of items. It is shown once. */
export function groupsOf(changes: readonly Change[]): Group[] {
  const groups = new Map<string, Change[]>();
  for (const change of changes) {
    const edits = change.patches.map(({ of, lines }) => [of, lines.filter((line) => /^[-+\\]/.test(line))]);
    addTo(groups, JSON.stringify([change.kind, change.status, change.findings, edits]), change);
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
