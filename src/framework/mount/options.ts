import { type AccessRules, RULE_KEYS, ruleOf } from "../access/rule.js";
import { isObject, isStringList } from "../protocol/guards.js";
import { refuseUnknownKeys } from "../support/keys.js";
import type { MaybePromise } from "../support/maybe-promise.js";

/** A program that serves MCP on stdio. It is run without a shell. */
export interface MountCommand {
  command: string;
  args?: readonly string[];
  /** Of this process's own variables it gets only the likes of `PATH` and `HOME`. */
  env?: Record<string, string>;
  cwd?: string;
}

/** The URL of a Streamable HTTP endpoint, or a command. */
export type MountTarget = string | URL | MountCommand;

export interface MountOptions extends AccessRules {
  /** With `wiki`, the prompt `review` is `wiki.review`, and the tool `find` is `wiki_find`. URIs stay as they are. */
  prefix?: string;
  /** Names or URIs as the other server has them, where `*` stands for any text. Default: everything. */
  include?: readonly string[];
  exclude?: readonly string[];
  /** The bearer token for a URL. A function is asked before each request. A caller's own token is never passed on. */
  token?: string | (() => MaybePromise<string>);
  /** Sent to a URL with each request. */
  headers?: Record<string, string>;
}

const OPTION_KEYS = ["prefix", "include", "exclude", "token", "headers", ...RULE_KEYS];
const SYNONYMS = { namespace: "prefix", authToken: "token" };
const HOW_TO_NAME = 'Give a URL such as "https://example.com/mcp", or { command, args }';

/** Throws for whatever could never work, so that only a server that is down is left to try again. */
export function checkMount(target: MountTarget, options: MountOptions): URL | MountCommand {
  try {
    checkOptions(options);
    if (typeof target === "string" || target instanceof URL) return checkUrl(String(target));
    if (options.token !== undefined || options.headers) throw new Error("a command takes its credential in env");
    return checkCommand(target);
  } catch (cause) {
    throw new TypeError(`mount(): ${(cause as Error).message}`, { cause });
  }
}

function checkOptions(options: MountOptions): void {
  refuseUnknownKeys(options, OPTION_KEYS, SYNONYMS);
  const { prefix, include = [], exclude = [], token, headers = {} } = options;
  ruleOf(options);
  if (prefix !== undefined && !/^[\w-]+$/.test(prefix)) throw new Error("a prefix is letters, digits, - and _");
  if (!isStringList(include) || !isStringList(exclude)) throw new Error("include and exclude must be lists of strings");
  if (token !== undefined && typeof token !== "function" && (typeof token !== "string" || !token)) {
    throw new Error("token must be a string that is not empty, or a function that gives one");
  }
  if (!isStringRecord(headers)) throw new Error("each of the headers must be a string");
}

function checkUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== "https:" && url?.protocol !== "http:")
    throw new Error(`that is no http(s) URL. ${HOW_TO_NAME}`);
  if (url.username || url.password) throw new Error("a URL cannot hold a password. Use the option token or headers");
  return url;
}

function checkCommand(target: MountCommand): MountCommand {
  if (typeof target?.command !== "string" || !target.command) throw new Error(`there is no command. ${HOW_TO_NAME}`);
  refuseUnknownKeys(target, ["command", "args", "env", "cwd"]);
  if (!isStringList(target.args ?? [])) throw new Error("args must be a list of strings");
  if (!isStringRecord(target.env ?? {})) throw new Error("each variable in env must be a string");
  return target;
}

function isStringRecord(value: unknown): boolean {
  return isObject(value) && isStringList(Object.values(value));
}
