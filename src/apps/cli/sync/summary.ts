import { join } from "node:path";
import type { Omission } from "../../../delivery/hosts/delivery.js";
import { NOUNS } from "../../../delivery/hosts/labels.js";
import type { SyncScope } from "../../../delivery/sync/folders.js";
import type { ShareFault } from "../../../delivery/sync/origins/origin.js";
import { isChange, type StepOutcome, type StepResult } from "../../../delivery/sync/outcome.js";
import type { SyncReport } from "../../../delivery/sync/sync.js";
import type { Host } from "../../../framework/hosts/host.js";
import { COMPONENT_KINDS } from "../../../framework/sources/entry.js";
import { groupBy } from "../../../framework/support/maps.js";
import { complain, paint, type TextStyle } from "../terminal/output.js";
import { count, oneLine } from "../terminal/text.js";

/** On a terminal, a longer list of names ends with how many more there are. */
const MOST_LINES = 6;
const MOST_PATHS = 10;
const INDENT = "  ";

const CHANGES: { result: StepResult; style: TextStyle; done: string; planned: string }[] = [
  { result: "added", style: "green", done: "Added", planned: "Would add" },
  { result: "changed", style: "cyan", done: "Changed", planned: "Would change" },
  { result: "removed", style: "red", done: "Removed", planned: "Would remove" },
];

interface SummaryOptions {
  scope: SyncScope;
  check?: boolean;
  remove?: boolean;
  /** The lines that tell how to connect these hosts to the library. */
  settings(hosts: Host[]): Promise<string[]>;
}

/** Paragraphs, the last of which sums up. */
export async function summarize(report: SyncReport, options: SummaryOptions): Promise<string[]> {
  const { outcomes, omissions, newlyOnMcp, hosts } = report;
  const paragraphs = [
    ...changeLists(outcomes, options),
    commandRunners(outcomes),
    ...leftAlone(outcomes, options),
    ...omissionLists(omissions, hosts),
    // The settings are long, so they come only when something is newly left to MCP.
    newlyOnMcp.length > 0 ? await options.settings(concernedHosts(newlyOnMcp, hosts)) : [],
    report.offered.length > 0 ? [paint("bold", "Optional: add one with --with"), ...wrapped(report.offered)] : [],
    [conclusion(report, options) + otherTargets(report, options)],
  ];
  return paragraphs.filter((lines) => lines.length > 0).flatMap((lines, index) => (index > 0 ? ["", ...lines] : lines));
}

/** An item is added or removed if that is all that happened to it in the hosts' folders, and is otherwise changed. */
function changeLists(outcomes: StepOutcome[], { check }: SummaryOptions): string[][] {
  const results = new Map<string, StepResult>();
  for (const outcome of outcomes.filter(isChange)) {
    const name = shownName(outcome);
    results.set(name, (results.get(name) ?? outcome.result) === outcome.result ? outcome.result : "changed");
  }
  return CHANGES.map(({ result, style, done, planned }) => {
    const names = [...results.keys()].filter((name) => results.get(name) === result);
    const heading = paint(style, `${check ? planned : done} ${names.length}`);
    return names.length > 0 ? [paint("bold", heading), ...wrapped(names, MOST_LINES)] : [];
  });
}

/** This list is never cut short. */
function commandRunners(outcomes: StepOutcome[]): string[] {
  const names = [...new Set(outcomes.filter(({ startsToRun }) => startsToRun).map(shownName))];
  const heading = paint("bold", paint("yellow", "New, and can run commands on this machine"));
  return names.length > 0 ? [heading, ...wrapped(names)] : [];
}

function leftAlone(outcomes: StepOutcome[], { scope, remove }: SummaryOptions): string[][] {
  const stopped = outcomes.filter(({ result }) => result === "kept" || result === "failed");
  const explain = ({ result, reason, isWanted, isBehind }: StepOutcome): string => {
    if (result === "failed") return `Failed, and left as it was: ${reason}`;
    if (!isBehind || remove) return `Left as it is, because ${reason}`;
    return `Left as it is, because ${reason}, though ${isWanted ? "the library differs" : "you no longer get it"}`;
  };
  return [...groupBy(stopped, explain)].map(([heading, group]) => {
    const paths = [...new Set(group.map(({ path }) => INDENT + oneLine(shownPath(path, scope))))];
    const shown = process.stdout.isTTY ? paths.slice(0, MOST_PATHS) : paths;
    const more = paths.length > shown.length ? [INDENT + andMore(paths.length - shown.length)] : [];
    return [paint("bold", paint(group[0]?.result === "kept" ? "yellow" : "red", oneLine(heading))), ...shown, ...more];
  });
}

/** A paragraph, which may be empty, for each way in which an item falls short. */
export function omissionLists(omissions: Omission[], hosts: Host[]): string[][] {
  const onMcp = omissions.filter(({ staysOnMcp }) => staysOnMcp);
  const partial = omissions.filter(({ staysOnMcp, lacks }) => !staysOnMcp && lacks);
  const absent = omissions.filter(({ staysOnMcp, lacks }) => !staysOnMcp && !lacks);
  return [
    omissionList("Does not arrive", absent, hosts),
    omissionList("Arrives in part", partial, hosts),
    omissionList("Stays on MCP", onMcp, hosts),
  ];
}

/** Names under their reasons. A reason says which hosts it is about, unless that is all of them. */
function omissionList(heading: string, omissions: Omission[], all: Host[]): string[] {
  const byItem = groupBy(omissions, ({ label, reason, lacks }) => JSON.stringify([label, reason, lacks]));
  const explained = [...byItem.values()].map((group) => {
    const [omission] = group as [Omission];
    const { label, reason, lacks } = omission;
    const hosts = concernedHosts(group, all);
    const clauses = [
      hosts.length < all.length && `in ${listTitles(hosts)}`,
      lacks && `without ${lacks}`,
      `because ${reason}:`,
    ];
    const why = oneLine(clauses.filter(Boolean).join(", ")).replace(/^./, (letter) => letter.toUpperCase());
    const plugin = label.plugin && label.kind !== "plugin" ? ` (${label.plugin})` : "";
    return { name: shownName(omission) + plugin, why };
  });
  const lines = [...groupBy(explained, ({ why }) => why)].flatMap(([why, group]) => {
    const names = new Set(group.map(({ name }) => name));
    return [INDENT + paint("dim", why), ...wrapped([...names], MOST_LINES - 2, 2)];
  });
  return lines.length > 0 ? [paint("bold", heading), ...lines] : [];
}

export function hasFailures({ faults, outcomes }: SyncReport): boolean {
  return faults.length > 0 || outcomes.some(({ result }) => result === "failed");
}

export function complainOfFaults(faults: ShareFault[]): void {
  for (const { id, reason } of faults) complain("error", id ? `${id}: ${reason}` : reason);
}

function conclusion(report: SyncReport, { check, remove }: SummaryOptions): string {
  const { outcomes, hosts } = report;
  const changes = outcomes.some(isChange);
  if (remove && !changes)
    return outcomes.some(({ reason }) => reason) ? "Nothing was removed." : "There is nothing to remove.";
  if (check && changes) return "Nothing was written. Without --check, sync makes these changes.";
  if (remove) return `Removed from ${listTitles(hosts) || "the hosts' folders"}.`;

  const kept = outcomes.filter(({ result }) => result === "kept");
  const exception = kept.length > 0 ? `, but for ${count(new Set(kept.map(shownName)).size, "item")} left alone` : "";
  let state = changes ? "Synced" : "Up to date";
  if (hasFailures(report)) state = check ? "Checked, with errors" : "Synced, with errors";
  return `${state}${exception}: ${countItems(outcomes)} in ${listTitles(hosts)}.`;
}

function otherTargets({ otherTargets: names, outcomes }: SyncReport, { remove }: SummaryOptions): string {
  if (names.length === 0 || (remove && outcomes.some(isChange))) return "";
  const written = ` Sync has written files for ${oneLine(names.join(", "))}.`;
  return remove ? written : `${written} If that is this library too, take them away with --remove.`;
}

function countItems(outcomes: StepOutcome[]): string {
  const byKind = groupBy(
    outcomes.flatMap(({ items }) => items),
    ({ kind }): string => kind,
  );
  const amount = (kind: string): number => new Set(byKind.get(kind)?.map(({ id }) => id)).size;
  const kinds = ["prompt", "skill", ...COMPONENT_KINDS.filter((kind) => amount(kind) > 0)] as const;
  return listWords(kinds.map((kind) => count(amount(kind), NOUNS[kind])));
}

/** A skill's name has slashes where the prompt of that name has dots. */
function shownName({ label }: Pick<StepOutcome, "label">): string {
  return label.name.replaceAll("/", ".");
}

function concernedHosts(omissions: Omission[], all: Host[]): Host[] {
  return all.filter((host) => omissions.some(({ hosts }) => hosts.includes(host)));
}

function listTitles(hosts: Host[]): string {
  return listWords(hosts.map(({ title }) => title));
}

function listWords(words: string[]): string {
  return words.join(", ").replace(/, (?=[^,]*$)/, " and ");
}

function shownPath(path: string, { name, root }: SyncScope): string {
  if (name === "project") return join(path);
  return path.startsWith("..") ? join(root, path) : join("~", path);
}

/** Names in order, as indented lines that fit the window. In a pipe there is no limit to the lines. */
function wrapped(names: string[], mostLines = Number.POSITIVE_INFINITY, depth = 1): string[] {
  const indent = INDENT.repeat(depth);
  const width = (process.stdout.columns || 100) - indent.length;
  const lines: string[] = [];
  let room = 0;
  for (const [index, name] of names.map(oneLine).sort().entries()) {
    const word = index < names.length - 1 ? `${name},` : name;
    const needed = word.length + 1;
    if (needed > room && lines.length >= mostLines && process.stdout.isTTY) {
      return [...lines, indent + andMore(names.length - index)];
    }
    if (needed > room) room = width;
    lines.push(room === width ? indent + word : `${lines.pop()} ${word}`);
    room -= needed;
  }
  return lines;
}

function andMore(amount: number): string {
  return paint("dim", `and ${amount} more`);
}
