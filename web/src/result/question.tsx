import { MessageCircleQuestion } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { draftOf, saveDraft } from "../call/drafts.js";
import type { Answer } from "../call/runner.js";
import { typeErrors, unfilled } from "../form/fields.js";
import { FormFields } from "../form/form-fields.js";
import type { InputRequest, Message, SamplingParams } from "../mcp/types.js";
import { isRunShortcut } from "../ui/keys.js";
import { askingOf } from "./asking.js";
import { MessageList } from "./message-list.js";

interface QuestionProps {
  /** Where the half-written answer is kept, so that it is still there when the question is asked again. */
  draftId: string;
  request: InputRequest;
  /** Why the server refused the last answer, by field. */
  refusals?: ReadonlyMap<string, string>;
  /** After Run the keyboard goes on to the question. A redraw while the user types must leave the focus alone. */
  takesFocus: boolean;
  onAnswer: (response: Answer["response"]) => void;
}

export function Question({ draftId, request, refusals, takesFocus, onAnswer }: QuestionProps): JSX.Element {
  const { heading, message, fields, respond } = askingOf(request);
  const values = draftOf(draftId);
  const [tried, setTried] = useState(false);
  // A refusal stands until its field is changed.
  const refusedValues = useMemo(() => values, [refusals]);
  const refused = [...(refusals ?? [])].filter(([name]) => values.get(name) === refusedValues.get(name));
  const errors = typeErrors(fields, values);
  for (const { name } of unfilled(fields, values)) errors.set(name, "Required");
  const elicits = request.method === "elicitation/create";

  const form = useRef<HTMLFormElement>(null);
  useEffect(() => {
    if (takesFocus) form.current?.querySelector<HTMLElement>(".input, input, button")?.focus();
  }, [takesFocus]);

  function submit(event: Event): void {
    event.preventDefault();
    setTried(true);
    if (errors.size === 0) onAnswer(respond(values));
  }

  return (
    <form
      ref={form}
      class="card question"
      aria-label="Question"
      onSubmit={submit}
      onKeyDown={(event) => isRunShortcut(event) && submit(event)}
    >
      <header>
        <MessageCircleQuestion />
        <span class="role">{heading}</span>
      </header>
      <p>{message}</p>
      {request.method === "sampling/createMessage" && <MessageList messages={conversationOf(request.params)} />}
      {elicits && request.params.url && <Destination url={request.params.url} />}
      <FormFields
        fields={fields}
        values={values}
        errors={new Map([...refused, ...(tried ? errors : [])])}
        onChange={(name, value) => saveDraft(draftId, new Map(values).set(name, value))}
      />
      <div class="actions">
        <button type="submit" class="button primary">
          {elicits ? "Accept" : "Answer"}
        </button>
        {elicits && (
          <>
            <button type="button" class="button" onClick={() => onAnswer({ action: "decline" })}>
              Decline
            </button>
            <button type="button" class="button quiet" onClick={() => onAnswer({ action: "cancel" })}>
              Cancel
            </button>
          </>
        )}
      </div>
    </form>
  );
}

function conversationOf({ systemPrompt, messages }: SamplingParams): Message[] {
  const said = messages.flatMap(({ role, content }) => [content].flat().map((block) => ({ role, content: block })));
  return systemPrompt ? [{ role: "system", content: { type: "text", text: systemPrompt } }, ...said] : said;
}

/** The whole address with its host set apart, to be opened only by the user's own click. */
function Destination({ url }: { url: string }): JSX.Element {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed || !/^https?:$/.test(parsed.protocol))
    return (
      <p class="destination">
        <code>{url}</code>
      </p>
    );
  return (
    <p class="destination">
      <a href={parsed.href} target="_blank" rel="noreferrer">
        Open <b>{parsed.host}</b>
      </a>
      <code>{parsed.href}</code>
    </p>
  );
}
