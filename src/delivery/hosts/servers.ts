// MCP servers' settings, in each host's format.

import type { Host } from "../../framework/hosts/host.js";
import { isObject, isStringList } from "../../framework/protocol/guards.js";
import type { JsonObject } from "../../framework/protocol/types.js";
import { messageOf } from "../../framework/support/errors.js";
import { filesFor } from "./folders.js";
import type { ItemOffer } from "./offers.js";
import { pointedSettings, replaceInStrings } from "./references.js";
import type { Site } from "./site.js";

/** What all hosts can say of a server. A variable of the environment is spelt `${NAME}`. */
interface McpEntry {
  command?: string;
  args?: string[];
  env?: JsonObject;
  cwd?: string;
  url?: string;
  type?: "http" | "sse";
  headers?: JsonObject;
  /** Set if only these of its tools may be used. */
  tools?: string[];
}

const VARIABLE = /\$\{(?!\w*PLUGIN_ROOT|extensionPath)(\w+)(?::-[^}]*)?\}/g;
const UNMATCHED = /\$\{(?:user_config\.|input:|\{|CLAUDE_(?!PLUGIN_ROOT))/;

/** Each throws for a server that its host could only be given with more tools, or not at all. */
const WRITERS: Record<string, (server: McpEntry) => JsonObject> = {
  claude: (server) => withAllTools(withoutFolder(server)),
  copilot: ({ tools = ["*"], type = "stdio", ...rest }) => ({ type, ...rest, tools }),
  gemini: ({ tools, ...rest }) => ({ ...rest, includeTools: tools }),
  cursor: (server) => withVariables(withAllTools(withoutFolder(server)), "${env:$1}"),
  vscode: (server) => withVariables({ type: "stdio", ...withAllTools(server) }, "${env:$1}"),
  opencode(server) {
    const { command, args = [], env, url, headers } = withAllTools(withoutFolder(server));
    const entry = url
      ? { type: "remote", url, headers }
      : { type: "local", command: [command, ...args], environment: env };
    return withVariables(entry, "{env:$1}");
  },
  codex: (server) => forCodex(fromPluginFolder(server)),
};

export function placeServers(site: Site, offer: ItemOffer, hosts: readonly Host[]): void {
  const { label } = offer;
  for (const [path, readers] of site.byPlace(hosts, ({ mcp }) => mcp?.file)) {
    const [host] = readers as [Host];
    const { mcp } = site.folders(host);
    if (!path || !mcp) {
      site.leaveOut(label, readers, "there is no file for it in this scope");
      continue;
    }
    const file = site.locate(host, path);
    const format = path.endsWith(".toml") ? "toml" : "json";
    const servers = Object.entries(pointedSettings(site, offer, readers));
    for (const [name, settings] of servers) {
      try {
        const value = convertServer(Object(settings), offer.dialect, host);
        if (!site.claim(`${file} ${name}`)) throw new Error("another server has its name");
        site.addPart({ file, label, hosts: readers, format, path: [mcp.key, name], value });
      } catch (error) {
        site.leaveOut(label, readers, messageOf(error), servers.length > 1 ? `the server '${name}'` : undefined);
      }
    }
  }
}

function convertServer(settings: JsonObject, writtenFor: string, host: Host): JsonObject {
  if (writtenFor === host.id) return settings;
  const write = WRITERS[host.id] ?? WRITERS[filesFor(host).format];
  return JSON.parse(JSON.stringify(write?.(readServer(settings))));
}

function readServer(written: JsonObject): McpEntry {
  if (UNMATCHED.test(JSON.stringify(written))) throw new Error("it needs values that only its own host fills in");
  const settings = replaceInStrings(written, (text) => text.replace(/\$\{env:(\w+)\}/g, "${$1}"));
  const { command, args, env, cwd, type, headers = settings.http_headers } = settings;
  if (settings.disabled === true || settings.enabled === false) throw new Error("it is turned off");
  if (settings.excludeTools ?? settings.disabled_tools) throw new Error("its list of forbidden tools is not converted");
  const listed = settings.tools ?? settings.includeTools ?? settings.enabled_tools;
  const tools = isStringList(listed) && !listed.includes("*") ? listed : undefined;
  const url = settings.url ?? settings.httpUrl;
  if (typeof url === "string") {
    return { type: type === "sse" ? "sse" : "http", url, headers: isObject(headers) ? headers : undefined, tools };
  }
  if (typeof command !== "string") throw new Error("it has neither a command nor a URL");
  return {
    command,
    args: isStringList(args) ? args : [],
    env: isObject(env) ? env : undefined,
    cwd: typeof cwd === "string" ? cwd : undefined,
    tools,
  };
}

function withAllTools({ tools, ...rest }: McpEntry): Omit<McpEntry, "tools"> & JsonObject {
  if (tools) throw new Error("the host cannot keep it to the tools that it lists");
  return rest;
}

/** That does no harm to a server whose program is named by its whole path in that folder. */
function withoutFolder({ cwd, ...rest }: McpEntry): McpEntry {
  if (cwd && ![rest.command, ...(rest.args ?? [])].some((word) => word?.startsWith(cwd))) {
    throw new Error("the host cannot start it in a folder of its own");
  }
  return rest;
}

function withVariables(entry: JsonObject, spelling: string): JsonObject {
  return replaceInStrings(entry, (text) => text.replace(VARIABLE, spelling));
}

/** Codex does not fill in a plugin's root here, but takes `cwd` from it. */
function fromPluginFolder(server: McpEntry): McpEntry {
  const root = "${PLUGIN_ROOT}";
  if (!JSON.stringify(server).includes(root)) return server;
  return { ...replaceInStrings({ ...server }, (text) => text.replaceAll(root, ".")), cwd: "." };
}

/** Codex fills in no variable. It can only pass one on whole, or send one as a header. */
function forCodex({ type, tools, env = {}, headers = {}, ...rest }: McpEntry): JsonObject {
  if (type === "sse") throw new Error("Codex has no SSE transport");
  const variableIn = (value: unknown): string | undefined => /^\$\{(\w+)(?::-)?\}$/.exec(String(value))?.[1];
  const entry: JsonObject = { ...rest, enabled_tools: tools };
  const set = (table: string, key: string, value: unknown): void => {
    entry[table] = { ...Object(entry[table]), [key]: value };
  };
  const passedOn = Object.keys(env).filter((name) => variableIn(env[name]) === name);
  if (passedOn.length > 0) entry.env_vars = passedOn;
  for (const [name, value] of Object.entries(env)) if (!passedOn.includes(name)) set("env", name, value);
  for (const [name, value] of Object.entries(headers)) {
    const token = /^authorization$/i.test(name) && variableIn(String(value).replace(/^Bearer /, ""));
    if (token && !variableIn(value)) entry.bearer_token_env_var = token;
    else if (variableIn(value)) set("env_http_headers", name, variableIn(value));
    else set("http_headers", name, value);
  }
  if (JSON.stringify(entry).search(VARIABLE) !== -1) throw new Error("Codex would not fill in its variables");
  return entry;
}
