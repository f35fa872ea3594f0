import { structuredPatch } from "diff";
import { ChevronRight, History as HistoryIcon } from "lucide-preact";
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Card, History, Revision } from "../../../../src/apps/catalogue/contract.js";
import { MarkedText } from "../../result/marked-text.js";
import { Blank } from "../../ui/blank.js";
import { Pending } from "../shell/pending.js";
import { Commit } from "../shell/release.js";
import { useCatalogue } from "../state/use-catalogue.js";

const PAGE = 5;
const DIFF_TIMEOUT_MS = 500;
const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

export function HistoryView({ card: { listing } }: { card: Card }): JSX.Element {
  const [count, setCount] = useState(PAGE);
  // One more than is shown, for the last to be compared with.
  const { body, error } = useCatalogue<History>("history", { name: listing.name, limit: String(count + 1) });
  if (!body) return <Pending error={error} />;
  const { revisions, hasMore } = body;
  if (revisions.length === 0) {
    return (
      <Blank icon={HistoryIcon} title="No history to show">
        Changes show here once they have been committed to git.
      </Blank>
    );
  }
  return (
    <div class="page">
      <ol class="timeline">
        {revisions.slice(0, hasMore ? -1 : undefined).map((revision, index) => (
          <Change key={revision.commit} revision={revision} before={revisions[index + 1]} isNewest={index === 0} />
        ))}
      </ol>
      {hasMore && (
        <button
          type="button"
          class="button"
          disabled={revisions.length <= count}
          onClick={() => setCount(count + PAGE)}
        >
          Show older changes
        </button>
      )}
    </div>
  );
}

function Change({
  revision,
  before,
  isNewest,
}: {
  revision: Revision;
  before?: Revision;
  isNewest: boolean;
}): JSX.Element {
  const [isOpen, setOpen] = useState(isNewest);
  const { subject, author, date, commit, text } = revision;
  return (
    <li>
      <details class="card" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary>
          <ChevronRight />
          <div>
            {subject ? <b>{subject}</b> : <i>Changed along with other files</i>}
            <small>
              {author}, <time dateTime={date}>{dates.format(new Date(date))}</time>
            </small>
          </div>
          <Commit id={commit} />
        </summary>
        {isOpen && <Difference before={before?.text} after={text} />}
      </details>
    </li>
  );
}

/** The whole text, if there is nothing to compare it with or they are too unlike. */
function Difference({ before, after }: { before?: string; after: string }): JSX.Element {
  const hunks = useMemo(() => {
    const options = { timeout: DIFF_TIMEOUT_MS, stripTrailingCr: true };
    return before === undefined ? undefined : structuredPatch("", "", before, after, "", "", options)?.hunks;
  }, [before, after]);
  if (!hunks?.length) {
    return (
      <pre class="exact">
        <MarkedText text={after} />
      </pre>
    );
  }
  return (
    <>
      {hunks.map(({ oldStart, lines }) => (
        <pre key={oldStart} class="exact diff">
          {lines.map((line, index) => {
            const Line = { "+": "ins", "-": "del", " ": "span" }[line.charAt(0)] as "ins" | undefined;
            return (
              Line && (
                <Line key={index}>
                  <MarkedText text={`${line.slice(1)}\n`} />
                </Line>
              )
            );
          })}
        </pre>
      ))}
    </>
  );
}
