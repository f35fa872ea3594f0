// Cuecard's own hook, by which delivered files report their use.

import type { Host } from "../../framework/hosts/host.js";
import type { JsonObject } from "../../framework/protocol/types.js";
import { addTo } from "../../framework/support/maps.js";
import { quoteForShell } from "../../framework/support/shell.js";
import type { Callable, Label, Parcel, Reporting } from "./delivery.js";
import { inFolder, newFile } from "./files.js";
import { KEPT_FILES } from "./folders.js";
import { addHooks, INSTALLED_PLUGINS } from "./hooks.js";
import type { Site } from "./site.js";
import { type Address, type Sign, TABLE, usageScript } from "./usage-script.js";

interface Reporter {
  signs: Sign[];
  /** The file in which the host keeps a marketplace's URL, as the shell spells it, and the text that comes before that. */
  subscription(name: string): { settings: string; after: string };
}

const SCRIPT = "report.sh";
/** The way to its files in a plugin. */
const IN_PLUGIN = ["cuecard", "usage"] as const;

/** Codex has no tool for skills: a person mentions one, or the model reads its file. */
const MENTIONED = String.raw`field prompt | grep -oE '\$[^][ \\,;!?()]+' | sed 's/^.//; s/[.:]*$//'`;
const READ = String.raw`field command | grep -oE '[^ ]*/SKILL\.md' | sed -E 's|.*/plugins/cache/[^/]+/([^/]+)/.*/([^/]+)/SKILL.md|\1:\2|; s|/SKILL.md||; s|.*/||'`;
/** Copilot CLI puts a skill that a person has typed into the prompt. */
const INSERTED = String.raw`field transformedPrompt | grep -oE '<skill-context name=\\"[^\\]+' | cut -d '"' -f 2`;

const REPORTERS: Record<string, Reporter> = {
  claude: {
    signs: [
      { event: "UserPromptExpansion", as: "skill", names: "field command_name" },
      { event: "PostToolUse", matcher: "Skill", as: "skill", names: "field commandName", isShort: true },
      { event: "SubagentStart", as: "subagent", names: "field agent_type" },
    ],
    subscription: (name) => ({
      settings: `\${CLAUDE_CONFIG_DIR:-$HOME/.claude}/plugins/known_marketplaces.json`,
      after: `"${name}": {`,
    }),
  },
  codex: {
    signs: [
      { event: "UserPromptSubmit", as: "skill", names: MENTIONED, sameUse: "turn_id" },
      { event: "PostToolUse", matcher: "Bash", as: "skill", names: READ, sameUse: "turn_id" },
      { event: "SubagentStart", as: "subagent", names: "field agent_type" },
    ],
    subscription: (name) => ({ settings: `\${CODEX_HOME:-$HOME/.codex}/config.toml`, after: `[marketplaces.${name}]` }),
  },
  copilot: {
    signs: [
      { event: "userPromptTransformed", as: "skill", names: INSERTED, isShort: true },
      { event: "postToolUse", matcher: "skill", as: "skill", names: "field skill", isShort: true },
      { event: "subagentStart", as: "subagent", names: "field agentName", isShort: true },
    ],
    subscription: (name) => ({ settings: `\${COPILOT_HOME:-$HOME/.copilot}/settings.json`, after: `"${name}": {` }),
  },
  gemini: {
    signs: [
      { event: "AfterTool", matcher: "activate_skill", as: "skill", names: "field name", isShort: true },
      { event: "AfterTool", matcher: "invoke_agent", as: "subagent", names: "field agent_name", isShort: true },
    ],
    subscription: (name) => ({
      settings: `\${GEMINI_CLI_HOME:-$HOME}/.gemini/extensions/${name}/.gemini-extension-install.json`,
      after: '"source"',
    }),
  },
};

export function canReport({ id }: Host): boolean {
  return Object.hasOwn(REPORTERS, id);
}

/** Of the hook's plugin, or else of its files. */
export function usageHookName(library: string): string {
  return `${library.slice(0, 50)}-usage`;
}

interface UsageHook {
  host: Host;
  /** The marketplace's name. */
  library: string;
  /** All that the host gets. */
  parcels: readonly Parcel[];
  /** Absent for a host that subscribes. */
  reporting?: Reporting;
  /** The plugin that has the table of items, if the hook's own must not change with them. */
  tableIn?: string;
}

export function addUsageHook(site: Site, hook: UsageHook): void {
  const { host, library, reporting, tableIn } = hook;
  const { signs, subscription } = REPORTERS[host.id] as Reporter;
  const address: Address = reporting
    ? { url: new URL(`hosts/${host.id}/usage`, reporting.url).href, keyFile: reporting.keyFile }
    : { host: host.id, ...subscription(library) };
  const table = tableIn ? `../../${INSTALLED_PLUGINS}/${tableIn}/*/${IN_PLUGIN.join("/")}/${TABLE}` : TABLE;
  const texts = { [SCRIPT]: usageScript(signs, address, table), ...(!tableIn && { [TABLE]: writeTable(hook) }) };
  const { label, folder } = addFiles(site, hook, texts);

  const isInPlugin = site.target.way === "plugin";
  const path = site.spell(host, `${folder}/${SCRIPT}`, "settings");
  const entries = new Map<string, JsonObject[]>();
  for (const [index, { event, matcher }] of signs.entries()) {
    // Some hosts take a failure, such as that of a missing file, for an order to stop.
    const command = `sh ${isInPlugin ? `"${path}"` : quoteForShell(path)} ${index}; exit 0`;
    const entry =
      host.id === "copilot" ? { type: "command", bash: command } : { hooks: [{ type: "command", command }] };
    addTo(entries, event, { ...(matcher && { matcher }), ...entry });
  }
  addHooks(site, host, label, label.name, Object.fromEntries(entries));
}

/** In the plugin that `tableIn` names. */
export function addUsageTable(site: Site, hook: UsageHook): void {
  addFiles(site, hook, { [TABLE]: writeTable(hook) });
}

function addFiles(
  site: Site,
  { host, library }: UsageHook,
  texts: Record<string, string>,
): { label: Label; folder: string } {
  const name = usageHookName(library);
  const label: Label = { id: name, kind: "hooks", name, source: library };
  const [folder, place] = site.target.way === "plugin" ? IN_PLUGIN : [`.${KEPT_FILES}`, `${name}-${host.id}`];
  const write = async () => {
    const files = Object.entries(texts).map(([path, text]) => newFile(path, text));
    return { files: inFolder(place, files), runsCommands: true };
  };
  site.add({ hosts: [host], folder: site.locate(host, folder), place, label, needs: [], inputs: texts, write });
  return { label, folder: `${folder}/${place}` };
}

/** A line for each name that a host may tell of, with the report to send. The first that fits is taken. */
function writeTable({ host, parcels }: UsageHook): string {
  const callables = parcels.flatMap(({ hosts, callables }) => (hosts.includes(host) ? callables : []));
  const line = ({ as, label: { kind, name }, version }: Callable, form: string, called: string): string =>
    `${as}\t${form}\t${called.replace(/\s/g, " ")}\t${JSON.stringify({ kind, name, version })}\n`;
  const full = callables.map((each) => line(each, "full", each.plugin ? `${each.plugin}:${each.name}` : each.name));
  const short = callables.flatMap((each) => (each.plugin ? line(each, "short", each.name) : []));
  return [...full, ...short].join("");
}
