import { Plug } from "lucide-preact";
import type { JSX } from "preact";
import type { CardKind } from "../../../../src/apps/catalogue/contract.js";
import { countedKind } from "../../ui/kinds.js";
import { chosenValue, facets } from "../state/facets.js";
import { contents, visit } from "../state/library.js";
import { addressOf, type Filter } from "../state/route.js";
import { Link } from "./link.js";
import { ReleaseText } from "./release.js";

const names = new Intl.ListFormat("en");

const MOST_CHIPS = 18;
const HEADINGS: [Filter, string][] = [
  ["source", "Sources"],
  ["plugin", "Plugins"],
  ["tag", "Tags"],
  ["owner", "Owners"],
];

export function Home(): JSX.Element {
  const { description, release, cards = [] } = contents.value ?? {};
  const counts = facets.value.kind.map(([kind, count]) => countedKind(count, kind as CardKind));
  const groups = HEADINGS.filter(([filter]) => facets.value[filter].some(([, count]) => count < cards.length));
  return (
    <div class="page">
      <header class="hero">
        <h1>{visit.value?.title}</h1>
        {description && <p>{description}</p>}
        <p>
          {names.format(counts) || "Nothing"} for you to use
          {release?.commit && (
            <>
              , from <ReleaseText {...release} />
            </>
          )}
          .
        </p>
      </header>
      <div class="card offer">
        <div>
          <b>Use them in your AI assistant</b>
          <p class="muted">Choose yours, copy a few lines, and paste them. It takes a minute.</p>
        </div>
        <Link class="button primary" to={addressOf({ page: "connect" })}>
          <Plug /> Get started
        </Link>
      </div>
      {groups.length > 0 && (
        <section>
          <h2>Browse</h2>
          <dl class="card facets">
            {groups.map(([filter, heading]) => (
              <div key={filter}>
                <dt>{heading}</dt>
                <dd class="chips">
                  {facets.value[filter].slice(0, MOST_CHIPS).map(([value, count]) => {
                    const isChosen = chosenValue(filter) === value;
                    return (
                      <Link
                        key={value}
                        class={isChosen ? "chip chosen" : "chip"}
                        to={addressOf({ [filter]: isChosen ? "" : value })}
                      >
                        {value} <small>{count.toLocaleString("en")}</small>
                      </Link>
                    );
                  })}
                </dd>
              </div>
            ))}
          </dl>
        </section>
      )}
    </div>
  );
}
