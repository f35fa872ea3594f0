import type { JSX } from "preact";
import type { LibraryStatus, UsageReport } from "../../../../src/operations/usage/types.js";
import { Note } from "../../ui/note.js";
import { Tabs } from "../../ui/tabs.js";
import { Pending } from "../shell/pending.js";
import { visit } from "../state/library.js";
import { adjust, parameter } from "../state/route.js";
import { useCatalogue } from "../state/use-catalogue.js";
import { BudgetView } from "./budget.js";
import { dayText } from "./format.js";
import { Keys } from "./keys.js";
import { People } from "./people.js";
import { Status } from "./status.js";
import { Unused } from "./unused.js";
import { Usage } from "./usage.js";

const PERIODS = ["7", "30", "90"];

export function Admin(): JSX.Element {
  const days = PERIODS.find((period) => period === parameter("days")) ?? "30";
  const usage = useCatalogue<UsageReport>("usage", { days });
  const status = useCatalogue<LibraryStatus>("status");
  const problems = status.body?.problems.length;
  const tabs = [
    { id: "usage", content: "Usage" },
    { id: "unused", content: "Unused" },
    { id: "budget", content: "Budget" },
    { id: "people", content: "People" },
    ...(visit.value?.hasPersonalKeys ? [{ id: "keys", content: "Keys" }] : []),
    { id: "status", content: <>Status {Boolean(problems) && <span class="badge">{problems}</span>}</> },
  ];
  const tab = tabs.find(({ id }) => id === parameter("admin"))?.id ?? "usage";
  const report = usage.body;
  return (
    <>
      <div class="page-tabs admin-tabs">
        <Tabs label="Admin" tabs={tabs} current={tab} onPick={(admin) => adjust({ admin })} />
      </div>
      {tab === "status" && (status.body ? <Status status={status.body} /> : <Pending error={status.error} />)}
      {tab === "budget" && <BudgetView />}
      {tab === "people" && <People />}
      {tab === "keys" && <Keys />}
      {(tab === "usage" || tab === "unused") && (
        <div key={tab} class="page admin">
          <header>
            <div>
              <h1>{tab === "usage" ? "Usage" : "Unused"}</h1>
              <p>{report && `${dayText(report.from)} to ${dayText(report.to)}, in UTC`}</p>
            </div>
            <Tabs
              label="Period"
              tabs={PERIODS.map((id) => ({ id, content: `${id} days` }))}
              current={days}
              onPick={(picked) => adjust({ days: picked })}
            />
          </header>
          {!report && <Pending error={usage.error} />}
          {report && <Caveats report={report} />}
          {report && (tab === "usage" ? <Usage report={report} /> : <Unused report={report} />)}
        </div>
      )}
    </>
  );
}

/** Why a figure may be lower than the truth, which matters before anything is deleted as unused. */
function Caveats({ report: { warnings, since, from, rows } }: { report: UsageReport }): JSX.Element {
  const hasUnknown = rows.some(({ use }) => use === "unknown");
  return (
    <div class="messages">
      {warnings.map((warning) => (
        <p key={warning} class="note alarming" role="alert">
          {warning}
        </p>
      ))}
      <Note>
        {hasUnknown && "An item is unknown if no use was counted, but a host has had its file and does not report. "}
        Previews here are not counted.{" "}
        {since !== null && since > from && `The first use on record is from ${dayText(since)}.`}
      </Note>
    </div>
  );
}
