import { CircleAlert, Unplug } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { Cause, FailureDetail } from "../source/failure.js";
import { connected } from "../state/connection.js";
import { library, status } from "../state/library.js";

const TITLES = {
  loading: "The code has an error.",
  waiting: "The code has not finished loading.",
  running: "The code threw an error that nothing caught.",
};

/** What makes everything below it doubtful: a lost connection, or a save that is not being served. */
export function Banners(): JSX.Element {
  const { failure, loaded, target = "" } = status.value ?? {};
  const served = loaded ? " The last good version is still being served." : " Nothing is being served yet.";
  const refusal = library.value?.errors[0];
  if (!connected.value) {
    return (
      <div class="banner offline" role="alert">
        <Unplug />
        <p>
          <b>Disconnected.</b> Start <code>{`cuecard dev ${target}`.trim()}</code> again and this page picks up where
          you left off.
        </p>
      </div>
    );
  }
  return (
    <>
      {failure && (
        <Broken title={TITLES[failure.stage] + (failure.stage === "running" ? "" : served)}>
          <FailureDetail failure={failure} />
        </Broken>
      )}
      {refusal && (
        <Broken title="The server refused to list what it has.">
          <FailureDetail failure={{ message: refusal.message }} />
          {refusal.data?.errorId && <Cause id={refusal.data.errorId} />}
        </Broken>
      )}
    </>
  );
}

function Broken({ title, children }: { title: string; children: ComponentChildren }): JSX.Element {
  return (
    <div class="banner" role="alert">
      <CircleAlert />
      <div>
        <b>{title}</b>
        {children}
      </div>
    </div>
  );
}
