import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { SERVERS } from "../servers/index.js";
import { ERAS } from "../work/protocol.js";
import { FIGURES, gap, show, waited } from "./verdicts.js";

export const rowTitle = ({ name, work }) => (work.era ? `${name} (${ERAS[work.era]})` : name);
const verdictText = ({ figure, text }) => (FIGURES[figure].title ? `${FIGURES[figure].title}: ${text}` : text);

export function printResult({ figures, verdicts }) {
  for (const [server, values] of Object.entries(figures)) {
    const cells = Object.keys(FIGURES)
      .filter((figure) => values[figure] !== undefined)
      .map((figure) => (show(figure, values[figure]) + (figure === "cpu" ? " CPU" : "")).padStart(15));
    const note = waited(values) ? `   busy ${Math.round(values.busy * 100)}% of the time` : "";
    const each = values.rates.length > 1 ? `   (${values.rates.map((rate) => show("rate", rate)).join(", ")})` : "";
    console.log(`  ${SERVERS[server].title.padEnd(18)}${cells.join("")}${each}${note}`);
  }
  for (const verdict of verdicts) {
    console.log(`  > ${verdictText(verdict)}${verdict.byCpu ? ` (${verdict.byCpu} by CPU time)` : ""}`);
  }
}

export function printGaps(ranked) {
  console.log("\nCuecard's cost as a multiple of the floor's, worst first");
  for (const result of ranked) console.log(`  ${gap(result).toFixed(2).padStart(6)}  ${rowTitle(result.row)}`);
}

export function printSummary(results, seconds) {
  const judged = results.flatMap(({ row, verdicts }) =>
    verdicts.filter(({ met }) => met !== undefined).map((verdict) => ({ row, ...verdict })),
  );
  const missed = judged.filter(({ met }) => !met);
  console.log(`\n${judged.length - missed.length} of ${judged.length} targets met, in ${Math.round(seconds)} s`);
  for (const verdict of missed) console.log(`  ${rowTitle(verdict.row)}: ${verdictText(verdict)}`);
}

/** The functions with the most time of their own. A load's profile loses its first half, with the start and warm-up. */
export function printProfile(folder, { driver }) {
  const hits = new Map();
  for (const file of readdirSync(folder)) {
    const { nodes, samples } = JSON.parse(readFileSync(join(folder, file), "utf8"));
    const frames = new Map(nodes.map(({ id, callFrame }) => [id, callFrame]));
    for (const id of driver ? samples : samples.slice(samples.length / 2)) {
      const { functionName, url, lineNumber } = frames.get(id);
      const place = `${functionName || "(anonymous)"} ${url && `${basename(url)}:${lineNumber + 1}`}`;
      if (functionName !== "(idle)") hits.set(place, (hits.get(place) ?? 0) + 1);
    }
  }
  const total = [...hits.values()].reduce((sum, count) => sum + count, 0);
  for (const [place, count] of [...hits].sort((a, b) => b[1] - a[1]).slice(0, 20)) {
    console.log(`  ${((100 * count) / total).toFixed(1).padStart(5)}%  ${place}`);
  }
}
