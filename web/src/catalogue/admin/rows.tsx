import { computed } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { Card } from "../../../../src/apps/catalogue/contract.js";
import type { UsageRow } from "../../../../src/operations/usage/types.js";
import { Link } from "../shell/link.js";
import { contents, isCallable } from "../state/library.js";
import { addressOf, pageOf } from "../state/route.js";
import { numberText } from "./format.js";

const PAGE = 50;

/** An admin has the figures of every prompt, but the page of only those that are theirs to see. */
const cardsByName = computed(() => {
  const cards = contents.value?.cards.filter(({ kind }) => isCallable(kind) || kind === "subagent");
  return new Map(cards?.map((card) => [`${card.kind === "subagent"} ${card.listing.name}`, card]));
});

export function cardFor({ kind, name }: UsageRow): Card | undefined {
  return cardsByName.value.get(`${kind === "subagent"} ${name}`);
}

export function RowName({ row }: { row: UsageRow }): JSX.Element {
  const { name, kind, isServed } = row;
  const card = cardFor(row);
  return (
    <>
      {card ? <Link to={addressOf(pageOf(card))}>{name}</Link> : name}{" "}
      {kind === "skill" && <span class="badge plain">Skill</span>}
      {kind === "subagent" && <span class="badge plain">Subagent</span>}
      {!isServed && <span class="badge plain">Removed</span>}
    </>
  );
}

/** The first rows of a long list, and a button for more. */
export function Paged<Row>({
  rows,
  children,
}: {
  rows: Row[];
  children: (shown: Row[]) => ComponentChildren;
}): JSX.Element {
  const [count, setCount] = useState(PAGE);
  return (
    <>
      {children(rows.slice(0, count))}
      {rows.length > count && (
        <button type="button" class="button" onClick={() => setCount(count * 3)}>
          Show more of the {numberText(rows.length)}
        </button>
      )}
    </>
  );
}

export function PersonSearch({ query, onQuery }: { query: string; onQuery: (query: string) => void }): JSX.Element {
  return (
    <input
      class="input person-search"
      type="search"
      aria-label="Find a person"
      placeholder="Find a person"
      value={query}
      onInput={({ currentTarget }) => onQuery(currentTarget.value)}
    />
  );
}

export function Figure({ label, value, outOf }: { label: string; value: number; outOf?: number }): JSX.Element {
  return (
    <div class="card">
      <dt>{label}</dt>
      <dd>
        {numberText(value)} {outOf !== undefined && <small>of {numberText(outOf)}</small>}
      </dd>
    </div>
  );
}
