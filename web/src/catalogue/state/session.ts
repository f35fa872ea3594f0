import { readJson } from "../../ui/use-json.js";
import { refresh, startAfresh } from "./library.js";

/** Where the browser goes to sign in at the issuer, and then come back to this very page. */
export function signInAddress(): string {
  const page = new URLSearchParams(location.search);
  page.delete("failed");
  return `catalogue/sign-in?${new URLSearchParams({ page: String(page) })}`;
}

export async function signInWithKey(key: string): Promise<void> {
  await post("catalogue/sign-in", { key });
  await refresh();
}

export async function signOut(): Promise<void> {
  await post("catalogue/sign-out", {});
  startAfresh();
}

export function post<Answer>(url: string, body: object): Promise<Answer> {
  return readJson(url, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
}
