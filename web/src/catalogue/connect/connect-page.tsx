// The way in, for somebody who has never heard of MCP.

import type { ComponentChildren, JSX } from "preact";
import type { HostGuide } from "../../../../src/apps/catalogue/contract.js";
import type { Host } from "../../../../src/framework/hosts/host.js";
import { Note } from "../../ui/note.js";
import { Pending } from "../shell/pending.js";
import { madeKeys } from "../state/keys.js";
import { visit } from "../state/library.js";
import { useCatalogue } from "../state/use-catalogue.js";
import { DeliveryConnection, KeyConnection } from "./connection.js";
import { Files, OptionalSources, OwnKeys, Records, Uploads } from "./extras.js";
import { HostChoice, ownHost } from "./host-choice.js";
import { Paste, PasteLines, ShellChoice } from "./paste.js";

export function ConnectPage(): JSX.Element {
  const host = ownHost.value;
  return (
    <div class="page way-in">
      <header class="hero">
        <h1>Connect your host</h1>
        <p>A host is the AI assistant that you work in. Do this once, on the computer where it runs.</p>
      </header>
      <Step number={1} title="Choose your host">
        <HostChoice />
      </Step>
      {host && <ForHost key={host.id} host={host} />}
      <Uploads />
      {visit.value?.visitor?.canMakeKeys && <OwnKeys />}
      <Records />
    </div>
  );
}

function ForHost({ host }: { host: Host }): JSX.Element {
  const { body: guide, error } = useCatalogue<HostGuide>("guide", {
    host: host.id,
    url: new URL(".", location.href).href,
    makesKey: String(Boolean(visit.value?.visitor?.canMakeKeys)),
  });
  if (!guide) return <Pending error={error} />;
  const { setup, sync, optional } = guide;
  const holdsKey = guide.key === "own" || madeKeys.value[host.id];
  return (
    <>
      <Step number={2} title="Copy and paste">
        {setup ? <Lines host={host} setup={setup} /> : <Settings host={host} guide={guide} />}
        {holdsKey && <small>This holds your key, so do not share it.</small>}
      </Step>
      <Step number={3} title="See that it works">
        <Connection host={host} guide={guide} />
        <p>
          {setup ? "Then start" : "Restart"} {host.title},{" "}
          {host.quirks.lacksPrompts ? "and ask for a prompt or skill by its name." : "and type / to see what is new."}{" "}
          {setup?.update}
        </p>
      </Step>
      {!setup && sync && <Files host={host} sync={sync} />}
      {optional.length > 0 && <OptionalSources host={host} sources={optional} />}
    </>
  );
}

function Lines({ host, setup }: { host: Host; setup: NonNullable<HostGuide["setup"]> }): JSX.Element {
  return (
    <>
      <p>
        Paste all the lines at once, and press Enter.{" "}
        {setup.needsCuecard
          ? `They need the command cuecard, besides ${host.title}.`
          : `They need only ${host.title} and git.`}
      </p>
      <ShellChoice />
      <PasteLines host={host} label="Copy the lines" lines={setup} />
    </>
  );
}

function Settings({ host, guide: { mcp, key, whyNoSetup } }: { host: Host; guide: HostGuide }): JSX.Element {
  const signIn = visit.value?.signIn;
  return (
    <>
      {whyNoSetup && (
        <Note isWarning>
          <b>For now this connects only the prompts and skills.</b> {whyNoSetup}
        </Note>
      )}
      {!key && signIn?.key && !signIn.issuer && (
        <Note isWarning>
          {host.title} cannot send a key, so this server will refuse it. Upload skills to it instead.
        </Note>
      )}
      <p>
        The title says where this goes. Keep any settings that are there already.{" "}
        {!key && signIn?.issuer && `${host.title} will ask you to sign in.`}
      </p>
      <Paste host={host} title={mcp.where} label="Copy the settings" text={mcp.text} />
    </>
  );
}

/** Nothing, where the server cannot tell this person's host from anybody else's. */
function Connection({ host, guide }: { host: Host; guide: HostGuide }): JSX.Element | null {
  const made = madeKeys.value[host.id];
  if (made) return <KeyConnection key={made.id} host={host} keyId={made.id} />;
  return guide.setup && guide.key === "own" ? <DeliveryConnection host={host} /> : null;
}

function Step({
  number,
  title,
  children,
}: {
  number: number;
  title: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <section class="step">
      <h2>
        <span class="step-number">{number}</span> {title}
      </h2>
      {children}
    </section>
  );
}
