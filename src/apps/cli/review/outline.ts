// What the formats for people have in common.

import { addTo, groupBy } from "../../../framework/support/maps.js";
import { revealed } from "../../../library/formats/invisible.js";
import {
  type Change,
  hasImpact,
  IMPACTS,
  type Impact,
  Sentence,
  say,
  some,
} from "../../../library/review/diff/change.js";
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
/** With the tally and the titles, they fit a screen of 24 lines. */
const MOST_HEADLINES = 15;
/** These run by themselves, so they are never the ones left out. */
const FIRST_IDS = ["hook", "mcp-server"];

/** The findings with one impact. */
export interface Section {
  impact: Impact;
  title: string;
  headlines: Sentence[];
}

/** What a reviewer must decide, before any detail. A finding that many items share is one line. */
export function outlineSections(changes: readonly Change[], room = MOST_HEADLINES): Section[] {
  const impacts = tallyImpacts(changes);
  const most = Math.floor(room / impacts.length);
  return impacts.map(({ impact }) => {
    const all = headlinesFor(changes, impact);
    const rest = new Sentence([`and ${all.length - most + 1} more`]);
    return { impact, title: TITLES[impact], headlines: all.length > most ? [...all.slice(0, most - 1), rest] : all };
  });
}

function headlinesFor(changes: readonly Change[], impact: Impact): Sentence[] {
  const found = changes
    .flatMap(({ name, findings }) => findings.map((finding) => ({ ...finding, name })))
    .filter((finding) => finding.impact === impact)
    .sort((a, b) => Number(FIRST_IDS.includes(b.id)) - Number(FIRST_IDS.includes(a.id)));
  return [...groupBy(found, ({ message }) => message.toJSON()).values()].map((alike) => {
    const names = some([...new Set(alike.map(({ name }) => name))], 2);
    return say`${names}: ${alike[0]?.message ?? ""}`;
  });
}

/** Such as `subagent scout`. A prompt is the usual case, and goes by its name alone. */
export function kindLabel({ kind }: Change): string {
  return kind === "prompt" || kind === "manifest" ? "" : `${kind} `;
}

/** One edit to a partial or to a source's rule may reach hundreds of items. It is shown once. */
export function groupAlike(changes: readonly Change[]): Group[] {
  const groups = new Map<string, Change[]>();
  for (const change of changes) {
    const edits = change.patches.map(({ of, lines }) => [of, lines.filter((line) => /^[-+\\]/.test(line))]);
    addTo(groups, JSON.stringify([change.kind, change.status, change.findings, edits]), change);
  }
  return [...groups.values()] as Group[];
}

/** Such as "2 added, 1 changed". */
export function tallyStatuses(changes: readonly Change[]): string {
  const countWith = (status: string): number => changes.filter((change) => change.status === status).length;
  return STATUSES.flatMap((status) => (countWith(status) > 0 ? `${countWith(status)} ${status}` : [])).join(", ");
}

export function tallyImpacts(changes: readonly Change[]): { impact: Impact; text: string }[] {
  return IMPACTS.flatMap((impact) => {
    const amount = changes.filter((change) => hasImpact(change, impact)).length;
    return amount > 0 ? { impact, text: `${amount} ${OUTCOMES[impact]}` } : [];
  });
}

/** At most `most` of the names, each as `quote` gives it. */
export function listNames(changes: readonly Change[], most: number, quote: (name: string) => string): string {
  const named = changes.slice(0, most).map(({ name }) => quote(name));
  return named.join(", ") + (changes.length > most ? ` and ${count(changes.length - most, "other")}` : "");
}

/** A name or value from the library, with nothing in it that a reviewer would miss. */
export function inline(text: string): string {
  return oneLine(revealed(text));
}
