// The lines that connect a host to the marketplace.

import type { Caller } from "../../framework/access/caller.js";
import { HOSTS } from "../../framework/hosts/hosts.js";
import type { ServerInternals } from "../../framework/server/internals.js";
import { marketplaceName } from "../hosts/names.js";
import { Marketplace } from "./marketplace.js";
import { type HostSubscription, RECIPES } from "./recipes.js";
import { type OptionalSource, type ShellLines, writeLines } from "./shell.js";

interface SetupRequest {
  host: string;
  caller: Caller | undefined;
  /** It is only put into the text. Absent on a server that has no sign-in. */
  key: string | undefined;
  /** Where `hosts/…` begins, such as https://prompts.example.com/. */
  url: string;
}

export interface HostSetup extends ShellLines {
  optional: OptionalSource[];
  /** How this host gets updates, in a sentence. */
  update: string;
}

/** Gives nothing for a host that has no lines. Rejects with an `MCPError` while the marketplace cannot be had. */
export async function hostSetup(server: ServerInternals, request: SetupRequest): Promise<HostSetup | undefined> {
  const { caller, key, url } = request;
  const host = HOSTS.find(({ id }) => id === request.host);
  const recipe = RECIPES.get(request.host);
  if (!host || !recipe) return undefined;

  const marketplace = Marketplace.of(server);
  if (!recipe.isSynced) await marketplace.requireGit();
  const { plugins } = await marketplace.editionFor({ host, caller });
  const subscription: HostSubscription = {
    name: marketplaceName(marketplace.libraryName),
    git: new URL(`hosts/${host.id}.git`, url),
    server: new URL("mcp", url),
    mcp: new URL(`hosts/${host.id}/mcp`, url),
    key,
    plugins,
  };
  const update = recipe.update(subscription.name);
  const undo = `To undo this, run: ${recipe.undo(subscription).join("; ")}`;
  return {
    ...writeLines([...recipe.connect(subscription), { say: update }, { say: undo }]),
    optional: plugins
      .filter(({ isOptional }) => isOptional)
      .map((plugin) => ({
        name: plugin.name,
        description: plugin.description ?? "",
        ...writeLines(recipe.addOptional(subscription, plugin)),
      })),
    update,
  };
}
