import { isChange } from "../../../delivery/sync/outcome.js";
import type { SyncReport } from "../../../delivery/sync/sync.js";
import { SignInError } from "../../../framework/client/sign-in/grant.js";
import { messageOf } from "../../../framework/support/errors.js";
import { complain, note, paint, printLines } from "../terminal/output.js";
import type { SyncTarget } from "./target.js";

/** Nothing tells of a change to the user's roles, or of one on a server that has no stream of notifications. */
const POLL_MS = 60_000;

/** Syncs for ever. After the first run, it speaks only when something has changed, or has newly gone wrong. */
export async function watch(
  target: SyncTarget,
  run: () => Promise<SyncReport>,
  tell: (report: SyncReport) => Promise<unknown>,
): Promise<never> {
  let troubles: string | undefined;
  const runOnce = async (): Promise<void> => {
    const earlier = troubles;
    const report = await run().catch((error) => {
      // To try again would open a page in the browser every few minutes.
      if (error instanceof SignInError) throw error;
      return messageOf(error);
    });
    const hasFailed = typeof report === "string";
    troubles = hasFailed ? report : troublesIn(report);
    if (troubles === earlier && (hasFailed || !report.outcomes.some(isChange))) return;
    if (earlier !== undefined) await printLines(["", paint("dim", new Date().toLocaleString())]);
    await (hasFailed ? complain("error", report) : tell(report));
  };

  await runOnce();
  let wake = (): void => {};
  const nextChange = (): Promise<void> =>
    new Promise((resolve) => {
      wake = resolve;
    });
  let change = nextChange();
  setInterval(() => wake(), POLL_MS);
  target.follow(() => wake());
  note("Watching for changes. Press Ctrl+C to stop.");
  for (;;) {
    await change;
    // Any number of changes during a run lead to one more.
    change = nextChange();
    await runOnce();
  }
}

function troublesIn({ outcomes, omissions, faults }: SyncReport): string {
  const stopped = outcomes.flatMap(({ path, reason }) => (reason ? [path, reason] : []));
  return JSON.stringify([faults, stopped, omissions.map(({ label, reason }) => [label.id, reason])]);
}
