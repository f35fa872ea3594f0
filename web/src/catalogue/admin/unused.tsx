import { CircleCheck } from "lucide-preact";
import type { JSX } from "preact";
import type { UsageReport, UsageRow } from "../../../../src/operations/usage/types.js";
import { Blank } from "../../ui/blank.js";
import { VALUES_OF } from "../state/facets.js";
import { dayText, numberText } from "./format.js";
import { cardFor, Paged, RowName } from "./rows.js";

export function Unused({ report }: { report: UsageReport }): JSX.Element {
  const unused = report.rows.filter(({ use, isServed }) => use === "unused" && isServed);
  const unknown = report.rows.filter(({ use }) => use === "unknown");
  if (unused.length + unknown.length === 0) {
    return <Blank icon={CircleCheck} title="Everything was used in these days" />;
  }
  return (
    <>
      {unused.length > 0 && <Items rows={unused} verdict="unused" />}
      {unknown.length > 0 && <Items rows={unknown} verdict="unknown" />}
    </>
  );
}

function Items({ rows, verdict }: { rows: UsageRow[]; verdict: string }): JSX.Element {
  return (
    <Paged rows={rows}>
      {(shown) => (
        <table class="card rows">
          <thead>
            <tr>
              <th>
                {numberText(rows.length)} {verdict}
              </th>
              <th>Owner</th>
              <th class="number">Last used</th>
            </tr>
          </thead>
          <tbody>
            {shown.map((row) => {
              const card = cardFor(row);
              return (
                <tr key={`${row.kind} ${row.name}`}>
                  <th scope="row">
                    <RowName row={row} />
                  </th>
                  <td>{card && VALUES_OF.owner(card).join(", ")}</td>
                  <td class="number">
                    {row.lastUsed ? dayText(row.lastUsed) : <span class="muted">Not on record</span>}
                  </td>
                </tr>
              );
            })}
          </tbody>
        </table>
      )}
    </Paged>
  );
}
