import type { JSX } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import type { Card, CardDetail } from "../../../../src/apps/catalogue/contract.js";
import type { Item } from "../../call/item.js";
import { useSession } from "../../call/use-session.js";
import { Workbench } from "../../call/workbench.js";
import { ResultPane } from "../../result/result-pane.js";
import { stored } from "../../ui/stored.js";
import { contents, refresh } from "../state/library.js";

const view = stored("localStorage", "view", "Text");

/** A file is drawn as its form is filled in. Code, which may have effects, runs only on request, completers and all. */
export function Preview({ card, detail }: { card: Card; detail: CardDetail }): JSX.Element {
  const { listing, isCode = false } = card;
  const { schema, revision } = detail;
  const item = useMemo(
    (): Item => ({ kind: "prompts", key: listing.name, listing: { ...listing, arguments: detail.arguments } }),
    [listing, detail],
  );
  const session = useSession({
    endpoint: "catalogue/preview",
    item,
    schema,
    revision,
    manual: isCode,
    standsIn: !isCode,
  });
  // A call with no answer may mean that the session has ended.
  const isUnanswered = session.runner.run.value?.error?.code === 0;
  useEffect(() => void (isUnanswered && refresh()), [isUnanswered]);
  // The server answers again.
  useEffect(() => void (isUnanswered && !isCode && session.run()), [contents.value]);
  const pickView = (picked: string): void => {
    view.value = picked;
  };
  return (
    <Workbench session={session} completes={!isCode}>
      <ResultPane
        session={session}
        view={view.value}
        onPickView={pickView}
        waitingTitle="This prompt runs code on the server"
      />
    </Workbench>
  );
}
