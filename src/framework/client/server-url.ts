import { isLoopback } from "../support/loopback.js";

export function isServerUrl(target: string): boolean {
  return /^https?:\/\//i.test(target);
}

/** One spelling for each server, under which its token and its synced files are kept. */
export function serverUrl(target: string): string {
  if (!URL.canParse(target)) throw new Error(`'${target}' is not a valid URL.`);
  const { origin, pathname, search, username, password } = new URL(target);
  if (username || password) throw new Error("A server's URL cannot hold a password. Put a token in CUECARD_TOKEN.");
  if (pathname.endsWith(".git")) throw new Error(`For a git repository, write git+${target}.`);
  return origin + (pathname === "/" ? "" : pathname) + search;
}

/** Whether what is sent there is safe from others on the network. */
export function isPrivate(url: string): boolean {
  const { protocol, hostname } = new URL(url);
  return protocol === "https:" || (protocol === "http:" && isLoopback(hostname));
}
