import { Play, Square } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import type { Session } from "../call/use-session.js";
import { CopyButton } from "../ui/copy-button.js";
import { counted } from "../ui/counted.js";
import { MODIFIER } from "../ui/keys.js";
import { Tabs } from "../ui/tabs.js";
import { copyOf, messagesOf, sizeOf, textsOf } from "./messages.js";
import { Outcome, type OutcomeProps, Questions } from "./outcome.js";

interface OtherView {
  /** With none, the pane is left to the text. */
  content: ComponentChildren;
  /** If not, it needs no word on how the last run ended. */
  showsResult: boolean;
}

interface ResultPaneProps extends OutcomeProps {
  /** Views beside Text and Markdown, by their names. */
  otherViews?: Record<string, OtherView>;
  view: string;
  onPickView: (view: string) => void;
  controls?: ComponentChildren;
}

export function ResultPane({ otherViews = {}, view, onPickView, controls, ...outcome }: ResultPaneProps): JSX.Element {
  const { session } = outcome;
  const run = session.runner.run.value;
  const views = ["Text", "Markdown", ...Object.keys(otherViews)];
  const shown = views.includes(view) ? view : "Text";
  const other = otherViews[shown];
  const result = run?.result;
  const messages = useMemo(() => (result ? messagesOf(result) : []), [result]);
  const copy = useMemo(() => (result ? copyOf(result) : ""), [result]);
  const size = useMemo(() => sizeOf(textsOf(messages)), [messages]);

  const body = useRef<HTMLDivElement>(null);
  // Only other arguments move the view. The same call again, as after a save, leaves it where the user has put it.
  useEffect(() => followTyping(body.current), [JSON.stringify(run?.call.params)]);

  return (
    <section class="result" aria-label="Result" aria-busy={session.runner.busy.value}>
      <div class="pane-bar">
        <Tabs label="View" tabs={views.map((id) => ({ id, content: id }))} current={shown} onPick={onPickView} />
        <div class="actions">
          {controls}
          {session.manual && <RunButton session={session} />}
          <CopyButton label="Copy all text" text={session.stale ? "" : copy} instead={session.askForValues} />
        </div>
      </div>
      <div key={shown} class="result-body" ref={body}>
        {other && !other.showsResult ? (
          <>
            <Questions session={session} />
            {other.content}
          </>
        ) : (
          <Outcome {...outcome} messages={messages} asMarkdown={shown === "Markdown"} otherView={other?.content} />
        )}
      </div>
      <footer>
        {result && (
          <>
            {result.messages && <span>{counted(messages.length, "message")}</span>}
            <span>{counted(size.characters, "character")}</span>
            <span title="Four bytes of text a token. Each model counts differently.">
              about {counted(size.tokens, "token")} (estimate)
            </span>
          </>
        )}
        {run && !run.interruption && <span class="timing wide-only">{Math.round(run.milliseconds)} ms</span>}
      </footer>
    </section>
  );
}

function RunButton({ session: { runner, run } }: { session: Session }): JSX.Element {
  const { isUnderWay } = runner;
  return (
    <button
      type="button"
      class="button primary"
      title={isUnderWay ? undefined : `${MODIFIER} Enter`}
      onClick={isUnderWay ? () => runner.stop("stopped") : run}
    >
      {isUnderWay ? <Square /> : <Play />}
      {isUnderWay ? "Stop" : "Run"}
    </button>
  );
}

/** A long prompt often takes its input at the very end, so the place where typing lands is kept in sight. */
function followTyping(pane: HTMLElement | null): void {
  const field = document.activeElement?.closest<HTMLElement>(".arguments .field")?.dataset.field;
  if (!pane || field === undefined) return;
  const frame = pane.getBoundingClientRect();
  const marks = [...pane.querySelectorAll("mark")].filter(({ title }) => title === field);
  const boxes = marks.map((mark) => mark.getBoundingClientRect());
  const target = boxes.at(-1);
  if (!target || boxes.some(({ top, bottom }) => bottom > frame.top && top < frame.bottom)) return;
  pane.scrollBy({ top: target.top - frame.top - frame.height / 3 });
}
