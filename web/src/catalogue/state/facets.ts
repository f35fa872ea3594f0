// The ways to narrow the list.
import { computed, effect } from "@preact/signals";
import type { Card } from "../../../../src/apps/catalogue/contract.js";
import { OwnMetaKey } from "../../../../src/framework/protocol/versions.js";
import { countsOf } from "../../../../src/framework/support/maps.js";
import { tagsOf } from "../../call/item.js";
import { entryFor, search } from "../../list/search.js";
import { contents } from "./library.js";
import { FILTERS, type Filter, parameter } from "./route.js";

export const VALUES_OF: Record<Filter, (card: Card) => string[]> = {
  kind: ({ kind }) => [kind],
  source: ({ source }) => (source ? [source] : []),
  plugin: ({ plugin }) => (plugin ? [plugin] : []),
  tag: ({ listing }) => [...new Set(tagsOf(listing).map(plainTag))],
  owner: ownersOf,
};

/** `Writing`, `writing` and `#writing` are one tag. */
function plainTag(tag: string): string {
  return tag.replace(/^#/, "").toLowerCase();
}

/** A header's list of owners comes as one text, with commas. */
function ownersOf({ listing }: Card): string[] {
  const written = [listing._meta?.[OwnMetaKey.owner]].flat().filter((owner) => typeof owner === "string");
  const owners = written.flatMap((text) => text.split(",")).map((owner) => owner.trim());
  return [...new Set(owners)].filter(Boolean);
}

/** The value that the address gives a filter. */
export function chosenValue(filter: Filter): string {
  return filter === "tag" ? plainTag(parameter(filter)) : parameter(filter);
}

const cards = computed(() => contents.value?.cards ?? []);

/** Each value that a filter can take, with how many have it, the commonest first. */
export const facets = computed(() => {
  const valuesOf = (filter: Filter): [string, number][] =>
    [...countsOf(cards.value.flatMap(VALUES_OF[filter]))].sort((a, b) => b[1] - a[1]);
  return Object.fromEntries(FILTERS.map((filter) => [filter, valuesOf(filter)])) as Record<Filter, [string, number][]>;
});

// As text, so that opening a page, which changes the address too, does not search again.
const words = computed(() => parameter("q"));
const chosen = computed(() => JSON.stringify(FILTERS.map((filter) => [filter, chosenValue(filter)])));

const index = computed(() =>
  cards.value.map((card) =>
    entryFor(card, card.listing, [card.source, card.plugin, ...VALUES_OF.owner(card)].join("\n")),
  ),
);

// Made just after the list has been drawn, so that neither the first page nor the first key waits for it.
effect(() => {
  if (cards.value.length > 0) requestAnimationFrame(() => setTimeout(() => index.peek()));
});

export const matches = computed(() => {
  const filters = (JSON.parse(chosen.value) as [Filter, string][]).filter(([, value]) => value);
  const found = words.value ? search(index.value, words.value) : cards.value;
  return found.filter((card) => filters.every(([filter, value]) => VALUES_OF[filter](card).includes(value)));
});
