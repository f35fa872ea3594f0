import { join } from "node:path";
import type { Scope } from "../../../delivery/sync/folders.js";
import type { Result, Step } from "../../../delivery/sync/step.js";
import type { SyncReport } from "../../../delivery/sync/sync.js";
import type { Host } from "../../../framework/hosts/host.js";
import { groupBy } from "../../../framework/support/maps.js";
import { paint, type Style } from "../terminal/output.js";
import { count, oneLine } from "../terminal/text.js";

/** On a terminal, a longer list of names ends with how many more there are. */
const MOST_LINES = 6;
const MOST_PATHS = 10;
const INDENT = "  ";

const CHANGES: { result: Result; style: Style; done: string; planned: string }[] = [
  { result: "added", style: "green", done: "Added", planned: "Would add" },
  { result: "changed", style: "cyan", done: "Changed", planned: "Would change" },
  { result: "removed", style: "red", done: "Removed", planned: "Would remove" },
];

interface SummaryOptions {
  scope: Scope;
  check?: boolean;
  remove?: boolean;
  /** The lines that tell how to connect these hosts to the library. */
  settings(hosts: Host[]): Promise<string[]>;
}

/** Paragraphs, the last of which sums up. */
export async function summaryOf(report: SyncReport, options: SummaryOptions): Promise<string[]> {
  const { steps } = report;
  const onMcp = steps.filter(({ after, place }) => after?.reason && place.wanted);
  // The settings are long, so they come only when something is newly left to MCP.
  const newlyOnMcp = onMcp.filter(({ place }) => !place.before?.reason);
  const paragraphs = [
    ...changeLists(steps, options),
    commandRunners(steps),
    ...leftAlone(steps, options),
    stayingOnMcp(onMcp, report.hosts),
    newlyOnMcp.length > 0 ? await options.settings(hostsOf(newlyOnMcp, report.hosts)) : [],
    [conclusion(report, options)],
  ];
  return paragraphs.filter((lines) => lines.length > 0).flatMap((lines, index) => (index > 0 ? ["", ...lines] : lines));
}

/** An item is added or removed if that is all that happened to it in the hosts' folders, and is otherwise changed. */
function changeLists(steps: Step[], { check }: SummaryOptions): string[][] {
  const results = new Map<string, Result>();
  for (const step of steps.filter(({ changesFolder }) => changesFolder)) {
    const name = nameOf(step);
    results.set(name, (results.get(name) ?? step.result) === step.result ? step.result : "changed");
  }
  return CHANGES.map(({ result, style, done, planned }) => {
    const names = [...results.keys()].filter((name) => results.get(name) === result);
    const heading = paint(style, `${check ? planned : done} ${names.length}`);
    return names.length > 0 ? [paint("bold", heading), ...wrapped(names, MOST_LINES)] : [];
  });
}

/** This list is never cut short. */
function commandRunners(steps: Step[]): string[] {
  const isNew = ({ changesFolder, after, place }: Step): unknown =>
    changesFolder && after?.runsCommands && !place.before?.runsCommands;
  const names = [...new Set(steps.filter(isNew).map(nameOf))];
  const heading = paint("bold", paint("yellow", "New, and can run commands on this machine"));
  return names.length > 0 ? [heading, ...wrapped(names)] : [];
}

function leftAlone(steps: Step[], { scope, remove }: SummaryOptions): string[][] {
  const stopped = steps.filter(({ result }) => result === "kept" || result === "failed");
  const headingOf = ({ result, reason, place }: Step): string => {
    if (result === "failed") return `Failed, and left as it was: ${reason}`;
    return `Left as it is, because ${reason}${place.wanted || remove ? "" : ", though you no longer get it"}`;
  };
  return [...groupBy(stopped, headingOf)].map(([heading, group]) => {
    const paths = group.map((step) => INDENT + oneLine(shownPath(step, scope)));
    const shown = process.stdout.isTTY ? paths.slice(0, MOST_PATHS) : paths;
    const more = paths.length > shown.length ? [INDENT + andMore(paths.length - shown.length)] : [];
    return [paint("bold", paint(group[0]?.result === "kept" ? "yellow" : "red", oneLine(heading))), ...shown, ...more];
  });
}

function stayingOnMcp(steps: Step[], all: Host[]): string[] {
  const explained = [...groupBy(steps, (step) => `${nameOf(step)} ${step.after?.reason}`).values()].map((group) => {
    const [step] = group as [Step];
    const hosts = hostsOf(group, all);
    const where = hosts.length < all.length ? `In ${titlesOf(hosts)}, because` : "Because";
    return { name: nameOf(step), why: oneLine(`${where} ${step.after?.reason}:`) };
  });
  const lines = [...groupBy(explained, ({ why }) => why)].flatMap(([why, group]) =>
    [
      paint("dim", why),
      ...wrapped(
        group.map(({ name }) => name),
        MOST_LINES - 2,
        2,
      ),
    ].map((line, index) => (index === 0 ? INDENT + line : line)),
  );
  return lines.length > 0 ? [paint("bold", "Stays on MCP"), ...lines] : [];
}

function conclusion(
  { steps, hosts, faults, otherTargets = [] }: SyncReport,
  { check, remove }: SummaryOptions,
): string {
  const changes = steps.some(({ changesFolder }) => changesFolder);
  const others = otherTargets.length > 0 ? ` Sync has written files for ${oneLine(otherTargets.join(", "))}.` : "";
  if (remove && !changes) return `There is nothing to remove.${others}`;
  if (check && changes) return "Nothing was written. Without --check, sync makes these changes.";
  if (remove) return `Removed from ${titlesOf(hosts) || "the hosts' folders"}.`;

  const held = steps.filter(({ after }) => after?.files.length);
  const [prompts = 0, skills = 0] = ["prompt", "skill"].map(
    (kind) => new Set(held.filter(({ after }) => after?.kind === kind).map(nameOf)).size,
  );
  const hasFailures = faults.length > 0 || steps.some(({ result }) => result === "failed");
  const [done, kept] = [changes ? "Synced" : "Up to date", steps.filter(({ result }) => result === "kept")];
  const outcome = hasFailures ? `${check ? "Checked" : "Synced"}, with errors` : done;
  const exception = kept.length > 0 ? `, but for ${count(new Set(kept.map(nameOf)).size, "item")} left alone` : "";
  return `${outcome}${exception}: ${count(prompts, "prompt")} and ${count(skills, "skill")} in ${titlesOf(hosts)}.`;
}

/** A skill's name has slashes where the prompt of that name has dots. */
function nameOf({ place }: Step): string {
  return (place.wanted?.item.name ?? place.before?.name ?? "").replaceAll("/", ".");
}

function hostsOf(steps: Step[], all: Host[]): Host[] {
  return all.filter((host) => steps.some(({ place }) => place.wanted?.hosts.includes(host)));
}

function titlesOf(hosts: Host[]): string {
  return hosts
    .map(({ title }) => title)
    .join(", ")
    .replace(/, (?=[^,]*$)/, " and ");
}

function shownPath({ place }: Step, { name, root }: Scope): string {
  const path = join(place.folder.name, place.name);
  if (name === "project") return path;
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
