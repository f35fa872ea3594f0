import { codeOf } from "../../../framework/support/errors.js";
import type { ServerOptions } from "../../../index.js";
import { UsageError } from "../errors.js";
import type { ServeFlags } from "./serve.js";

/** The server options that `serve`'s flags and the environment ask for. What they leave unset, a module still decides. */
export async function settingsFrom(flags: ServeFlags): Promise<Partial<ServerOptions> | undefined> {
  const secret = secretFromEnvironment();
  return unlessEmpty({
    name: flags.name,
    pageSize: flags.pageSize,
    logCalls: flags.logCalls,
    hosts: flags.hosts ? undefined : false,
    promptsAsTools: flags.promptsAsTools,
    flatten: flags.flatten,
    askMissing: flags.askMissing,
    allowedOrigins: flags.allowedOrigins,
    allowedHosts: flags.allowedHosts,
    limits: unlessEmpty({
      messageBytes: flags.maxMessageSize,
      nesting: flags.maxNesting,
      streams: flags.maxStreams,
      calls: flags.maxCalls,
      rate: flags.rateLimit,
    }),
    oauth: oauthFrom(flags),
    keys:
      flags.keys === undefined
        ? undefined
        : (await import("../../../framework/storage/key-file.js")).keyFile(flags.keys),
    secret,
    cluster: flags.http ? await clusterFrom(flags, secret !== undefined) : undefined,
  });
}

function oauthFrom(flags: ServeFlags): ServerOptions["oauth"] {
  if (!Object.keys(flags).some((flag) => flag.startsWith("oauth"))) return undefined;
  if (!flags.oauthIssuer || !flags.oauthResource)
    throw new UsageError("OAuth needs both --oauth-issuer and --oauth-resource.");
  return {
    issuer: flags.oauthIssuer,
    resource: flags.oauthResource,
    audience: flags.oauthAudience,
    audienceClaim: flags.oauthAudienceClaim,
    jwksUri: flags.oauthJwksUri,
    requiredScopes: flags.oauthScopes,
    rolesClaim: flags.oauthRolesClaim,
    permissionsClaim: flags.oauthPermissionsClaim,
  };
}

function secretFromEnvironment(): ServerOptions["secret"] {
  const { CUECARD_SECRET: current, CUECARD_PREVIOUS_SECRET: previous } = process.env;
  if (previous && !current) throw new UsageError("CUECARD_PREVIOUS_SECRET is set, but CUECARD_SECRET is not.");
  return current && previous ? [current, previous] : current || undefined;
}

async function clusterFrom(
  { redis: flag, redisPrefix: prefix }: ServeFlags,
  hasSecret: boolean,
): Promise<ServerOptions["cluster"]> {
  const url = flag ?? (process.env.CUECARD_REDIS_URL || undefined);
  if (url === undefined && prefix !== undefined)
    throw new UsageError("--redis-prefix needs --redis or CUECARD_REDIS_URL.");
  if (url === undefined) return undefined;
  if (!hasSecret)
    throw new UsageError("Redis needs CUECARD_SECRET: one long random value, the same for every replica.");
  const { redis } = await import("../../../framework/cluster/redis.js").catch((error) => {
    if (codeOf(error) !== "ERR_MODULE_NOT_FOUND") throw error;
    throw new Error("Redis needs its client, beside Cuecard. Run: npm install @redis/client");
  });
  return redis({ url, prefix });
}

/** A module that has already called its own server can take no options, but can still be served without any. */
function unlessEmpty<T extends object>(values: T): T | undefined {
  return Object.values(values).some((value) => value !== undefined) ? values : undefined;
}
