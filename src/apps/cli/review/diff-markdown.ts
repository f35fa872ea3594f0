// For a pull request's comment. All of the library's text stands in code, where no HTML, link or @mention is live.

import { backticksAround } from "../../../framework/support/text.js";
import { revealed } from "../../../library/formats/invisible.js";
import { describeProblem } from "../../../library/formats/report.js";
import { abridge } from "../../../library/formats/text.js";
import type { Comparison, Finding, Patch } from "../../../library/review/diff/change.js";
import { count, harmless } from "../terminal/text.js";
import {
  type Group,
  groupAlike,
  inline,
  kindLabel,
  listNames,
  outlineSections,
  tallyImpacts,
  tallyStatuses,
} from "./outline.js";

/** GitHub takes 65,536 characters. The rest is left for the last lines, and for what a workflow adds. */
const MOST_BYTES = 60_000;
const MOST_NAMED = 20;
const MOST_FINDINGS = 30;
const MOST_PROBLEMS = 10;
const MOST_PATCH_BYTES = 6000;
const LONGEST_LINE = 1500;
const LONGEST_VALUE = 300;
const LABELS = { runs: "⚙️ **Runs:**", access: "🔓 **Access:**", breaking: "⚠️ **Breaking:**" };

export function diffAsMarkdown({ base, changes, problems }: Comparison): string[] {
  const since = `since ${code(base.commit.slice(0, 7))}`;
  const impacts = tallyImpacts(changes).map(({ text }) => ` **${text}.**`);
  const summary = changes.length === 0 ? "Nothing that is served has changed" : tallyStatuses(changes);
  const blocks = ["### Prompt library", `${summary} ${since}.${impacts.join("")}`];
  for (const { title, headlines } of outlineSections(changes)) {
    blocks.push(`**${title}**`, headlines.map((headline) => `- ${headline.format(code)}`).join("\n"));
  }
  if (problems.length > 0) {
    const items = problems.map((problem) => `❌ **Error:** ${code(describeProblem(problem))}`);
    blocks.push(writeList(items, MOST_PROBLEMS));
  }

  // Findings matter more than patches, so all of those are given room first.
  let room = MOST_BYTES - Buffer.byteLength(blocks.join("\n\n"));
  const takeRoom = (block: string): boolean => {
    const size = Buffer.byteLength(block) + 2;
    if (size > room) return false;
    room -= size;
    return true;
  };
  const groups = groupAlike(changes);
  const shown = groups
    .map((group) => ({ group, heading: writeHeading(group) }))
    .filter(({ heading }) => takeRoom(heading));
  let patchesLeftOut = 0;
  for (const { group, heading } of shown) {
    const [{ patches }] = group;
    const fitting = patches.map(writePatch).filter(takeRoom);
    patchesLeftOut += patches.length - fitting.length;
    blocks.push(heading, ...fitting);
  }
  const changesLeftOut = changes.length - shown.reduce((sum, { group }) => sum + group.length, 0);
  if (changesLeftOut + patchesLeftOut > 0) {
    const leftOut = `${count(changesLeftOut, "change")} and ${count(patchesLeftOut, "text")} do not fit here`;
    blocks.push(`_${leftOut}. Run \`cuecard diff\` to see them._`);
  }
  return [blocks.join("\n\n")];
}

function writeHeading([change, ...others]: Group): string {
  const { name, file, status, findings } = change;
  return [
    `#### ${kindLabel(change)}${code(name)} ${status}${file === name ? "" : ` <sub>${code(file)}</sub>`}`,
    others.length > 0 && `Likewise ${listNames(others, MOST_NAMED, code)}.`,
    writeList(findings.map(findingItem), MOST_FINDINGS),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function findingItem({ impact, message }: Finding): string {
  return impact ? `${LABELS[impact]} ${message.format(code)}` : message.format(code);
}

function writeList(items: string[], most: number): string {
  const rest = items.length > most ? [`and ${items.length - most} more`] : [];
  return [...items.slice(0, most), ...rest].map((item) => `- ${item}`).join("\n");
}

function writePatch({ of, lines }: Patch): string {
  const kept: string[] = [];
  let size = 0;
  for (const line of lines) {
    if (size > MOST_PATCH_BYTES) break;
    const visible = revealed(line);
    kept.push(harmless(abridge(visible, LONGEST_LINE)));
    size += visible.length + 1;
  }
  if (kept.length < lines.length) kept.push(`… and ${count(lines.length - kept.length, "more line")}`);
  const text = [`@@ ${inline(of)} @@`, ...kept].join("\n");
  const fence = backticksAround(text, 3);
  return `${fence}diff\n${text}\n${fence}`;
}

function code(value: string): string {
  const text = abridge(inline(value), LONGEST_VALUE) || " ";
  const ticks = backticksAround(text, 1);
  return text.includes("`") ? `${ticks} ${text} ${ticks}` : ticks + text + ticks;
}
