import { Lock, Plug } from "lucide-preact";
import type { JSX } from "preact";
import type { Card, CardKind } from "../../../../src/apps/catalogue/contract.js";
import { Finder } from "../../list/finder.js";
import type { Row } from "../../list/item-list.js";
import { LeftOut } from "../../list/left-out.js";
import { Blank } from "../../ui/blank.js";
import { ItemIcon } from "../../ui/item-icon.js";
import { KIND_WORDS } from "../../ui/kinds.js";
import { chosenValue, facets, matches } from "../state/facets.js";
import { contents, openCard } from "../state/library.js";
import { addressOf, adjust, FILTERS, type Filter, open, pageOf, parameter } from "../state/route.js";
import { Link } from "./link.js";

const MOST_OPTIONS = 500;

export function Sidebar(): JSX.Element {
  const total = contents.value?.cards.length ?? 0;
  const items = matches.value;
  const isNarrowed = ["q", ...FILTERS].some(parameter);
  const clear = (): void => adjust(Object.fromEntries(["q", ...FILTERS].map((name) => [name, ""])));
  return (
    <nav class="sidebar" aria-label="Library">
      <Link class="button primary narrow-only start" to={addressOf({ page: "connect" })}>
        <Plug /> Use these in your AI assistant
      </Link>
      <Finder
        label="The library"
        query={parameter("q")}
        onQuery={(q) => adjust({ q })}
        items={items}
        rowOf={rowOf}
        current={openCard.value ? items.indexOf(openCard.value) : -1}
        onOpen={(card, history) => open(card ? pageOf(card) : {}, history)}
        filters={
          <div class="filters">
            {FILTERS.map((filter) => (
              <FilterSelect key={filter} filter={filter} total={total} />
            ))}
          </div>
        }
        blank={
          <Blank title={total > 0 ? "Nothing matches" : "Nothing here yet"}>
            {total > 0 ? "Try fewer words, or fewer filters." : "The library has nothing for you so far."}
          </Blank>
        }
      />
      <footer>
        <span role="status">
          {isNarrowed ? `${items.length.toLocaleString("en")} of ` : ""}
          {total.toLocaleString("en")} in the library
        </span>
        {isNarrowed && (
          <button type="button" class="link" onClick={clear}>
            Show all
          </button>
        )}
      </footer>
    </nav>
  );
}

/** A filter that could not narrow anything is left out. */
function FilterSelect({ filter, total }: { filter: Filter; total: number }): JSX.Element | null {
  const chosen = chosenValue(filter);
  const counts = facets.value[filter];
  if (!chosen && counts.every(([, count]) => count === total)) return null;
  const values = new Set([...counts.slice(0, MOST_OPTIONS).map(([value]) => value), ...(chosen ? [chosen] : [])]);
  const label = filter.charAt(0).toUpperCase() + filter.slice(1);
  return (
    <select
      class={chosen ? "input chosen" : "input"}
      aria-label={label}
      value={chosen}
      onChange={({ currentTarget }) => adjust({ [filter]: currentTarget.value })}
    >
      <option value="">{chosen ? `Any ${filter}` : label}</option>
      {[...values].sort().map((value) => (
        <option key={value} value={value}>
          {(filter === "kind" && KIND_WORDS[value as CardKind]?.title) || value}
        </option>
      ))}
    </select>
  );
}

function rowOf({ kind, listing, isRestricted, isLeftOut }: Card): Row {
  const lock = isRestricted && (
    <span class="row-lock" role="img" aria-label="Restricted" title="Not everybody can see this">
      <Lock />
    </span>
  );
  const icon = <ItemIcon kind={kind} listing={listing} />;
  return { id: `${kind} ${listing.name}`, key: listing.name, listing, icon, badge: isLeftOut ? <LeftOut /> : lock };
}
