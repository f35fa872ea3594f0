import { kindOf } from "../../framework/sources/library.js";
import { STABLE } from "../../framework/sources/published.js";
import type { MCPServer } from "../../index.js";
import type { LoadReport, Problem } from "../../library/formats/report.js";
import { librariesOf } from "../../library/reader/publisher.js";
import type { LibraryStatus } from "./types.js";

export function libraryStatus(server: MCPServer): LibraryStatus {
  const { registry } = server.internals;
  const served = registry.everything().list("prompt");
  const skills = served.filter(({ entry }) => kindOf(entry.prompt) === "skill").length;
  return {
    isReady: registry.isReady && !server.internals.isClosing,
    prompts: served.length - skills,
    skills,
    releases: registry.releases.map(({ channel = STABLE, commit = null }) => ({ channel, commit })),
    channels: librariesOf(server).flatMap(({ report }) => report.release?.channels ?? []),
    problems: librariesOf(server).flatMap(({ report }) => [...releaseProblems(report), ...report.problems]),
  };
}

/** Why the newest commit of a git URL is not the one that is served. */
function releaseProblems({ release }: LoadReport): Problem[] {
  const { faults = [], passedOver = [] } = release ?? {};
  // An older commit's errors have been mended, or are the newest one's too.
  const newest = new Map(passedOver.toReversed().map((each) => [each.ref, each]));
  return [
    ...faults.map((message): Problem => ({ id: "fetch-failed", file: ".", line: 1, severity: "error", message })),
    ...[...newest.values()].flatMap(({ ref, commit, problems }) =>
      problems.map((problem) => ({
        ...problem,
        message: `${problem.message} (so commit ${commit.slice(0, 12)} of '${ref}' is not served)`,
      })),
    ),
  ];
}
