import { describeProblem } from "../../../library/formats/report.js";
import { abridge } from "../../../library/formats/text.js";
import type { Change, Comparison, Finding, Impact } from "../../../library/review/diff/change.js";
import { paint, type Style, severityLabel } from "../terminal/output.js";
import {
  type Group,
  groupsOf,
  impactsOf,
  inline,
  kindLabel,
  namesOf,
  type Section,
  sectionsOf,
  tallyOf,
} from "./outline.js";
import { patchLines } from "./patch-lines.js";

const MOST_NAMED = 50;
const LONGEST_HEADLINE = 156;
const IMPACT_STYLES: Record<Impact, Style> = { runs: "red", access: "yellow", breaking: "red" };
const STATUS_STYLES: Record<Change["status"], Style> = {
  added: "green",
  mended: "green",
  changed: "cyan",
  moved: "cyan",
  removed: "red",
  broken: "red",
};

export function diffAsText({ base, changes, problems }: Comparison): string[] {
  const since = `since ${inline(base.revision)}`;
  const impacts = impactsOf(changes).map(({ impact, text }) => paint(IMPACT_STYLES[impact], text));
  const tally =
    changes.length === 0
      ? `Nothing that is served has changed ${since}.`
      : `${paint("bold", tallyOf(changes))} ${since}${impacts.length > 0 ? `: ${impacts.join(", ")}` : ""}.`;
  const blocks = [
    [tally],
    ...sectionsOf(changes).map(sectionLines),
    problems.map((problem) => `${severityLabel("error")} ${inline(describeProblem(problem))}`),
    ...groupsOf(changes).map(linesOf),
  ];
  return blocks.flatMap((lines) => (lines.length > 0 ? ["", ...lines] : [])).slice(1);
}

function sectionLines({ impact, title, headlines }: Section): string[] {
  const lines = headlines.map((headline) => `  ${abridge(inline(headline.toJSON()), LONGEST_HEADLINE)}`);
  return [paint(IMPACT_STYLES[impact], title), ...lines];
}

function linesOf([change, ...others]: Group): string[] {
  const { name, file, status, findings, patches } = change;
  const place = file === name ? "" : `  ${paint("dim", inline(file))}`;
  return [
    `${paint(STATUS_STYLES[status], status)} ${kindLabel(change)}${paint("bold", inline(name))}${place}`,
    ...(others.length > 0 ? [`  ${paint("dim", "likewise")} ${namesOf(others, MOST_NAMED, bold)}`] : []),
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
