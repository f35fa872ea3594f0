// What the way in offers after its steps.

import { ChevronRight } from "lucide-preact";
import type { JSX } from "preact";
import type { OptionalSource, ShellLines } from "../../../../src/apps/catalogue/contract.js";
import type { PersonalKey } from "../../../../src/apps/catalogue/sign-in/contract.js";
import type { Host } from "../../../../src/framework/hosts/host.js";
import { RETENTION_DAYS } from "../../../../src/operations/usage/types.js";
import { Link } from "../shell/link.js";
import { Pending } from "../shell/pending.js";
import { madeKeys } from "../state/keys.js";
import { contents, visit } from "../state/library.js";
import { useCatalogue } from "../state/use-catalogue.js";
import { KeyTable } from "./key-table.js";
import { PasteLines, ShellChoice } from "./paste.js";

export function OptionalSources({ host, sources }: { host: Host; sources: OptionalSource[] }): JSX.Element {
  return (
    <section>
      <h2>Add more, if you like</h2>
      <p>These are not installed until you choose them. Connect first.</p>
      {sources.map((source) => (
        <details key={source.name} class="card optional">
          <summary>
            <ChevronRight />
            <b>{source.name}</b>
            <span class="muted">{source.description}</span>
          </summary>
          <PasteLines host={host} label={`Copy the lines for ${source.name}`} lines={source} />
        </details>
      ))}
    </section>
  );
}

export function Files({ host, sync }: { host: Host; sync: ShellLines }): JSX.Element {
  return (
    <section>
      <h2>Or copy the files to your computer</h2>
      <p>
        This needs the command <code>cuecard</code>. It also brings subagents and instructions, and what it brings works
        offline. Run it again for changes.
      </p>
      <ShellChoice />
      <PasteLines host={host} label="Copy the sync command" lines={sync} />
    </section>
  );
}

export function Uploads(): JSX.Element | null {
  if (!contents.value?.cards.some(({ kind }) => kind === "skill")) return null;
  return (
    <section>
      <h2>If your host only takes uploads</h2>
      <p>
        Open <Link to={new URLSearchParams({ kind: "skill" })}>a skill</Link>, press <b>Download zip</b>, and upload
        that in the host's settings. An upload does not update itself.
      </p>
    </section>
  );
}

export function OwnKeys(): JSX.Element | null {
  const { body: keys, error } = useCatalogue<PersonalKey[]>("keys", {}, madeKeys.value);
  if (!error && !keys?.length) return null;
  return (
    <section>
      <h2>Your keys</h2>
      <p>End a key when its computer is lost, or no longer yours.</p>
      {keys ? <KeyTable keys={keys} /> : <Pending error={error} />}
    </section>
  );
}

/** People are told what is kept of them before they connect. */
export function Records(): JSX.Element | null {
  const isKnown = visit.value?.visitor !== undefined;
  const reportsUsage = contents.value?.reportsUsage;
  if (!isKnown && !reportsUsage) return null;
  return (
    <section>
      <h2>What is recorded</h2>
      {isKnown && (
        <p>
          Admins can see which version of the library each of your hosts has, and when it last asked. That is kept for{" "}
          {RETENTION_DAYS} days.
        </p>
      )}
      {reportsUsage && (
        <p>
          Your host reports which of the library's items it uses. Only their names and versions are sent, never what you
          type, and no use is kept under your name.
        </p>
      )}
    </section>
  );
}
