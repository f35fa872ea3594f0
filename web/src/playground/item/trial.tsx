import { signal } from "@preact/signals";
import { Pause } from "lucide-preact";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Detail } from "../../../../src/apps/cli/dev/contract.js";
import type { Item } from "../../call/item.js";
import { type Session, useSession } from "../../call/use-session.js";
import { Workbench } from "../../call/workbench.js";
import { ResultPane } from "../../result/result-pane.js";
import { Wire } from "../../result/wire.js";
import { stored } from "../../ui/stored.js";
import { Cause } from "../source/failure.js";
import { Source } from "../source/source.js";
import { resourceUpdates } from "../state/connection.js";
import { endpoint, openPlace, select } from "../state/route.js";

/** An update that comes this soon after a read is the read's own doing, and following it would never end. */
const ECHO_MS = 300;

/** Whether typing and saving call the handler by themselves. */
const live = stored("localStorage", "live", true);
const view = signal("Text");

/** Tries an item out: its form, and every view of the result. */
export function Trial({ item, detail }: { item: Item; detail: Detail }): JSX.Element {
  const isTool = item.kind === "tools";
  const { revision, inputSchema: schema } = detail;
  const [manual, standsIn] = [isTool || !live.value, item.kind === "prompts"];
  const session = useSession({ endpoint: endpoint.value, item, schema, revision, manual, standsIn });
  useResourceUpdates(session);

  const place = openPlace.value ?? detail.source;
  const exchanges = session.runner.run.value?.exchanges ?? [];
  function pickView(picked: string): void {
    view.value = picked;
    select(item, "replaceState");
  }
  return (
    <Workbench session={session} completes={!isTool}>
      <ResultPane
        session={session}
        view={openPlace.value ? "Source" : view.value}
        onPickView={pickView}
        otherViews={{
          JSON: { showsResult: true, content: exchanges.length > 0 && <Wire exchanges={exchanges} /> },
          ...(place && { Source: { showsResult: false, content: <Source key={place.file} place={place} /> } }),
        }}
        controls={!isTool && <LiveButton />}
        waitingTitle={isTool ? "A tool runs only when you say so" : "Live redrawing is paused"}
        isForAuthor
        explain={({ data }) => data?.errorId && <Cause id={data.errorId} item={item} />}
      />
    </Workbench>
  );
}

function useResourceUpdates({ runner, manual, run }: Session): void {
  const updates = resourceUpdates.value;
  const known = useRef(updates);
  useLayoutEffect(() => {
    const isEcho = runner.isUnderWay || performance.now() - runner.answeredAt < ECHO_MS;
    if (updates !== known.current && !isEcho && !manual) run();
  }, [updates]);
}

function LiveButton(): JSX.Element {
  const toggle = (): void => {
    live.value = !live.value;
  };
  return (
    <button
      type="button"
      class="button"
      aria-label={live.value ? "Pause live redrawing" : "Resume live redrawing"}
      title={live.value ? "Typing and saving call the handler. Pause if it has effects." : "Resume live redrawing"}
      onClick={toggle}
    >
      {live.value ? <span class="dot on" /> : <Pause />}
      {live.value ? "Live" : "Paused"}
    </button>
  );
}
