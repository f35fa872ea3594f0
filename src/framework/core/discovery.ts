// What the server says of itself, to `server/discover` and to `initialize`.

import type { Implementation, JsonObject } from "../protocol/types.js";
import { MetaKey, SUPPORTED_VERSIONS } from "../protocol/versions.js";
import { cacheHints } from "./list-method.js";
import { type Method, namesNothing } from "./method.js";
import type { CoreOptions } from "./settings.js";

export interface SelfDescription {
  serverInfo: Implementation;
  capabilities: JsonObject;
  instructions: string | undefined;
}

/** `extensions` has the settings of each, by its id. */
export function describeServer(options: CoreOptions, extensions: ReadonlyMap<string, JsonObject>): SelfDescription {
  const { name, title, version, description, websiteUrl, icons, instructions } = options;
  // Everything is declared even while there is none of it: a handshake client reads this once, and items can come later.
  const capabilities = {
    prompts: { listChanged: true },
    tools: { listChanged: true },
    resources: { listChanged: true, subscribe: true },
    completions: {},
    logging: {},
    extensions: extensions.size > 0 ? Object.fromEntries(extensions) : undefined,
  };
  return { serverInfo: { name, title, version, description, websiteUrl, icons }, capabilities, instructions };
}

export function discoverMethod(describe: () => SelfDescription, ttlMs: number | undefined): Method {
  return {
    era: "modern",
    resolve: namesNothing,
    run(_target, _params, _ctx, call) {
      const { serverInfo, ...rest } = describe();
      const hints = cacheHints(call, ttlMs, true);
      return { supportedVersions: SUPPORTED_VERSIONS, ...rest, ...hints, _meta: { [MetaKey.serverInfo]: serverInfo } };
    },
  };
}
