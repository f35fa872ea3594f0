import { type Command, Option } from "commander";
import { UsageError } from "../errors.js";
import { logOnlyJson } from "../terminal/json-log.js";
import { note } from "../terminal/output.js";
import { addCallerFlags, type CallerFlags } from "./caller.js";
import { readVariables, showVariablesInHelp, textFor, variableName } from "./environment.js";
import { duration, list, port, positive, rate, size, webUrl } from "./values.js";

export interface ServeFlags extends CallerFlags {
  http?: boolean;
  port?: number;
  host?: string;
  data?: string;
  watch: boolean;
  poll?: number;
  name?: string;
  pageSize?: number;
  logCalls?: boolean;
  hosts: boolean;
  public?: boolean;
  adminRoles?: string[];
  metricsPort?: number;
  promptsAsTools?: "each" | "search";
  flatten?: boolean;
  askMissing?: boolean;
  allowedOrigins?: string[];
  allowedHosts?: string[];
  keys?: string;
  catalogue?: boolean;
  catalogueClientId?: string;
  redis?: string;
  redisPrefix?: string;
  oauthIssuer?: string;
  oauthResource?: string;
  oauthAudience?: string;
  oauthAudienceClaim?: string;
  oauthJwksUri?: string;
  oauthScopes?: string[];
  oauthRolesClaim?: string;
  oauthPermissionsClaim?: string;
  maxMessageSize?: number;
  maxNesting?: number;
  maxStreams?: number;
  maxCalls?: number;
  rateLimit?: { calls: number; perMs: number };
}

const HEADINGS = { caller: "Local caller (stdio only):", http: "HTTP:", oauth: "OAuth (HTTP only):" };

const ENVIRONMENT = `
Environment:
  Each flag can come from the variable beside it. A switch takes true or false.
  Flags win. HTTP's variables count only with --http or CUECARD_HTTP=true.
  PORT                     the port, without --port
  CUECARD_SECRET           seals state that clients hold; Redis needs it
  CUECARD_PREVIOUS_SECRET  still accepted while the secret is rotated
  CUECARD_REDIS_URL        as --redis, and may hold a password`;

export function addServeFlags(command: Command): void {
  command
    .option("--name <name>", "the server's name (default: the manifest's, or the folder's)")
    .option("--no-watch", "do not follow a folder or git URL as it changes")
    .option("--poll <time>", "how often a git URL is asked for new commits (default: 30s)", duration)
    .option("--page-size <number>", "prompts a page (default: all, as some hosts read only one page)", positive)
    .option("--public", "with keys or OAuth, serve a folder that has no manifest to all who are let in")
    .option("--log-calls", "log each call to stderr, without its arguments; every line is then JSON")
    .option("--admin-roles <list>", "who may read usage and problems", list);

  addCallerFlags(command, HEADINGS.caller)
    .optionsGroup("Hosts (by default, each known host gets what works in it):")
    .option("--no-hosts", "give every client the plain protocol")
    .addOption(new Option("--prompts-as-tools <mode>", "offer every prompt as a tool").choices(["each", "search"]))
    .option("--flatten", "join each result into one user text")
    .option("--ask-missing", "ask for missing arguments in a form")

    .optionsGroup(HEADINGS.http)
    .option("--http", "serve Streamable HTTP at /mcp")
    .addOption(new Option("--port <number>", "0 picks one (default: 3000)").argParser(port).implies({ http: true }))
    .addOption(new Option("--host <address>", "where to listen (default: 127.0.0.1)").implies({ http: true }))
    .addOption(new Option("--catalogue", "serve the library's web pages at /").implies({ http: true }))
    .addOption(
      new Option("--catalogue-client-id <id>", "its OAuth client (default: it registers itself)").implies({
        catalogue: true,
        http: true,
      }),
    )
    .option("--allowed-origins <list>", "web origins that may call (default: loopback)", list)
    .option("--allowed-hosts <list>", "names that the server answers to", list)
    .option("--keys <file>", "take the keys in this file as bearer tokens")
    .option("--metrics-port <number>", "serve Prometheus's /metrics on this port", port)
    .option("--redis <url>", "act as one with the other replicas on this Redis")
    .option("--redis-prefix <text>", "sets this deployment's keys apart (default: cuecard:)")

    .optionsGroup(HEADINGS.oauth)
    .option("--oauth-issuer <url>", "the authorization server", webUrl)
    .option("--oauth-resource <url>", "this server's public URL, with /mcp", webUrl)
    .option("--oauth-audience <value>", "what tokens must be made for (default: the resource)")
    .option("--oauth-audience-claim <name>", "the claim that holds it (default: aud)")
    .option("--oauth-jwks-uri <url>", "the issuer's keys (default: discovered)", webUrl)
    .option("--oauth-scopes <list>", "scopes that every token needs", list)
    .option("--oauth-roles-claim <path>", "the claim with roles, such as realm_access.roles")
    .option("--oauth-permissions-claim <path>", "the claim with permissions")

    .optionsGroup("Limits:")
    .option("--max-message-size <size>", "of one message (default: 8MiB)", size)
    .option("--max-nesting <number>", "levels in one message (default: 128)", positive)
    .option("--max-streams <number>", "open streams (default: 20000)", positive)
    .option("--max-calls <number>", "calls under way (default: 10000)", positive)
    .option("--rate-limit <rate>", "calls per caller, such as 600/min (default: none)", rate)
    .addHelpText("after", ENVIRONMENT);
  showVariablesInHelp(command);

  // Before the flags are parsed, so that an error in one of them is JSON too.
  command.parent?.hook("preSubcommand", (program, chosen) => {
    if (chosen !== command) return;
    readVariables(command, [optionNamed("logCalls", command)]);
    if (command.opts().logCalls || program.args.includes("--log-calls")) logOnlyJson();
  });
  command.hook("preAction", () => {
    refusePassword(command.opts());
    addVariablesForTransport(command);
  });
}

function refusePassword({ redis }: ServeFlags): void {
  if (redis && URL.canParse(redis) && new URL(redis).password) {
    throw new UsageError("Other users can read a command line. Put a Redis URL with a password in CUECARD_REDIS_URL.");
  }
}

/** A flag that does nothing on the chosen transport would leave its user believing that it was in force. */
function addVariablesForTransport(command: Command): void {
  readVariables(command, [optionNamed("http", command)]);
  const flags = command.opts<ServeFlags>();
  const idleHeadings = flags.http ? [HEADINGS.caller] : [HEADINGS.http, HEADINGS.oauth];
  const isIdle = (option: Option): boolean =>
    option.long !== "--http" && idleHeadings.includes(option.helpGroupHeading ?? "");
  const idle = command.options.filter(isIdle);

  const given = idle.find((option) => option.attributeName() in flags);
  const why = flags.http ? "is for stdio. Over HTTP, OAuth or a key says who the caller is" : "needs --http";
  if (given) throw new UsageError(`${given.long} ${why}.`);
  // One environment may be shared by servers of both kinds.
  for (const option of idle.filter(textFor)) note(`${variableName(option)} is ignored, since it ${why}.`);
  readVariables(
    command,
    command.options.filter((option) => !isIdle(option)),
  );
}

function optionNamed(name: keyof ServeFlags, command: Command): Option {
  return command.options.find((option) => option.attributeName() === name) as Option;
}
