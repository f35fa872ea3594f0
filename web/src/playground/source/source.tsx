import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { SourcePlace } from "../../../../src/apps/cli/dev/contract.js";
import { Blank } from "../../ui/blank.js";
import { readJson } from "../../ui/use-json.js";
import { problems } from "../state/library.js";
import { placeRequests } from "../state/route.js";

const MOST_LINES = 5000;
const POLL_MS = 250;

/** A file around one of its lines, with its problems under theirs. */
export function Source({ place }: { place: SourcePlace }): JSX.Element | null {
  const { text, error } = useFile(place.file);
  const top = useRef<HTMLElement>(null);
  const marked = useRef<HTMLDivElement>(null);
  useEffect(() => {
    (marked.current ?? top.current)?.scrollIntoView({ block: "center" });
  }, [text === undefined, place.file, place.line, placeRequests.value]);

  if (error) return <Blank title="The file cannot be read">{error}</Blank>;
  if (text === undefined) return null;
  const lines = text.trimEnd().split(/\r?\n/);
  // A problem may lie at the end of the file, below its last text.
  const shownLine = (line = 1): number => Math.min(line, lines.length);
  const skipped = Math.max(0, Math.min(shownLine(place.line) - MOST_LINES / 2, lines.length - MOST_LINES));
  const own = problems.value.filter(({ file }) => file === place.file);
  return (
    <article class="card source" aria-label="Source">
      <header ref={top}>{place.file}</header>
      {lines.slice(skipped, skipped + MOST_LINES).map((code, index) => {
        const line = skipped + index + 1;
        const here = own.filter((problem) => shownLine(problem.line) === line);
        const isMarked = line === shownLine(place.line) && (line > 1 || here.length > 0);
        return (
          <div key={line} data-line={line} class={isMarked ? "marked" : ""} ref={isMarked ? marked : undefined}>
            <code>{code}</code>
            {here.map(({ severity, message }, position) => (
              <p key={position} class={severity}>
                {message}
              </p>
            ))}
          </div>
        );
      })}
      {lines.length > MOST_LINES && <small>The rest of the file is not shown.</small>}
    </article>
  );
}

/** Asks again and again, since the server has nothing to announce for a save that changes nothing it serves. */
function useFile(file: string): { text?: string; error?: string } {
  const [text, setText] = useState<string | undefined>(undefined);
  const [error, setError] = useState<string | undefined>(undefined);
  useEffect(() => {
    const controller = new AbortController();
    const read = async (): Promise<void> => {
      try {
        const url = `/dev/source?${new URLSearchParams({ file })}`;
        const body = await readJson<{ text: string }>(url, { signal: controller.signal });
        setText(body.text);
        setError(undefined);
      } catch (error) {
        // A TypeError is a lost connection, which the page reports once, for all of it.
        if (!controller.signal.aborted && !(error instanceof TypeError)) setError((error as Error).message);
      }
    };
    void read();
    const timer = setInterval(() => document.hidden || read(), POLL_MS);
    return () => {
      clearInterval(timer);
      controller.abort();
    };
  }, [file]);
  return { text, error };
}
