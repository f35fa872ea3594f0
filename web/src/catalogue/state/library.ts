// Who the visitor is, and what they may see.
import { batch, computed, signal } from "@preact/signals";
import type { CardKind, CatalogueContents, Visit } from "../../../../src/apps/catalogue/contract.js";
import { ErrorCode } from "../../../../src/framework/protocol/errors.js";
import { stored } from "../../ui/stored.js";
import { Refusal, readJson } from "../../ui/use-json.js";
import { selection } from "./route.js";

const REFRESH_MS = 60_000;

export const visit = signal<Visit | undefined>(undefined);
export const contents = signal<CatalogueContents | undefined>(undefined);
/** Why the library could not be read. */
export const failure = signal<string | undefined>(undefined);

/** The id of the visitor whose typing this tab holds. */
const tabOwner = stored("sessionStorage", "visitor", "");

export const mustSignIn = computed(() => {
  const { signIn, visitor } = visit.value ?? {};
  return Boolean(signIn?.issuer || signIn?.key) && !visitor;
});

export const openCard = computed(() => {
  const { kind, name } = selection.value ?? {};
  const named = (name && contents.value?.cards.filter(({ listing }) => listing.name === name)) || [];
  // A prompt may have become a skill since the link was made.
  return named.find((card) => card.kind === kind) ?? named.find((card) => isCallable(kind) && isCallable(card.kind));
});

export function isCallable(kind: CardKind | undefined): boolean {
  return kind === "prompt" || kind === "skill";
}

export async function refresh(): Promise<void> {
  const [who, what] = await Promise.allSettled([
    readJson<Visit>("catalogue/visit"),
    readJson<CatalogueContents>("catalogue/contents"),
  ]);
  const id = who.status === "fulfilled" ? who.value.visitor?.id : undefined;
  if (id && tabOwner.value && id !== tabOwner.value) return startAfresh(location.search);
  if (id) tabOwner.value = id;
  batch(() => {
    if (who.status === "fulfilled") visit.value = who.value;
    if (what.status === "fulfilled") contents.value = what.value;
    else if (mustSignIn.value) contents.value = undefined;
    const [reason] = [who, what].flatMap((read) => (read.status === "rejected" ? [read.reason] : []));
    failure.value = reason && !mustSignIn.value ? reasonOf(reason) : undefined;
  });
}

/** The next person at this tab must find neither what was typed nor what was shown. */
export function startAfresh(search = ""): void {
  sessionStorage.clear();
  location.replace(location.pathname + search);
}

export function reasonOf(error: unknown): string {
  if (!(error instanceof Refusal)) return "The server cannot be reached.";
  return error.status === ErrorCode.RateLimited ? "The server has had too many requests just now." : error.message;
}

/** A page that is left open holds no stream on the server. It reads again now and then, and when it is looked at. */
export function keepFresh(): void {
  const refreshIfSeen = (): unknown => document.hidden || refresh();
  document.addEventListener("visibilitychange", refreshIfSeen);
  addEventListener("online", refreshIfSeen);
  setInterval(refreshIfSeen, REFRESH_MS);
  void refresh();
}
