import type { Assembly } from "../../framework/server/assembly.js";
import type { MCPServer } from "../../index.js";
import { Deliveries } from "../usage/deliveries.js";
import { libraryStatus } from "../usage/status.js";
import type { Metric, Sample } from "./exposition.js";

/** What is read at each scrape. Those that begin with `process_` have the names that Prometheus's own clients use. */
export function stateMetrics(server: MCPServer, parts: Assembly | undefined): Metric[] {
  const { isReady, prompts, skills, releases, problems } = libraryStatus(server);
  const { user, system } = process.cpuUsage();
  const commits = new Map(
    releases.flatMap(({ channel, commit }) => (commit ? [[channel + commit, { channel, commit }]] : [])),
  );
  return [
    gauge("cuecard_ready", "1 while a library is being served.", Number(isReady)),
    gauge("cuecard_prompts", "Prompts in the stable channel.", prompts),
    gauge("cuecard_skills", "Skills in the stable channel.", skills),
    gauge(
      "cuecard_problems",
      "Problems in the library's files.",
      ["error", "warning"].map((severity) => ({
        labels: { severity },
        value: problems.filter((problem) => problem.severity === severity).length,
      })),
    ),
    gauge(
      "cuecard_release_info",
      "The commit that each channel is served.",
      [...commits.values()].map((labels) => ({ labels, value: 1 })),
    ),
    {
      name: "cuecard_deliveries_total",
      type: "counter",
      help: "Times that a host has taken its files, by the marketplace or by sync.",
      samples: [...Deliveries.of(server.internals).counts].map(([host, value]) => ({ labels: { host }, value })),
    },
    gauge("cuecard_calls_under_way", "Calls that wait for a handler or a client.", parts?.calls.size ?? 0),
    gauge("cuecard_open_streams", "Streams that are open for notifications.", parts?.subscriptions.size ?? 0),
    gauge("process_resident_memory_bytes", "Resident memory.", process.memoryUsage.rss()),
    gauge(
      "process_start_time_seconds",
      "When the process started, since the Unix epoch.",
      performance.timeOrigin / 1000,
    ),
    {
      name: "process_cpu_seconds_total",
      type: "counter",
      help: "User and system processor time.",
      samples: [{ value: (user + system) / 1e6 }],
    },
  ];
}

function gauge(name: string, help: string, samples: number | Sample[]): Metric {
  return { name, type: "gauge", help, samples: typeof samples === "number" ? [{ value: samples }] : samples };
}
