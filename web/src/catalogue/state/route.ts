import { computed } from "@preact/signals";
import type { Card, CardKind } from "../../../../src/apps/catalogue/contract.js";
import { type HistoryMethod, navigate, query } from "../../ui/address.js";
import { KIND_WORDS } from "../../ui/kinds.js";

export const FILTERS = ["kind", "source", "plugin", "tag", "owner"] as const;
export type Filter = (typeof FILTERS)[number];

/** What narrows the list. It stays in the address while one page after another is opened. */
const LIST_PARAMETERS = ["q", ...FILTERS];

type AddressParameters = Record<string, string | undefined>;

export const selection = computed((): { kind: CardKind; name: string } | undefined => {
  const kind = (Object.keys(KIND_WORDS) as CardKind[]).find((each) => query.value.has(each));
  return kind && { kind, name: query.value.get(kind) ?? "" };
});

export function parameter(name: string): string {
  return query.value.get(name) ?? "";
}

export function pageOf({ kind, listing }: Card): AddressParameters {
  return { [kind]: listing.name };
}

/** How the server's routes are told of a card. */
export function queryFor({ kind, listing }: Card): Record<string, string> {
  return { kind, name: listing.name };
}

/** The address of another page, beside the same list. */
export function addressOf(page: AddressParameters): URLSearchParams {
  return withChanges(new URLSearchParams([...query.value].filter(([name]) => LIST_PARAMETERS.includes(name))), page);
}

export function open(page: AddressParameters, method?: HistoryMethod): void {
  navigate(addressOf(page), method);
}

/** Changes some of the address, and stays on the page. */
export function adjust(changes: AddressParameters): void {
  navigate(withChanges(new URLSearchParams(query.value), changes), "replaceState");
}

function withChanges(parameters: URLSearchParams, changes: AddressParameters): URLSearchParams {
  for (const [name, value] of Object.entries(changes)) {
    if (value) parameters.set(name, value);
    else parameters.delete(name);
  }
  return parameters;
}
