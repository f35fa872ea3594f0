// Builds what signing in needs, and has the server take personal keys. A replica with no catalogue does this too.

import { randomUUID } from "node:crypto";
import { join, resolve } from "node:path";
import { Seal } from "../../../framework/core/asking/seal.js";
import { FolderRecords, type Records, StoreRecords } from "../../../framework/storage/records.js";
import { sparingLogger } from "../../../framework/support/sparing-logger.js";
import type { MCPServer } from "../../../index.js";
import { Identities } from "./identity.js";
import { IssuerClient, type IssuerOptions } from "./issuer-client.js";
import { Owners } from "./owners.js";
import { PersonalKeys } from "./personal-keys.js";
import type { SignOuts } from "./sessions.js";

interface SignInOptions {
  /** Without Redis, what must outlive the process is kept in its folder `sign-in`. */
  data?: string;
  client?: IssuerOptions["client"];
}

export interface SignInParts {
  signOuts: Records<SignOuts>;
  /** These two are set if the server has an issuer. */
  issuer?: IssuerClient;
  identities?: Identities;
  /** These two, if it also has a folder or Redis. */
  owners?: Owners;
  personalKeys?: PersonalKeys;
}

export async function openSignIn(server: MCPServer, { data, client }: SignInOptions): Promise<SignInParts> {
  const { internals } = server;
  const { oauth, keys, cluster, secret } = internals.settings;
  const serving = internals.start();
  const { store, bus } = serving.parts;
  const folder = data !== undefined && !cluster && (oauth || keys) ? resolve(data, "sign-in") : undefined;
  const openRecords = <Value extends object>(name: string): Records<Value> =>
    folder ? new FolderRecords(join(folder, name)) : new StoreRecords(store, `sign-in:${name}`);

  const signOuts = openRecords<SignOuts>("sign-outs");
  const { issuer: issuerUrl, resource, requiredScopes } = oauth ?? {};
  if (!oauth || !issuerUrl || !resource) return { signOuts };

  const isLasting = Boolean(folder || cluster);
  const seal = new Seal(folder ? await listSecrets([secret ?? []].flat(), openRecords("secrets")) : secret);
  const issuer = new IssuerClient({
    issuer: issuerUrl,
    resource,
    requiredScopes,
    client,
    clients: openRecords("clients"),
    seal,
    wantsRefreshToken: isLasting,
  });
  const identities = new Identities(internals, oauth, issuer);
  if (!isLasting) return { signOuts, issuer, identities };

  const logger = sparingLogger(internals.logger);
  const owners = new Owners({ records: openRecords("owners"), issuerUrl, issuer, identities, seal, logger });
  const personalKeys = new PersonalKeys({ owners, identities, bus, logger });
  serving.takeKeys(personalKeys);
  server.onClose(() => personalKeys.settle());
  return { signOuts, issuer, identities, owners, personalKeys };
}

/** A server with no secret makes one in its folder. That one goes on opening what it sealed, once a secret is given. */
function listSecrets(given: string[], records: Records<{ secret: string }>): Promise<string[]> {
  return records.withLock("own", async () => {
    const kept = await records.read("own");
    if (kept) return [...given, kept.secret];
    if (given.length > 0) return given;
    const secret = randomUUID();
    await records.write("own", { secret });
    return [secret];
  });
}
