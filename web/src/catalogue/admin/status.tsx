import { CircleCheck } from "lucide-preact";
import type { JSX } from "preact";
import type { LibraryStatus } from "../../../../src/operations/usage/types.js";
import { counted } from "../../ui/counted.js";
import { Note } from "../../ui/note.js";
import { ProblemList } from "../../ui/problem-list.js";
import { Channels } from "./channels.js";
import { Paged } from "./rows.js";

export function Status({
  status: { isReady, prompts, skills, releases, channels = [], problems },
}: {
  status: LibraryStatus;
}): JSX.Element {
  const stable = releases.flatMap(({ channel, commit }) => (channel === "stable" && commit) || []);
  return (
    <div class="page admin">
      <header>
        <div>
          <h1>Release and problems</h1>
          <p>
            {isReady
              ? `Serving ${counted(prompts, "prompt")} and ${counted(skills, "skill")}`
              : "Nothing is being served yet"}
          </p>
        </div>
      </header>
      {isReady && stable.length === 0 && (
        <Note>
          There is no release, since the files are served as they are on disk. Serve the repository's git URL to get
          releases and channels.
        </Note>
      )}
      {stable.length > 0 && <Channels stable={stable} channels={channels} />}
      <Paged rows={problems.toSorted((a, b) => a.severity.localeCompare(b.severity))}>
        {(shown) => (
          <section class="card">
            <h2>
              {problems.length === 0 && <CircleCheck class="fine" />}
              {problems.length > 0 ? counted(problems.length, "problem") : "No problems"}
            </h2>
            <ProblemList problems={shown} />
          </section>
        )}
      </Paged>
    </div>
  );
}
