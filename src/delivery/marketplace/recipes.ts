// How each host subscribes, with its own commands.

import type { ListedPlugin } from "../hosts/delivery.js";
import { withCredentials } from "./credentials.js";
import type { ShellStep } from "./shell.js";

export interface HostSubscription {
  /** The marketplace's. */
  readonly name: string;
  readonly git: URL;
  /** The endpoint that has the whole library. */
  readonly server: URL;
  /** The one that has only what is not among the host's files. */
  readonly mcp: URL;
  readonly key: string | undefined;
  readonly plugins: readonly ListedPlugin[];
}

interface Recipe {
  /** It has no marketplace, and gets its files by `cuecard sync`. */
  readonly isSynced?: true;
  /** It has one extension, which holds an optional source only if the URL names it. */
  readonly isOneExtension?: true;
  /** It keeps a plugin that has left the marketplace. So its URL names them all, and one that has left is sent empty. */
  readonly keepsWithdrawn?: true;
  /** How it gets updates, as a sentence for the person. */
  update(name: string): string;
  connect(subscription: HostSubscription): ShellStep[];
  addOptional(subscription: HostSubscription, plugin: ListedPlugin): ShellStep[];
  /** Commands that need no quotes. */
  undo(subscription: HostSubscription): string[];
}

const claude: Recipe = {
  update: () => "Claude Code updates the library by itself, soon after your first message.",
  connect({ name, git, mcp, key, plugins }) {
    const bundles = plugins.filter(({ isBundle }) => isBundle);
    return [
      { attempt: ["claude", "plugin", "marketplace", "remove", name] },
      { run: ["claude", "plugin", "marketplace", "add", withCredentials(git, key)] },
      { autoUpdate: name, variable: "CLAUDE_CONFIG_DIR", folder: ".claude" },
      ...selectors(name, bundles.length > 0 ? bundles : required(plugins)).map((plugin) => ({
        run: ["claude", "plugin", "install", plugin],
      })),
      { attempt: ["claude", "mcp", "remove", "--scope", "user", name] },
      { run: ["claude", "mcp", "add", "--scope", "user", "--transport", "http", name, mcp.href, ...header(key)] },
    ];
  },
  addOptional: ({ name }, plugin) => [{ run: ["claude", "plugin", "install", `${plugin.name}@${name}`] }],
  undo: ({ name }) => [`claude plugin marketplace remove ${name}`, `claude mcp remove --scope user ${name}`],
};

const codex: Recipe = {
  keepsWithdrawn: true,
  update: () => "Codex updates the library by itself when you open it. For a new source, paste these lines again.",
  connect: ({ name, git, mcp, key, plugins }) => [
    // Only the earlier URL can empty the plugins that have been withdrawn since.
    { attempt: ["codex", "plugin", "marketplace", "upgrade", name] },
    { attempt: ["codex", "plugin", "marketplace", "remove", name] },
    { run: ["codex", "plugin", "marketplace", "add", withCredentials(git, key, names(plugins))] },
    ...selectors(name, required(plugins)).map((plugin) => ({ run: ["codex", "plugin", "add", plugin] })),
    // Its command takes no header, but it sends a URL's password.
    { run: ["codex", "mcp", "add", name, "--url", withCredentials(mcp, key)] },
    {
      say: "The library may have hooks, which also bring its instructions. Trust them when Codex asks, or with /hooks.",
    },
  ],
  addOptional: ({ name }, plugin) => [{ run: ["codex", "plugin", "add", `${plugin.name}@${name}`] }],
  undo: ({ name, plugins }) => [
    ...selectors(name, plugins).map((plugin) => `codex plugin remove ${plugin}`),
    `codex plugin marketplace remove ${name}`,
    `codex mcp remove ${name}`,
  ],
};

const copilot: Recipe = {
  keepsWithdrawn: true,
  update: () => "Copilot CLI updates the library by itself when it starts. For a new source, paste these lines again.",
  connect: ({ name, git, mcp, key, plugins }) => [
    { attempt: ["copilot", "plugin", "marketplace", "remove", "--force", name] },
    { run: ["copilot", "plugin", "marketplace", "add", withCredentials(git, key, names(plugins))] },
    ...selectors(name, required(plugins)).map((plugin) => ({ run: ["copilot", "plugin", "install", plugin] })),
    { autoUpdate: name, variable: "COPILOT_HOME", folder: ".copilot" },
    { attempt: ["copilot", "mcp", "remove", name] },
    { run: ["copilot", "mcp", "add", "--transport", "http", ...header(key), name, mcp.href] },
  ],
  addOptional: ({ name }, plugin) => [{ run: ["copilot", "plugin", "install", `${plugin.name}@${name}`] }],
  undo: ({ name }) => [`copilot plugin marketplace remove --force ${name}`, `copilot mcp remove ${name}`],
};

const gemini: Recipe = {
  isOneExtension: true,
  update: (name) => `Gemini CLI asks before each update. To get one now, run "gemini extensions update ${name}".`,
  connect(subscription) {
    const { name, mcp, key } = subscription;
    return [
      ...installExtension(subscription, []),
      { run: ["gemini", "mcp", "add", "--scope", "user", "--transport", "http", name, mcp.href, ...header(key)] },
    ];
  },
  addOptional: (subscription, { source }) => installExtension(subscription, [source]),
  undo: ({ name }) => [`gemini extensions uninstall ${name}`, `gemini mcp remove --scope user ${name}`],
};

/** It could subscribe, but would then not start while the server is down. */
const opencode: Recipe = {
  isSynced: true,
  update: () => "To update, run the same cuecard sync again.",
  connect({ name, server, mcp, key }) {
    const header = key === undefined ? [] : ["--header", `Authorization=Bearer ${key}`];
    return [
      ...(key === undefined ? [] : [{ set: "CUECARD_TOKEN", to: key }]),
      { run: ["cuecard", "sync", server.href, "--for", "opencode"] },
      { run: ["opencode", "mcp", "add", name, "--url", mcp.href, ...header] },
    ];
  },
  addOptional: ({ server }, { source }) => [
    { run: ["cuecard", "sync", server.href, "--for", "opencode", "--with", source] },
  ],
  undo: ({ server }) => [`cuecard sync ${server.href} --for opencode --remove`],
};

export const RECIPES: ReadonlyMap<string, Recipe> = new Map(
  Object.entries({ claude, codex, copilot, gemini, opencode }),
);

export const SUBSCRIBING_HOST_IDS: readonly string[] = [...RECIPES.keys()].filter((id) => !RECIPES.get(id)?.isSynced);

function installExtension({ name, git, key }: HostSubscription, sources: string[]): ShellStep[] {
  return [
    { attempt: ["gemini", "extensions", "uninstall", name] },
    { run: ["gemini", "extensions", "install", withCredentials(git, key, sources), "--auto-update", "--consent"] },
  ];
}

function required(plugins: readonly ListedPlugin[]): ListedPlugin[] {
  return plugins.filter(({ isOptional }) => !isOptional);
}

function names(plugins: readonly ListedPlugin[]): string[] {
  return plugins.map(({ name }) => name);
}

function selectors(marketplace: string, plugins: readonly ListedPlugin[]): string[] {
  return plugins.map(({ name }) => `${name}@${marketplace}`);
}

function header(key: string | undefined): string[] {
  return key === undefined ? [] : ["--header", `Authorization: Bearer ${key}`];
}
