import type { JSX } from "preact";
import type { Card, HostGuide } from "../../../../src/apps/catalogue/contract.js";
import { ChosenSetting, chosenHost, HostTabs } from "../../ui/host-settings.js";
import { Note } from "../../ui/note.js";
import { Snippet } from "../../ui/snippet.js";
import { Pending } from "../shell/pending.js";
import { visit } from "../state/library.js";
import { useCatalogue } from "../state/use-catalogue.js";

/** How to get the library into the visitor's host, and then call `card` there. */
export function HostGuides({ card }: { card?: Card }): JSX.Element {
  const { body: guides, error } = useCatalogue<HostGuide[]>("hosts", {
    url: new URL("mcp", location.href).href,
    name: card?.listing.name ?? "",
  });
  if (!guides) return <Pending error={error} />;
  const guide = guides.find(({ host }) => host === chosenHost.value);
  const { issuer, key } = visit.value?.signIn ?? {};
  const needsKey = key && !issuer;
  return (
    <div class="connect">
      <HostTabs hosts={guides.map(({ host }) => host)} />
      {guide && (
        <section>
          <h3>Connect by MCP</h3>
          <p>
            Do this once, and every change reaches you by itself. {issuer && "Your host will ask you to sign in."}
            {needsKey && (
              <>
                Add the header <code>Authorization: Bearer YOUR-KEY</code> to the settings.
              </>
            )}
          </p>
          <ChosenSetting settings={guides} />
          {card && <Calling card={card} guide={guide} />}
        </section>
      )}
      {guide?.whyNotSynced && (
        <Note>
          <code>cuecard sync</code> cannot make a file of this for {guide.host}: {guide.whyNotSynced}.
        </Note>
      )}
      {guide?.sync && !guide.whyNotSynced && !card?.isCode && (
        <section>
          <h3>Or copy the files to your machine</h3>
          <p>
            They become {guide.host}'s own commands and skills, and work offline. Run it again for changes, or add{" "}
            <code>--watch</code>.{" "}
            {needsKey && (
              <>
                It reads your key from <code>CUECARD_TOKEN</code>.
              </>
            )}
          </p>
          <Snippet title="Run in a terminal" label="Copy the sync command" text={guide.sync} />
        </section>
      )}
    </div>
  );
}

function Calling({ card, guide: { lacksPrompts } }: { card: Card; guide: HostGuide }): JSX.Element {
  const { name } = card.listing;
  if (lacksPrompts || card.isModelOnly) {
    return <Snippet title="Then ask in a chat" label="Copy the request" text={`Use the ${card.kind} ${name}`} />;
  }
  return <Snippet title="Then type / in a chat, and pick it by its name" label="Copy the name" text={name} />;
}
