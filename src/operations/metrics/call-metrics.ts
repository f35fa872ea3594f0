import type { Call, Outcome } from "../../framework/core/call.js";
import type { Observer } from "../../framework/core/pipeline.js";
import { endingOf } from "../../framework/core/telemetry/facts.js";
import type { ServerInternals } from "../../framework/server/internals.js";
import { ensured } from "../../framework/support/maps.js";
import { Counts, firstNames, OTHER } from "../usage/counts.js";
import { Uses } from "../usage/uses.js";
import type { Metric, Sample } from "./exposition.js";
import { Durations } from "./histogram.js";

/** Only served prompts get a label, but a program can go on making new ones. */
const MOST_NAMES = 10_000;

/** Counts calls. No label is a client's own text, but for a bounded number of host names. */
export class CallMetrics implements Observer {
  readonly #server: ServerInternals;
  readonly #uses: Uses;
  readonly #bounded = firstNames(MOST_NAMES);
  readonly #methods = new Map<string, { outcomes: Counts; durations: Durations }>();
  readonly #usesByName = new Counts();
  readonly #usesByHost = new Counts();
  readonly #failuresByName = new Counts();

  constructor(server: ServerInternals) {
    this.#server = server;
    this.#uses = new Uses(server);
  }

  end(call: Call, outcome: Outcome): void {
    const method = this.#server.methods.route(call.method) ? call.method : OTHER;
    const { outcomes, durations } = ensured(this.#methods, method, () => ({
      outcomes: new Counts(),
      durations: new Durations(),
    }));
    const ending = endingOf(call, outcome).outcome;
    outcomes.add(ending, 1);
    durations.add((performance.now() - call.begunAt) / 1000);

    const use = this.#uses.useIn(call, outcome);
    if (use) {
      this.#usesByName.add(this.#bounded(use.subject.name), 1);
      this.#usesByHost.add(use.host, 1);
    }
    const failed = ending === "error" && this.#uses.wantedBy(call);
    if (failed) this.#failuresByName.add(this.#bounded(failed.name), 1);
  }

  metrics(): Metric[] {
    const methods = [...this.#methods];
    return [
      {
        name: "cuecard_calls_total",
        type: "counter",
        help: "Calls that have been answered.",
        samples: methods.flatMap(([method, { outcomes }]) => labelledSamples(outcomes, "outcome", { method })),
      },
      {
        name: "cuecard_call_duration_seconds",
        type: "histogram",
        help: "The time until a call's result.",
        samples: methods.flatMap(([method, { durations }]) => durations.samples({ method })),
      },
      {
        name: "cuecard_prompt_uses_total",
        type: "counter",
        help: "Uses of each prompt and skill.",
        samples: labelledSamples(this.#usesByName, "name"),
      },
      {
        name: "cuecard_prompt_failures_total",
        type: "counter",
        help: "Failed gets of each prompt and skill.",
        samples: labelledSamples(this.#failuresByName, "name"),
      },
      {
        name: "cuecard_host_uses_total",
        type: "counter",
        help: "Uses from each host.",
        samples: labelledSamples(this.#usesByHost, "host"),
      },
    ];
  }
}

function labelledSamples(counts: Counts, label: string, others?: Sample["labels"]): Sample[] {
  return [...counts].map(([key, value]) => ({ labels: { ...others, [label]: key }, value }));
}
