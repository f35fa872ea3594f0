import type { Keys } from "../access/keys.js";
import { type CoreOptions, DEFAULT_LIMITS, type Settings } from "../core/settings.js";
import { checkOAuth, type OAuthOptions } from "../oauth/options.js";
import { isStringList } from "../protocol/guards.js";
import { checkIcons } from "../protocol/icons.js";
import { refuseUnknownKeys } from "../support/keys.js";
import { guardedLogger, stderrLogger } from "../support/logger.js";
import type { OriginOptions } from "../transport/http/origins.js";
import { commandLogger } from "./takeover.js";

export interface ServerOptions extends CoreOptions, OriginOptions {
  /** Makes every HTTP caller show a bearer token, which gives `ctx.auth` and the roles that rules check. */
  oauth?: OAuthOptions | undefined;
  /** Takes these keys as bearer tokens, beside OAuth or alone: `keyFile("keys.json")`, from `cuecard/keys`. */
  keys?: Keys | undefined;
}

export type ServerSettings = ServerOptions & Settings;

const OPTIONS =
  `name version title description instructions websiteUrl icons allowedOrigins allowedHosts limits pageSize
  listTtlMs oauth keys hosts promptsAsTools flatten askMissing secret cluster logger logCalls tracer`.split(/\s+/);

/** Fills in the defaults, and throws for an option that cannot work. */
export function settingsOf(options: ServerOptions): ServerSettings {
  const { name, version, icons, pageSize, listTtlMs = 0, promptsAsTools, secret, cluster, oauth, keys } = options;
  const limits = { ...DEFAULT_LIMITS, ...withoutUndefined(options.limits ?? {}) };
  const { rate, ...counts } = limits;

  refuseUnknownKeys(options, OPTIONS, { auth: "oauth" });
  expect(typeof name === "string" && typeof version === "string", "name and version must be strings");
  checkIcons(icons, `Server '${name}'`);
  for (const [limit, value] of Object.entries(counts)) {
    expect(limit in DEFAULT_LIMITS, `limits.${limit} is not one of: rate, ${Object.keys(DEFAULT_LIMITS).join(", ")}`);
    expect(value > 0 || (limit === "shutdownMs" && value === 0), `limits.${limit} must be a positive number`);
  }
  if (rate) refuseUnknownKeys(rate, ["calls", "perMs"]);
  expect(!rate || (rate.calls > 0 && rate.perMs > 0), "limits.rate must be { calls, perMs }, both positive");
  expect(pageSize === undefined || (Number.isInteger(pageSize) && pageSize > 0), "pageSize must be a positive integer");
  expect(Number.isInteger(listTtlMs) && listTtlMs >= 0, "listTtlMs must be an integer, 0 or more");
  expect(!promptsAsTools || ["each", "search"].includes(promptsAsTools), 'promptsAsTools must be "each" or "search"');
  expect(typeof (options.hosts ?? true) === "boolean", "hosts must be true or false");
  for (const list of ["allowedOrigins", "allowedHosts"] as const) {
    expect(options[list] === undefined || isStringList(options[list]), `${list} must be a list of strings`);
  }
  const isOrigin = (origin: string): boolean => origin === "*" || (origin.includes("://") && URL.canParse(origin));
  expect(
    options.allowedOrigins?.every(isOrigin) ?? true,
    "allowedOrigins must hold origins, such as https://app.example.com",
  );

  const secrets = [secret ?? []].flat();
  expect(
    secret === undefined || (secrets.length > 0 && isStringList(secrets) && secrets.every(Boolean)),
    "secret must not be empty",
  );
  expect(!cluster || secrets.length > 0, "cluster needs a secret, the same on every replica, to seal requestState");
  expect(
    !options.tracer || typeof options.tracer.startActiveSpan === "function",
    'tracer must be an OpenTelemetry tracer, such as trace.getTracer("name")',
  );
  expect(keys === undefined || typeof keys?.open === "function", 'keys must be keyFile("…"), from cuecard/keys');
  if (oauth) checkOAuth(oauth);
  return { ...options, limits, logger: guardedLogger(commandLogger() ?? options.logger ?? stderrLogger) };
}

export function withoutUndefined<T extends object>(object: T): T {
  return Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined)) as T;
}

function expect(holds: boolean, rule: string): void {
  if (!holds) throw new TypeError(`MCPServer: ${rule}`);
}
