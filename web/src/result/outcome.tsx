import { CircleSlash, MessageSquareDashed, PencilLine, Play } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useRef } from "preact/hooks";
import { issuesByField } from "../call/issues.js";
import { idOf } from "../call/item.js";
import type { Answer } from "../call/runner.js";
import type { Session } from "../call/use-session.js";
import type { Field } from "../form/fields.js";
import type { Message, RpcError } from "../mcp/types.js";
import { Blank } from "../ui/blank.js";
import { MODIFIER } from "../ui/keys.js";
import { Note } from "../ui/note.js";
import { Activity } from "./activity.js";
import { ErrorCard } from "./error-card.js";
import { Highlights } from "./marked-text.js";
import { MessageList } from "./message-list.js";
import { Question } from "./question.js";

const names = new Intl.ListFormat("en");

export interface OutcomeProps {
  session: Session;
  /** Why it has not run by itself. */
  waitingTitle: string;
  /** An author wants an error's code, and to try leaving out a required argument. */
  isForAuthor?: boolean;
  /** What more the page knows of an error than the wire carries. */
  explain?: (error: RpcError) => ComponentChildren;
}

interface ViewProps {
  messages: Message[];
  asMarkdown: boolean;
  /** Takes the place of the messages. */
  otherView?: ComponentChildren;
}

/** What the last run came to: messages, questions, an error or an interruption. */
export function Outcome(props: OutcomeProps & ViewProps): JSX.Element {
  const { session, messages, asMarkdown, otherView, waitingTitle, isForAuthor, explain } = props;
  const { runner, fields, wanted, standIns, manual, stale } = session;
  const run = runner.run.value;
  const busy = runner.busy.value;
  // Half-typed values are often invalid, and the page should not flash empty for each.
  const lastGood = useRef({ messages, highlights: run?.highlights });
  if (run?.result) lastGood.current = { messages, highlights: run.highlights };

  const errorCard = run?.error && (
    <ErrorCard error={run.error} showsCode={isForAuthor} onRetry={manual ? undefined : session.run}>
      {explain?.(run.error)}
    </ErrorCard>
  );
  if (wanted.length > 0 && !otherView) {
    const failure = standIns.size > 0 && (
      <details class="stand-in-failure">
        <summary>It failed with a stand-in</summary>
        {errorCard}
      </details>
    );
    return (
      <Blank icon={PencilLine} title={`Fill in ${labelsOf(wanted)}`} action={failure}>
        {manual ? "Then press Run." : "The result shows here as you type."}
      </Blank>
    );
  }
  const outdated = (manual || wanted.length > 0) && stale && !run?.interruption;
  const issues = issuesByField(run?.error && run);
  const refused = fields.filter(({ name }) => issues.has(name));
  const kept = refused.length > 0 && !manual && !otherView;
  return (
    <Highlights.Provider value={lastGood.current.highlights ?? []}>
      {outdated && <Note>This result is from before your last change. Run it again to see that.</Note>}
      {run && !outdated && <StandIns standIns={standIns} onOmit={isForAuthor ? session.dropStandIns : undefined} />}
      <Answered session={session} />
      <Activity notifications={runner.notifications.value} busy={busy} />
      {manual && busy && <Blank title="Running…" />}
      {manual && !busy && !run && (
        <Blank icon={Play} title={waitingTitle}>
          Press Run, or <kbd>{MODIFIER}</kbd> <kbd>Enter</kbd>.
        </Blank>
      )}
      {manual && run?.interruption && <Interrupted {...INTERRUPTIONS[run.interruption]} />}
      <Questions session={session} />
      {refused.length > 0 ? (
        <Note>
          Correct <b>{labelsOf(refused)}</b> to see the result.
        </Note>
      ) : (
        errorCard
      )}
      {run?.result && messages.length === 0 && !otherView && (
        <Blank icon={MessageSquareDashed} title="The result is empty" />
      )}
      <div class={outdated || kept ? "outdated" : undefined}>
        {otherView || (
          <MessageList
            messages={kept ? lastGood.current.messages : messages}
            asMarkdown={asMarkdown}
            isOutdated={stale || kept}
            insteadOfCopy={session.askForValues}
          />
        )}
      </div>
    </Highlights.Provider>
  );
}

function labelsOf(fields: Field[]): string {
  return names.format(fields.map(({ label }) => label));
}

export function Questions({ session: { runner, item, manual } }: { session: Session }): JSX.Element {
  const run = runner.run.value;
  return (
    <>
      {run?.questions.map(([key, request], index) => (
        <Question
          key={key}
          draftId={`${key}?${idOf(item)}`}
          request={request}
          refusals={run.refusals}
          takesFocus={manual && index === 0}
          onAnswer={(response) => runner.answer(key, { request, response })}
        />
      ))}
    </>
  );
}

const INTERRUPTIONS = {
  stopped: { title: "Stopped", text: "The call was cancelled. What the handler had done by then is not undone." },
  outdated: {
    title: "The question was closed unanswered",
    text: "The arguments, the caller or the code changed while it was open. Run it again to be asked again.",
  },
};

function Interrupted({ title, text }: { title: string; text: string }): JSX.Element {
  return (
    <Blank icon={CircleSlash} title={title}>
      {text}
    </Blank>
  );
}

function StandIns({ standIns, onOmit }: { standIns: Session["standIns"]; onOmit?: () => void }): JSX.Element | null {
  if (standIns.size === 0) return null;
  const one = standIns.size === 1;
  return (
    <Note action={onOmit && { label: "Send without", onClick: onOmit }}>
      {one ? "A stand-in fills" : "Stand-ins fill"} <b>{names.format(standIns.keys())}</b> until you do.
    </Note>
  );
}

function Answered({ session: { runner, run, manual } }: { session: Session }): JSX.Element | null {
  const answers = [...runner.answers.value];
  if (answers.length === 0) return null;
  return (
    <Note action={manual ? undefined : { label: "Ask again", onClick: run }}>
      You {names.format(answers.map(([key, answer]) => `${verbFor(answer)} “${key}”`))}.
    </Note>
  );
}

function verbFor({ response: { action } }: Answer): string {
  return action ? { accept: "accepted", decline: "declined", cancel: "cancelled" }[action] : "answered";
}
