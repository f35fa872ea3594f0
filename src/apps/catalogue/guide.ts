// How a visitor gets the library into their host.

import { SUBSCRIBING_HOST_IDS } from "../../delivery/marketplace/recipes.js";
import { hostSetup } from "../../delivery/marketplace/setup.js";
import { writeLines } from "../../delivery/marketplace/shell.js";
import { KEY_PREFIX } from "../../framework/access/keys.js";
import type { Host } from "../../framework/hosts/host.js";
import { HOSTS } from "../../framework/hosts/hosts.js";
import { addressWithKey, type HostSetting, hostSettings } from "../../framework/hosts/settings.js";
import { ErrorCode, MCPError } from "../../framework/protocol/errors.js";
import type { ServerInternals } from "../../framework/server/internals.js";
import { type HostGuide, KEY_TO_COME, type ShellLines } from "./contract.js";
import type { Visitor } from "./visitor.js";

interface GuideQuery {
  host?: string;
  /** The catalogue's address. Without OAuth, only the browser knows it. */
  url?: string;
  /** "true" if the page can make a personal key. */
  makesKey?: string;
}

const NO_KEY = "The rest needs a key, and this server makes none for you. An admin can give it --data, or you a key.";

export async function guideFor(
  server: ServerInternals,
  visitor: Visitor,
  query: GuideQuery,
): Promise<HostGuide | undefined> {
  const host = HOSTS.find(({ id }) => id === query.host);
  const { name, oauth } = server.settings;
  const url = oauth?.resource ?? (URL.canParse("mcp", query.url) ? new URL("mcp", query.url).href : undefined);
  if (!host || !url) return undefined;

  // An issuer's token would soon run out.
  const token = visitor.caller?.auth.accessToken;
  const ownKey = token?.startsWith(KEY_PREFIX) ? token : undefined;
  const key = ownKey ?? (query.makesKey === "true" ? KEY_TO_COME : undefined);
  const { where, text } = hostSettings(addressWithKey(url, key), name)[HOSTS.indexOf(host)] as HostSetting;
  const sync = (...more: string[]): ShellLines => {
    const signIn = key ? [{ set: "CUECARD_TOKEN", to: key }] : [];
    return writeLines([...signIn, { run: ["cuecard", "sync", url, "--for", host.id, ...more] }]);
  };
  const optional = visitor.view
    .sources()
    .filter(({ source }) => source.isOptional && host.folders)
    .map(({ source }) => ({ name: source.name, description: "", ...sync("--with", source.name) }));
  // Not every host can send a key.
  const holdsKey = key !== undefined && text.includes(key);
  return {
    key: holdsKey ? (ownKey ? "own" : "to come") : undefined,
    mcp: { where, text },
    sync: host.folders && sync(),
    optional,
    ...(await setupFor(server, visitor, host, key, url)),
  };
}

async function setupFor(
  server: ServerInternals,
  { caller }: Visitor,
  host: Host,
  key: string | undefined,
  endpoint: string,
): Promise<Partial<HostGuide>> {
  const hasMarketplace = SUBSCRIBING_HOST_IDS.includes(host.id);
  if (caller && !key) return { whyNoSetup: hasMarketplace ? NO_KEY : undefined };
  try {
    const found = await hostSetup(server, { host: host.id, caller, key, url: new URL(".", endpoint).href });
    if (!found) return {};
    const { optional, ...setup } = found;
    return { setup: { ...setup, needsCuecard: !hasMarketplace }, optional };
  } catch (error) {
    if (error instanceof MCPError && error.code === ErrorCode.Unavailable) return { whyNoSetup: error.message };
    throw error;
  }
}
