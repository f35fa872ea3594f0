// Rewrites docs/benchmarks.md: the chart, and the table's line for each target with `page` that has been measured.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { benchPath } from "../drivers/process.js";
import { chart } from "./chart.js";
import { FIGURES } from "./verdicts.js";

const PAGE = benchPath("../docs/benchmarks.md");
const TABLE = /(?<=^\| Work .*\n.*\n)(?:\|.*\n)*/m;
const COLUMN = { modern: 2, handshake: 3 };

export function writePage(results) {
  const page = readFileSync(PAGE, "utf8");
  const cellsOf = (line) =>
    line
      .slice(1, -1)
      .split("|")
      .map((cell) => cell.trim());
  const lines = TABLE.exec(page)[0].split("\n").filter(Boolean).map(cellsOf);

  for (const { row, verdicts } of results) {
    for (const { figure, compared, value } of verdicts.filter((verdict) => verdict.page)) {
      const work = [row.name, FIGURES[figure].title].filter(Boolean).join(": ");
      const line = lines.find(([each, other]) => each === work && other === compared) ?? [work, compared, "", ""];
      if (!lines.includes(line)) lines.push(line);
      line[COLUMN[row.work.era ?? "modern"]] = value;
    }
  }
  writeFileSync(
    PAGE,
    page.replace(TABLE, () => lines.map((cells) => `| ${cells.join(" | ")} |\n`).join("")),
  );

  const charted = results.filter(({ row }) => row.chart);
  if (charted.length) writeFileSync(benchPath("../docs/benchmarks.svg"), chart(charted));
  execFileSync(benchPath("../node_modules/.bin/biome"), ["format", "--write", PAGE], { cwd: benchPath("..") });
}
