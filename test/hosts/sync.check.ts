import { spawn } from "node:child_process";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { loadPrompts } from "cuecard/files";
import { expect, test } from "vitest";
import { watch, workspace } from "../cli/run.js";
import { protectedServer } from "../client/support.js";
import { signInFor, startAuthorizationServer } from "../support/authorization.js";
import { ROOT } from "../support/typescript.js";
import { CLI, machine } from "./support/machine.js";

const HOSTS = ["claude", "gemini", "opencode", "codex", "copilot"];
const TYPED = "the login page hangs";
const skill = (name, header = "") =>
  `---\nname: ${name}\ndescription: About ${name}\n${header}---\nFollow the ${name} steps, and run scripts/go.sh.\n`;

/** Each host is given the command, and the skill, that were kept in another's folder. */
const LIBRARY = {
  "cuecard.yaml": "sources:\n  own: { path: own, prefix: false, public: true }\n  acme: { path: acme, roles: [sre] }\n",
  "own/.claude/commands/fix.md": "---\ndescription: About fix\n---\nMend this: $ARGUMENTS",
  "own/.claude/skills/ship/SKILL.md": skill("ship", "allowed-tools: Bash\n"),
  "own/.claude/skills/ship/scripts/go.sh": "#!/bin/sh\n",
  "acme/.gemini/commands/triage.toml": 'description = "About triage"\nprompt = "Sort out: {{args}}"\n',
  "acme/.agents/skills/audit/SKILL.md": skill("audit"),
  "acme/.agents/skills/audit/scripts/go.sh": "#!/bin/sh\n",
};

const called = (tool, args) => ({ text: TYPED, steps: [{ tool, args }] });

/** How a skill is loaded: by the model, or where its tool cannot run here, by the person. */
const LOADING = {
  claude: (skill) => called(/^Skill$/, { skill }),
  gemini: (name) => ({ ...called(/^activate_skill$/, { name }), flags: ["--allowed-tools", "activate_skill"] }),
  opencode: (command) => ({ command }),
  codex: (command) => ({ command, text: TYPED }),
  copilot: (skill) => called(/^skill$/, { skill }),
};

/** A machine that has signed in to a server, and synced from it for each host that it has. */
async function syncedMachine(flags = []) {
  const { issuer } = await startAuthorizationServer({ ada: ["sre"] });
  const { server, url } = await protectedServer(issuer);
  // A project gets nothing that has a rule.
  const manifest = LIBRARY["cuecard.yaml"].replace("roles: [sre]", flags.includes("project") ? "public: true" : "$&");
  const library = workspace({ ...LIBRARY, "cuecard.yaml": manifest });
  chmodSync(join(library.cwd, "own/.claude/skills/ship/scripts/go.sh"), 0o755);
  await loadPrompts(server, library.cwd);

  const computer = machine();
  const options = { cwd: computer.project, env: { ...computer.env, BROWSER: "true" } };
  const { code, stdout } = await signInFor(
    watch(spawn(process.execPath, [CLI, "sync", url, ...flags], options)),
    "ada",
  );
  expect({ code, last: stdout.split("\n").at(-2) }).toEqual({
    code: 0,
    last: expect.stringContaining("2 prompts and 2 skills"),
  });
  return computer;
}

const allOf = ({ body }) => JSON.stringify(body);

test.each(HOSTS)("with no MCP server, %s uses a command and a skill written for another host", async (host) => {
  const { ask } = await syncedMachine();
  const [command, opening, skill] =
    host === "claude" ? ["acme.triage", "Sort out: ", "acme-audit"] : ["fix", "Mend this: ", "ship"];
  // Codex and Copilot CLI have commands as skills, in which nothing is filled in.
  const asSkill = host === "codex" || host === "copilot";
  const used = allOf(await ask(host, asSkill ? LOADING[host](command) : { command, text: TYPED }));
  for (const text of asSkill ? [opening, TYPED] : [opening + TYPED]) expect(used).toContain(text);
  expect(allOf(await ask(host, LOADING[host](skill)))).toContain(`Follow the ${skill.replace("acme-", "")} steps`);
});

test.each(["user", "project"])("in the scope %s, no host is told of anything twice", async (scope) => {
  const { ask } = await syncedMachine(["--scope", scope]);
  for (const host of HOSTS) {
    const request = await ask(host, { text: "hello" });
    // Codex lists a skill by its name and file. Two hosts tell the model of no command, and Gemini's are for people.
    const told = allOf(request).match(/(?<=About )(ship|audit|fix|triage)|(ship|audit|fix|triage)(?=: \(file)/g);
    const commands = host === "gemini" || host === "opencode" ? [] : ["fix"];
    expect({ host, told: told.sort() }).toEqual({ host, told: ["audit", "ship", ...commands].sort() });
    expect(request.output).not.toMatch(/conflict/i);
  }
});

test("the manual's start-up hook syncs, and keeps the summary from the model", async () => {
  const [, settings] = /^```json\n(.*?)^```/ms.exec(readFileSync(join(ROOT, "docs/sync.md"), "utf8"));
  const { ask, home, write } = machine({ "prompts/fix.md": "Mend this: $ARGUMENTS" });
  write({ ".claude/settings.json": settings.replace(/cuecard sync \S+/, `node ${CLI} sync ${home}/prompts`) });
  expect(allOf(await ask("claude", { text: "hello" }))).not.toContain("Synced");
  expect(existsSync(join(home, ".gemini/commands/fix.toml"))).toBe(true);
  expect((await ask("claude", { command: "fix", text: TYPED })).text).toContain(`Mend this: ${TYPED}`);
});

test("Codex finds a synced server in its settings, which sync can still change once Codex has saved them", async () => {
  const servers = (command) => ({ mcpServers: { docs: { command, args: ["a", "b"], env: { KEY: "x" } } } });
  const { run, write, home } = machine({ "lib/.mcp.json": servers("one"), ".codex/config.toml": "# Mine\n" });
  const sync = (...flags) => run(process.execPath, [CLI, "sync", join(home, "lib"), "--for", "codex", ...flags]);
  const commands = async () =>
    JSON.parse((await run("codex", ["mcp", "list", "--json"])).stdout).map(({ transport }) => transport.command);
  await sync();
  await run("codex", ["mcp", "add", "own", "--", "mine"]);
  write({ "lib/.mcp.json": servers("two") });
  await sync();
  expect(await commands()).toEqual(["two", "mine"]);
  await sync("--remove");
  expect(await commands()).toEqual(["mine"]);
});
