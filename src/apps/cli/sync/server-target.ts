// A running server as sync's target.

import type { Reporting } from "../../../delivery/hosts/delivery.js";
import { ServerOrigin } from "../../../delivery/sync/origins/server.js";
import { KEY_PREFIX } from "../../../framework/access/keys.js";
import type { HttpClient } from "../../../framework/client/http-client.js";
import { signInFile } from "../../../framework/client/sign-in/stored-sign-in.js";
import type { ServerAddress } from "../../../framework/hosts/host.js";
import { sleep } from "../../../framework/support/timers.js";
import { remoteClient } from "../client.js";
import type { CallerFlags } from "../flags/caller.js";
import type { SyncTarget } from "./target.js";

/** A host that syncs as it starts is waiting, and so is any other run, for the lock. */
const PATIENCE_MS = 8000;
const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 60_000;

export async function openServer(target: string, flags: CallerFlags): Promise<SyncTarget> {
  const client = await remoteClient(target, flags, PATIENCE_MS);
  const { url } = client.endpoint;
  return {
    origin: new ServerOrigin(client),
    async address(): Promise<ServerAddress> {
      const { addressWithKey } = await import("../../../framework/hosts/settings.js");
      const key = client.endpoint.sentToken;
      if (!key?.startsWith(KEY_PREFIX)) return { url };
      // What goes into a pipe may end in a log, or before a model.
      return addressWithKey(url, process.stdout.isTTY ? key : "YOUR_KEY");
    },
    reporting(): Reporting | undefined {
      const token = client.endpoint.sentToken;
      return !token || token.startsWith(KEY_PREFIX) ? { url, keyFile: signInFile(url) } : undefined;
    },
    keepKey: async () => client.endpoint.credentials.keep?.(),
    follow: (onChange) => void keepListening(client, onChange),
    close: () => client.close(),
  };
}

/** A stream that fails says nothing: the sync that follows will meet the same error, and tell of it. */
async function keepListening(client: HttpClient, onChange: () => void): Promise<never> {
  for (let delay = FIRST_RETRY_MS; ; delay = Math.min(2 * delay, LONGEST_RETRY_MS)) {
    const openedAt = Date.now();
    await client.listen(onChange).catch(() => {});
    if (Date.now() - openedAt > delay) delay = FIRST_RETRY_MS;
    // After a server's restart, its clients should not all come back at once.
    await sleep(delay * (0.5 + Math.random()));
  }
}
