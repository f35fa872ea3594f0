import { signal } from "@preact/signals";
import type { NewPersonalKey } from "../../../../src/apps/catalogue/sign-in/contract.js";
import { post } from "./session.js";

/** The keys that this page has made, by the host that each is for. They are never stored, so a reload forgets them. */
export const madeKeys = signal<Partial<Record<string, NewPersonalKey>>>({});

export async function makeKey(host: { id: string; title: string }): Promise<void> {
  const made = await post<NewPersonalKey>("catalogue/keys", { label: host.title });
  madeKeys.value = { ...madeKeys.value, [host.id]: made };
}

export async function endKey(id: string): Promise<void> {
  await post("catalogue/keys/end", { id });
  madeKeys.value = Object.fromEntries(Object.entries(madeKeys.value).filter(([, made]) => made?.id !== id));
}
