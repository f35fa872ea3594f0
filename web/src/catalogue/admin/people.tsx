// Who has which commit, and what each had before.

import { ChevronRight, UsersRound } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { PersonalKey } from "../../../../src/apps/catalogue/sign-in/contract.js";
import { type Holding, type PersonRow, RETENTION_DAYS } from "../../../../src/operations/usage/types.js";
import { Blank } from "../../ui/blank.js";
import { Note } from "../../ui/note.js";
import { ownerName } from "../connect/key-table.js";
import { Pending } from "../shell/pending.js";
import { Commit } from "../shell/release.js";
import { RelativeTime } from "../shell/time.js";
import { useCatalogue } from "../state/use-catalogue.js";
import { hostTitle, timeText } from "./format.js";
import { Figure, Paged, PersonSearch } from "./rows.js";

type NamedRow = PersonRow & { name: string };

export function People(): JSX.Element {
  const { body, error } = useCatalogue<{ rows: PersonRow[] }>("people", { days: String(RETENTION_DAYS) });
  // A user id may be a mere number. A personal key knows its owner's address.
  const keys = useCatalogue<PersonalKey[]>("keys", { all: "true" }).body;
  const names = new Map(keys?.map((key) => [key.owner.userId, ownerName(key)]));
  const [query, setQuery] = useState("");
  if (!body) return <Pending error={error} />;
  const rows = body.rows.map((row) => ({ ...row, name: names.get(row.user) ?? row.user }));
  const found = rows.filter(({ user, name }) => `${user}\n${name}`.toLowerCase().includes(query.toLowerCase()));
  const behindFirst = found.toSorted((a, b) => Number(a.isCurrent) - Number(b.isCurrent));
  return (
    <div class="page admin">
      <header>
        <div>
          <h1>People</h1>
          <p>What each person's hosts last took, by the marketplace or by sync</p>
        </div>
        <PersonSearch query={query} onQuery={setQuery} />
      </header>
      <Note>
        This is personal data, and is kept for {RETENTION_DAYS} days. What a person uses is never kept by name.
      </Note>
      {rows.length > 0 && (
        <dl class="figures">
          <Figure label="People" value={new Set(rows.map(({ user }) => user)).size} />
          <Figure label="Hosts" value={rows.length} />
          <Figure label="Behind" value={rows.filter(({ isCurrent }) => !isCurrent).length} />
        </dl>
      )}
      {found.length === 0 && <Blank icon={UsersRound} title={query ? "Nobody matches" : "No host has connected yet"} />}
      {found.length > 0 && <Paged rows={behindFirst}>{(shown) => <Table rows={shown} />}</Paged>}
    </div>
  );
}

function Table({ rows }: { rows: NamedRow[] }): JSX.Element {
  return (
    <table class="card rows">
      <thead>
        <tr>
          <th>Person</th>
          <th class="wide-only">Host</th>
          <th>Has</th>
          <th class="number wide-only">Last seen</th>
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <Row key={`${row.host} ${row.user}`} row={row} />
        ))}
      </tbody>
    </table>
  );
}

function Row({ row }: { row: NamedRow }): JSX.Element {
  const { name, host, isCurrent, lastSeen, had = [] } = row;
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <tr>
        <th scope="row">
          <button
            type="button"
            class="button quiet small"
            aria-label={`What ${name} had in ${hostTitle(host)}`}
            aria-expanded={isOpen}
            onClick={() => setOpen(!isOpen)}
          >
            <ChevronRight />
          </button>
          {name}
          <small class="narrow-only below indented">
            {hostTitle(host)}, <RelativeTime time={lastSeen} />
          </small>
        </th>
        <td class="wide-only">{hostTitle(host)}</td>
        <td>
          <Held {...row} /> {!isCurrent && <span class="badge">Behind</span>}
        </td>
        <td class="number wide-only">
          <RelativeTime time={lastSeen} />
        </td>
      </tr>
      {isOpen && (
        <tr class="details">
          <td colSpan={4}>
            <ol class="holdings">
              {had.toReversed().map((holding) => (
                <li key={holding.from}>
                  <span class="muted">From {timeText(holding.from)}</span> <Held {...holding} />
                </li>
              ))}
            </ol>
          </td>
        </tr>
      )}
    </>
  );
}

function Held({ commit, channel }: Pick<Holding, "commit" | "channel">): JSX.Element {
  if (channel === null) return <span class="muted">Nothing: the key was ended</span>;
  return (
    <>
      {commit ? <Commit id={commit} /> : "The folder"}{" "}
      {channel !== "stable" && <span class="badge plain">{channel}</span>}
    </>
  );
}
