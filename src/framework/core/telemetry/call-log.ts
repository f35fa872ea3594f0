import { versionOf } from "../../sources/entry.js";
import type { Logger } from "../../support/logger.js";
import type { Observer } from "../pipeline.js";
import { endingOf, quoted, sessionOf, subjectOf } from "./facts.js";
import { remoteSpanOf } from "./propagation.js";

/** `logCalls`: one line for each call. */
export function logObserver(logger: Logger): Observer {
  return {
    end(call, outcome) {
      const { method, client, caller, entry } = call;
      const span = call.span?.spanContext();
      const fields = {
        method: quoted(method),
        ...subjectOf(call),
        version: entry && versionOf(entry),
        ...endingOf(call, outcome),
        durationMs: Math.round((performance.now() - call.begunAt) * 1000) / 1000,
        userId: caller?.userId,
        client: quoted(client.info.name),
        protocol: quoted(client.version),
        session: sessionOf(call),
        traceId: (span ?? remoteSpanOf(call.meta))?.traceId,
        spanId: span?.spanId,
      };
      logger.info(fields, "Answered a call");
    },
  };
}
