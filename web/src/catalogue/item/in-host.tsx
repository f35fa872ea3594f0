import type { JSX } from "preact";
import type { Arrival, Card } from "../../../../src/apps/catalogue/contract.js";
import type { Host } from "../../../../src/framework/hosts/host.js";
import { Note } from "../../ui/note.js";
import { Snippet } from "../../ui/snippet.js";
import { HostChoice, ownHost } from "../connect/host-choice.js";
import { Link } from "../shell/link.js";
import { Pending } from "../shell/pending.js";
import { addressOf, queryFor } from "../state/route.js";
import { useCatalogue } from "../state/use-catalogue.js";

/** What becomes of an item in the visitor's host, and how to call it there. */
export function InHost({ card }: { card: Card }): JSX.Element {
  const host = ownHost.value;
  return (
    <div class="page way-in">
      <section>
        <h2>Which host do you use?</h2>
        <HostChoice />
      </section>
      {host && <Calling key={host.id} card={card} host={host} />}
    </div>
  );
}

function Calling({ card, host }: { card: Card; host: Host }): JSX.Element {
  const { body, error } = useCatalogue<Arrival>("arrival", { ...queryFor(card), host: host.id });
  if (!body) return <Pending error={error} />;
  const { way, reason, lacks, isOptional } = body;
  const connect = <Link to={addressOf({ page: "connect" })}>connect {host.title}</Link>;
  return (
    <section>
      <h2>In {host.title}</h2>
      {way === "none" ? (
        <Note isWarning>
          This does not reach {host.title}: {reason}.
        </Note>
      ) : (
        <p>
          First {connect}, if you have not yet{isOptional ? `, and add ${card.source} there` : ""}.{" "}
          {way === "sync" && "This comes with the files that you can copy to your computer."}
        </p>
      )}
      {lacks.map((lack) => (
        <Note key={lack}>It arrives without {lack}.</Note>
      ))}
      {way !== "none" && <Call card={card} host={host} arrival={body} />}
    </section>
  );
}

function Call({ card, host, arrival }: { card: Card; host: Host; arrival: Arrival }): JSX.Element {
  if (card.kind === "instruction" || card.kind === "hooks" || card.kind === "mcp") {
    return <p>There is nothing to call: it then works by itself.</p>;
  }
  if (host.quirks.lacksPrompts || card.isModelOnly || card.kind === "subagent") {
    return (
      <Snippet title="Then ask in a chat" label="Copy the request" text={`Use the ${card.kind} ${arrival.name}`} />
    );
  }
  return <Snippet title="Then type / in a chat, and pick it by its name" label="Copy the name" text={arrival.name} />;
}
