import { ChevronRight, History as HistoryIcon } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Card, ItemHistory, Revision } from "../../../../src/apps/catalogue/contract.js";
import { MarkedText } from "../../result/marked-text.js";
import { Blank } from "../../ui/blank.js";
import { Pending } from "../shell/pending.js";
import { Commit } from "../shell/release.js";
import { queryFor } from "../state/route.js";
import { useCatalogue } from "../state/use-catalogue.js";

const PAGE = 10;
const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

export function HistoryView({ card }: { card: Card }): JSX.Element {
  const [count, setCount] = useState(PAGE);
  const { body, error } = useCatalogue<ItemHistory>("history", { ...queryFor(card), limit: String(count) });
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
        {revisions.map((revision, index) => (
          <Change key={revision.commit} revision={revision} isNewest={index === 0} />
        ))}
      </ol>
      {hasMore && (
        <button type="button" class="button" disabled={revisions.length < count} onClick={() => setCount(count + PAGE)}>
          Show older changes
        </button>
      )}
    </div>
  );
}

function Change({ revision, isNewest }: { revision: Revision; isNewest: boolean }): JSX.Element {
  const [isOpen, setOpen] = useState(isNewest);
  const { author, date, commit, url, files } = revision;
  return (
    <li>
      <details class="card" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary>
          <ChevronRight />
          <div>
            <b>{author}</b>
            <small>
              <time dateTime={date}>{dates.format(new Date(date))}</time>,{" "}
              {files.length === 1 ? files[0]?.path : `${files.length} files`}
            </small>
          </div>
          <Commit id={commit} />
        </summary>
        {isOpen && files.map((file) => <Lines key={file.path} {...file} isNamed={files.length > 1} />)}
        {isOpen && url && (
          <p>
            <a href={url} target="_blank" rel="noreferrer">
              See the whole change at {new URL(url).hostname}
            </a>
          </p>
        )}
      </details>
    </li>
  );
}

function Lines({ path, lines, isNamed }: Revision["files"][number] & { isNamed: boolean }): JSX.Element {
  if (lines.length === 0) return <p>{isNamed ? `${path}: no` : "No"} lines of today’s text to show.</p>;
  return (
    <>
      {isNamed && <p>{path}</p>}
      <pre class="exact brought">
        {lines.map(({ number, text }) => (
          <ins key={number} data-line={number}>
            <MarkedText text={`${text}\n`} />
          </ins>
        ))}
      </pre>
    </>
  );
}
