import type { JSX } from "preact";
import type { Budget } from "../../../../src/apps/catalogue/contract.js";
import { RETENTION_DAYS } from "../../../../src/operations/usage/types.js";
import { Note } from "../../ui/note.js";
import { Pending } from "../shell/pending.js";
import { useCatalogue } from "../state/use-catalogue.js";
import { numberText } from "./format.js";

export function BudgetView(): JSX.Element {
  const { body: budget, error } = useCatalogue<Budget>("budget");
  if (!budget) return <Pending error={error} />;
  return (
    <div class="page admin">
      <header>
        <div>
          <h1>Budget</h1>
          <p>A host lists skills and commands for its model. When that list is full, it cuts their descriptions.</p>
        </div>
      </header>
      <Roles budget={budget} />
      {budget.sources.length > 0 && <Sources budget={budget} />}
    </div>
  );
}

function Roles({ budget: { hosts, roles } }: { budget: Budget }): JSX.Element {
  const totals = roles.map(({ role, costs }) => ({ role, total: costs.reduce((sum, { cost }) => sum + cost, 0) }));
  return (
    <table class="card rows">
      <thead>
        <tr>
          <th>Role</th>
          <th class="number wide-only">Characters</th>
          {hosts.map(({ title }) => (
            <th key={title} class="number">
              {title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {totals.map(({ role, total }) => (
          <tr key={role}>
            <th scope="row">{role || <span class="muted">No role</span>}</th>
            <td class="number wide-only">{numberText(total)}</td>
            {hosts.map(({ title, room }) => (
              <td key={title} class="number" title={`${title} has room for about ${numberText(room)} characters`}>
                <span class={total > room ? "badge" : undefined}>
                  {numberText(Math.ceil((100 * total) / room))}% full
                </span>
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** The heaviest first, each at its most for any role. */
function Sources({ budget: { roles, sources } }: { budget: Budget }): JSX.Element {
  const costs = roles.flatMap((role) => role.costs).toSorted((a, b) => a.cost - b.cost);
  const most = new Map(costs.map(({ source, cost }) => [source, cost]));
  const rows = sources.map((row) => ({ ...row, cost: most.get(row.source) ?? 0 }));
  return (
    <>
      <table class="card rows">
        <thead>
          <tr>
            <th>Source</th>
            <th class="number">Characters</th>
            <th class="number">Uses on record</th>
          </tr>
        </thead>
        <tbody>
          {rows
            .toSorted((a, b) => b.cost - a.cost)
            .map(({ source, cost, uses, use, isOptional }) => (
              <tr key={source}>
                <th scope="row">
                  {source} {use === "unused" && !isOptional && <span class="badge">Could be optional</span>}
                </th>
                <td class="number">{numberText(cost)}</td>
                <td class="number">
                  {uses > 0 ? numberText(uses) : <span class="muted">{use === "unknown" ? "Unknown" : "None"}</span>}
                </td>
              </tr>
            ))}
        </tbody>
      </table>
      <Note>
        A source with <code>optional: true</code> takes no room until a person chooses it. The uses are those of{" "}
        {RETENTION_DAYS} days. They are unknown if none was counted, but a host has had the files and does not report.
      </Note>
    </>
  );
}
