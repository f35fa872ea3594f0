// How a visitor gets the library into their host.

import { hostSetup, MARKETPLACE_HOSTS } from "../../delivery/marketplace/index.js";
import { writeLines } from "../../delivery/marketplace/shell.js";
import { KEY_PREFIX } from "../../framework/access/keys.js";
import type { Host } from "../../framework/hosts/host.js";
import { HOSTS } from "../../framework/hosts/hosts.js";
import { addressWithKey, type HostSetting, hostSettings } from "../../framework/hosts/settings.js";
import { ErrorCode, MCPError } from "../../framework/protocol/errors.js";
import type { ServerInternals } from "../../framework/server/internals.js";
import { type HostGuide, KEY_TO_COME } from "./contract.js";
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
  const sync = [
    ...(key ? [{ set: "CUECARD_TOKEN", to: key }] : []),
    { run: ["cuecard", "sync", url, "--for", host.id] },
  ];
  return {
    key: key === undefined ? undefined : ownKey ? "own" : "to come",
    mcp: { where, text },
    sync: host.folders && writeLines(sync),
    ...(await setupFor(server, visitor, host, key, url)),
  };
}

async function setupFor(
  server: ServerInternals,
  { caller }: Visitor,
  host: Host,
  key: string | undefined,
  endpoint: string,
): Promise<Pick<HostGuide, "setup" | "whyNoSetup">> {
  const hasMarketplace = MARKETPLACE_HOSTS.includes(host.id);
  if (caller && !key) return { whyNoSetup: hasMarketplace ? NO_KEY : undefined };
  try {
    const setup = await hostSetup(server, { host: host.id, caller, key, url: new URL(".", endpoint).href });
    return { setup: setup && { ...setup, needsCuecard: !hasMarketplace } };
  } catch (error) {
    if (error instanceof MCPError && error.code === ErrorCode.Unavailable) return { whyNoSetup: error.message };
    throw error;
  }
}
