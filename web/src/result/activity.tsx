import type { JSX } from "preact";
import { asText } from "../../../src/framework/support/text.js";
import type { Notification } from "../mcp/types.js";

/** The progress and log lines that a handler sends while it works. */
export function Activity({ notifications, busy }: { notifications: Notification[]; busy: boolean }): JSX.Element {
  const progress = notifications.findLast(({ method }) => method === "notifications/progress")?.params;
  const logs = notifications.filter(({ method }) => method === "notifications/message");
  return (
    <>
      {busy && progress && (
        <label class="note">
          <progress value={progress.total ? progress.progress : undefined} max={progress.total} />
          {progress.message}
        </label>
      )}
      {logs.length > 0 && (
        <div class="card log" role="log">
          {logs.map(({ params }, index) => (
            <div key={index}>
              <b>{params?.level}</b> {asText(params?.data ?? "")}
            </div>
          ))}
        </div>
      )}
    </>
  );
}
