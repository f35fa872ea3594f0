import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { json, KIT, md, skill, under } from "../delivery/support.js";
import { DRIVERS } from "./support/drivers.js";
import { CLI, machine } from "./support/machine.js";
import { afterOwnInstall, afterSync } from "./support/plugins.js";
import { openTerminal } from "./support/terminal.js";

const HOSTS = ["claude", "codex", "copilot", "gemini", "opencode"];
const SCOUT = "You scout ahead";
const TONE = "Answer as a pirate would.";
/** Longer than any host lets a hook's output be. */
const LONG = `${"Keep each line short, and say why.\n".repeat(700)}That is the last rule.`;

/** Its MCP server leaves a file to show that it was started. */
const LIBRARY = under("lib", {
  "cuecard.yaml": "name: acme\nsources:\n  kit: { path: kit, allow: [hooks, mcp] }\n  team: { path: team }\n",
  ...under("kit", KIT),
  "kit/.mcp.json": json({ mcpServers: { probe: { command: "sh", args: ["${CLAUDE_PLUGIN_ROOT}/probe.sh"] } } }),
  "kit/probe.sh": 'touch "$HOME/server-started"',
  "team/rules/tone.md": TONE,
  "team/rules/long.md": LONG,
  "team/rules/go.md": md("description: About Go\npaths: ['**/*.go']", "Run gofmt."),
  "team/skills/launch/SKILL.md": skill("launch", "Launch the rocket.", "disable-model-invocation: true"),
});

const task = { description: "Look", prompt: "Look around" };
/** How each host's model starts a subagent. */
const STARTING = {
  claude: (name) => ({ tool: /^Agent$/, args: { ...task, subagent_type: name, run_in_background: false } }),
  codex: (name) => ({ tool: /^spawn_agent$/, args: { agent_type: name, message: task.prompt } }),
  copilot: (name) => ({ tool: /^task$/, args: { ...task, name: "look", agent_type: name } }),
  gemini: (name) => ({ tool: /^invoke_agent$/, args: { agent_name: name, prompt: task.prompt } }),
  opencode: (name) => ({ tool: /^task$/, args: { ...task, subagent_type: name } }),
};

const textOf = ({ body }) => JSON.stringify(body);

/** One turn, in which the model starts the subagent. Gives every request, the subagent's among them. */
async function converse(computer, host, { subagent, text = "hello", command, flags = [], env: more = {}, prepare }) {
  const start = (request) => (textOf(request).includes(SCOUT) ? undefined : STARTING[host](subagent));
  const wait = ({ results: [started] }) => ({
    tool: /^wait_agent$/,
    args: { targets: [JSON.parse(started).agent_id] },
  });
  const steps = subagent ? [start, ...(host === "codex" ? [wait] : [])] : [];
  const { model, env } = await computer.setUp(host, { steps });
  await prepare?.(env);
  const { stdout, stderr } = await computer.run(host, [...DRIVERS[host].print(command, text), ...flags], {
    ...env,
    ...more,
  });
  expect(model.failures).toEqual([]);
  expect(model.requests.length, stdout + stderr).toBeGreaterThan(0);
  return model.requests;
}

function expectArrival(host, requests) {
  const first = textOf(requests[0]);
  for (const text of [TONE, "That is the last rule."]) expect(first.split(text), text).toHaveLength(2);
  expect(first).not.toMatch(/Run gofmt|About launch|launch: \(file/);

  const scouts = requests.find((request) => textOf(request).includes(SCOUT));
  expect(scouts, "the subagent's request").toBeDefined();
  // Codex cannot take a tool from a subagent.
  if (host !== "codex")
    expect(scouts.tools.map(({ name }) => name).join()).not.toMatch(/bash|shell|edit|write|create|replace|fetch/i);
}

test.each(HOSTS)(
  "after sync, %s starts a library's subagent, and has its instructions from the start",
  async (host) => {
    const computer = machine(LIBRARY);
    const { model } = await computer.setUp(host);
    model.stop();
    const sync = () => computer.run(process.execPath, [CLI, "sync", join(computer.home, "lib"), "--for", host]);
    const requests = await converse(computer, host, {
      subagent: host === "claude" ? "kit:scout" : "scout",
      prepare: sync,
    });
    expectArrival(host, requests);
    expect(() => readFileSync(join(computer.home, "server-started"))).not.toThrow();
  },
);

describe("from an export", () => {
  async function install(computer, host, env) {
    const out = join(computer.home, "out");
    const run = async (program, ...args) => expect(await computer.run(program, args, env)).toMatchObject({ code: 0 });
    await run(process.execPath, CLI, "export", join(computer.home, "lib"), out, "--for", host);
    if (host === "opencode") return;
    if (host === "gemini") return run(host, "extensions", "install", out, "--consent");
    if (host === "codex") await run(host, "features", "enable", "plugins");
    await run(host, "plugin", "marketplace", "add", out);
    for (const name of { claude: ["acme"], codex: ["kit", "team", "acme-hooks"], copilot: ["kit", "team"] }[host]) {
      await run(host, "plugin", host === "codex" ? "add" : "install", `${name}@acme`);
    }
  }

  const TURNS = {
    claude: { subagent: "kit:scout" },
    // Its plugins have no subagents, so a skill stands for it. A person would trust the plugin's hook once, in /hooks.
    codex: { command: "kit:scout", flags: ["--dangerously-bypass-hook-trust"] },
    copilot: { subagent: "kit:scout" },
    gemini: { subagent: "scout" },
    opencode: { subagent: "scout" },
  };

  test.each(HOSTS)("%s starts a library's subagent, and has its instructions from the start", async (host) => {
    const computer = machine(LIBRARY);
    const env = host === "opencode" ? { OPENCODE_CONFIG_DIR: join(computer.home, "out") } : {};
    const prepare = (hostEnv) => install(computer, host, hostEnv);
    expectArrival(host, await converse(computer, host, { ...TURNS[host], env, prepare }));
    expect(() => readFileSync(join(computer.home, "server-started"))).not.toThrow();
  });
});

test("in Copilot CLI, a person can start a skill that the model may not", async () => {
  const computer = machine({ "lib/skills/launch/SKILL.md": LIBRARY["lib/team/skills/launch/SKILL.md"] });
  await computer.run(process.execPath, [CLI, "sync", join(computer.home, "lib"), "--for", "copilot"]);
  // Only its terminal has slash commands.
  computer.write({ ".copilot/config.json": { trustedFolders: [computer.project] } });
  const terminal = await openTerminal(computer, "copilot", {});
  await terminal.menu("/launch", /About launch/);
  await terminal.type(" now");
  terminal.press("Enter");
  expect(await terminal.sent()).toContain("Launch the rocket.");
});

test.each(HOSTS.filter((host) => host !== "copilot"))(
  "in %s, a person can start a skill that the model may not",
  async (host) => {
    const computer = machine({ "lib/skills/launch/SKILL.md": LIBRARY["lib/team/skills/launch/SKILL.md"] });
    await computer.run(process.execPath, [CLI, "sync", join(computer.home, "lib"), "--for", HOSTS.join()]);
    const synced = readFileSync(join(computer.home, ".config/opencode/opencode.json"), "utf8");
    // The driver writes opencode.json anew.
    computer.write({ ".config/opencode/opencode.jsonc": synced });
    expect(textOf(await computer.ask(host, { text: "hello" }))).not.toMatch(/About launch|launch: \(file/);
    expect(textOf(await computer.ask(host, { command: "launch", text: "now" }))).toContain("Launch the rocket.");
  },
);

const greeting = (host, said = { additionalContext: "Hello, hook" }) =>
  json(host === "copilot" ? said : { hookSpecificOutput: { hookEventName: "SessionStart", ...said } });
const startUp = (root) => ({
  hooks: { SessionStart: [{ hooks: [{ type: "command", command: `cat "\${${root}}/greeting.json"` }] }] },
});
/** A start-up hook as each host's own plugins have it. Claude Code's is in no plugin. */
const OWN_HOOKS = {
  claude: { "hooks/hooks.json": startUp("CLAUDE_PLUGIN_ROOT"), "commands/fix.md": "Fix it." },
  codex: { ".codex-plugin/plugin.json": { name: "kit" }, "hooks/hooks.json": startUp("PLUGIN_ROOT") },
  copilot: {
    "plugin.json": { name: "kit" },
    "hooks/hooks.json": {
      version: 1,
      hooks: { sessionStart: [{ type: "command", bash: 'cat "${PLUGIN_ROOT}/greeting.json"' }] },
    },
  },
  gemini: { "gemini-extension.json": { name: "kit", version: "1.0.0" }, "hooks/hooks.json": startUp("extensionPath") },
};

test.each(Object.keys(OWN_HOOKS))(
  "after sync, a hook that was written for %s runs there, and finds its files",
  async (host) => {
    const computer = machine(under("lib", { ...OWN_HOOKS[host], "greeting.json": greeting(host) }));
    await computer.run(process.execPath, [CLI, "sync", join(computer.home, "lib"), "--for", host]);
    const flags = host === "codex" ? ["--dangerously-bypass-hook-trust"] : [];
    expect(textOf(await computer.ask(host, { text: "hello", flags }))).toContain("Hello, hook");
  },
);

test("after sync, Claude Code sends what it does after its own install of the plugin", async () => {
  const folder = join(machine(under("kit", KIT)).home, "kit");
  const [own, synced] = [
    await afterOwnInstall(folder, "kit", "kit:survey"),
    await afterSync(folder, "kit", "kit:survey"),
  ];
  for (const text of ["kit:scout", "kit:pdf", "Greetings from the hook", "See ROOT/notes.txt"])
    expect(own).toContain(text);
  expect(synced).toBe(own);
});
