import { ChartColumn, ChevronRight } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { UsageReport, UsageRow } from "../../../../src/operations/usage/types.js";
import { Blank } from "../../ui/blank.js";
import { DailyChart, Shares, Sparkline } from "./charts.js";
import { daysOf, dayText, hostTitle, numberText } from "./format.js";
import { Figure, Paged, RowName } from "./rows.js";

export function Usage({ report }: { report: UsageReport }): JSX.Element {
  const days = daysOf(report);
  const used = report.rows.filter(({ count }) => count > 0);
  const served = report.rows.filter(({ isServed }) => isServed);
  const unknown = served.filter(({ use }) => use === "unknown").length;
  if (used.length === 0) {
    return (
      <Blank icon={ChartColumn} title="No use was counted in these days">
        A use is counted when a host gets a prompt, reads a skill, or reports a use of a file.
      </Blank>
    );
  }
  return (
    <>
      <dl class="figures">
        <Figure label="Uses" value={report.count} />
        <Figure label="People" value={report.users} />
        <Figure label="In use" value={served.filter(({ count }) => count > 0).length} outOf={served.length} />
        {unknown > 0 && <Figure label="Unknown" value={unknown} outOf={served.length} />}
      </dl>
      <div class="charts">
        <section class="card">
          <h2>By day</h2>
          <DailyChart days={days} byDay={report.byDay} />
        </section>
        <section class="card">
          <h2>By host</h2>
          <Shares label="Uses by host" breakdown={report.byHost} nameOf={hostTitle} />
        </section>
      </div>
      <Paged rows={used}>
        {(shown) => (
          <table class="card rows">
            <thead>
              <tr>
                <th>Most used</th>
                <th class="wide-only">Trend</th>
                <th class="number">Uses</th>
                <th class="number">People</th>
                <th class="number wide-only">Last used</th>
              </tr>
            </thead>
            <tbody>
              {shown.map((row) => (
                <UsedRow key={`${row.kind} ${row.name}`} row={row} days={days} />
              ))}
            </tbody>
          </table>
        )}
      </Paged>
    </>
  );
}

function UsedRow({ row, days }: { row: UsageRow; days: string[] }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const versionText = (version: string): string =>
    version.replace(/^sha256:(.{7}).*/, "$1") + (version === row.version ? " (current)" : "");
  return (
    <>
      <tr>
        <th scope="row">
          <button
            type="button"
            class="button quiet small"
            aria-label={`Hosts and versions of ${row.name}`}
            aria-expanded={isOpen}
            onClick={() => setOpen(!isOpen)}
          >
            <ChevronRight />
          </button>
          <RowName row={row} />
        </th>
        <td class="wide-only">
          <Sparkline days={days} byDay={row.byDay} />
        </td>
        <td class="number">{numberText(row.count)}</td>
        <td class="number">{numberText(row.users)}</td>
        <td class="number wide-only">{row.lastUsed && dayText(row.lastUsed)}</td>
      </tr>
      {isOpen && (
        <tr class="details">
          <td colSpan={5}>
            <div>
              <h3>By host</h3>
              <Shares label="By host" breakdown={row.byHost} nameOf={hostTitle} />
            </div>
            <div>
              <h3>By version</h3>
              <Shares label="By version" breakdown={row.byVersion} nameOf={versionText} />
            </div>
          </td>
        </tr>
      )}
    </>
  );
}
