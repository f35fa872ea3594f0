import { describeProblem } from "../../../library/formats/report.js";
import { abridge } from "../../../library/formats/text.js";
import type { Change, Comparison, Finding, Impact } from "../../../library/review/diff/change.js";
import { paint, severityLabel, type TextStyle } from "../terminal/output.js";
import {
  type Group,
  groupAlike,
  inline,
  kindLabel,
  listNames,
  outlineSections,
  type Section,
  tallyImpacts,
  tallyStatuses,
} from "./outline.js";
import { patchLines } from "./patch-lines.js";

const MOST_NAMED = 50;
const LONGEST_HEADLINE = 156;
const IMPACT_STYLES: Record<Impact, TextStyle> = { runs: "red", access: "yellow", breaking: "red" };
const STATUS_STYLES: Record<Change["status"], TextStyle> = {
  added: "green",
  mended: "green",
  changed: "cyan",
  moved: "cyan",
  removed: "red",
  broken: "red",
};

export function diffAsText({ base, changes, problems }: Comparison): string[] {
  const since = `since ${inline(base.revision)}`;
  const impacts = tallyImpacts(changes).map(({ impact, text }) => paint(IMPACT_STYLES[impact], text));
  const tally =
    changes.length === 0
      ? `Nothing that is served has changed ${since}.`
      : `${paint("bold", tallyStatuses(changes))} ${since}${impacts.length > 0 ? `: ${impacts.join(", ")}` : ""}.`;
  const blocks = [
    [tally],
    ...outlineSections(changes).map(sectionLines),
    problems.map((problem) => `${severityLabel("error")} ${inline(describeProblem(problem))}`),
    ...groupAlike(changes).map(groupLines),
  ];
  return blocks.flatMap((lines) => (lines.length > 0 ? ["", ...lines] : [])).slice(1);
}

function sectionLines({ impact, title, headlines }: Section): string[] {
  const lines = headlines.map((headline) => `  ${abridge(inline(headline.toJSON()), LONGEST_HEADLINE)}`);
  return [paint(IMPACT_STYLES[impact], title), ...lines];
}

function groupLines([change, ...others]: Group): string[] {
  const { name, file, status, findings, patches } = change;
  const place = file === name ? "" : `  ${paint("dim", inline(file))}`;
  return [
    `${paint(STATUS_STYLES[status], status)} ${kindLabel(change)}${paint("bold", inline(name))}${place}`,
    ...(others.length > 0 ? [`  ${paint("dim", "likewise")} ${listNames(others, MOST_NAMED, bold)}`] : []),
    ...findings.map(findingLine),
    ...patches.flatMap(({ of, lines }) => [paint("dim", `  ╭ ${inline(of)}`), ...patchLines(lines, "  ")]),
  ];
}

function findingLine({ impact, message }: Finding): string {
  const label = impact ? paint(IMPACT_STYLES[impact], `! ${impact}:`) : paint("dim", "·");
  return `  ${label} ${inline(message.toJSON())}`;
}

function bold(name: string): string {
  return paint("bold", inline(name));
}
