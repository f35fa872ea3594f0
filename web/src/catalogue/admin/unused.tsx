import { CircleCheck } from "lucide-preact";
import type { JSX } from "preact";
import type { UsageReport } from "../../../../src/operations/usage/types.js";
import { Blank } from "../../ui/blank.js";
import { VALUES_OF } from "../state/facets.js";
import { dayText, numberText } from "./format.js";
import { cardsByName, Paged, RowName } from "./rows.js";

export function Unused({ report }: { report: UsageReport }): JSX.Element {
  const unused = report.rows.filter(({ count, isServed }) => count === 0 && isServed);
  if (unused.length === 0) return <Blank icon={CircleCheck} title="Everything was used in these days" />;
  return (
    <Paged rows={unused}>
      {(shown) => (
        <table class="card rows">
          <thead>
            <tr>
              <th>{numberText(unused.length)} unused</th>
              <th>Owner</th>
              <th class="number">Last used</th>
            </tr>
          </thead>
          <tbody>
            {shown.map((row) => {
              const card = cardsByName.value.get(row.name);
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
