// Each host subscribes with the pasted lines, and then gets every change by its own commands.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { deploy, manifestWith, review } from "../marketplace/deployment.js";
import { skill } from "../marketplace/support.js";
import { eventually } from "../support/eventually.js";
import { bearer } from "../support/issuer.js";
import { modern, post } from "../support/wire.js";
import { DRIVERS } from "./support/drivers.js";
import { CLI, machine } from "./support/machine.js";
import { openTerminal } from "./support/terminal.js";

const TYPED = "the login page hangs";

/** `update` is what the host runs for itself, or what the manual's table tells a person to run. */
const HOSTS = {
  claude: {
    command: "team:review",
    update:
      "claude plugin marketplace update acme; for each in team security acme; do claude plugin update $each@acme; done",
  },
  codex: { command: "team:review", update: "codex plugin marketplace upgrade acme" },
  copilot: { skill: "review", update: "copilot plugin update --all" },
  gemini: { command: "team.review", update: "echo y | gemini extensions update acme" },
  opencode: { command: "team.review", update: "cuecard sync $SERVER --for opencode" },
};

/** It needs logic, and so stays on MCP. */
const PLAN = {
  "team/commands/plan.md":
    "---\ndescription: About plan\narguments:\n  goal: {}\n---\nPlan {{ goal | size | times: 5 }} days.",
};

async function laptop(host, { url, key }) {
  const { home, project, run, setUp, write, env: base } = machine();
  const steps = [];
  const { model, env } = await setUp(host, { steps });
  if (host === "codex") {
    const path = ".codex/config.toml";
    write({ [path]: readFileSync(join(home, path), "utf8").replace("plugins = false", "plugins = true") });
  }
  const cuecard = host === "opencode" ? `cuecard() { node ${CLI} "$@"; }\n` : "";
  const shell = (lines) => run("sh", ["-c", cuecard + lines], { ...env, SERVER: url, PATH: base.PATH });

  /** All that reached the model. */
  async function ask(command?, step?) {
    steps.splice(0, 1, ...(step ? [step] : []));
    const before = model.requests.length;
    const { stdout, stderr } = await run(host, DRIVERS[host].print(command, TYPED), env);
    expect(model.requests.length, stdout + stderr).toBeGreaterThan(before);
    return JSON.stringify(model.requests.at(-1).body);
  }
  const { command, skill, update } = HOSTS[host];
  return {
    home,
    terminal: (flags) =>
      openTerminal({ home, project, env: base, setUp: async () => ({ model, env }) }, host, { flags }),
    shell,
    ask,
    review: () => (command ? ask(command) : ask(undefined, { tool: /^skill$/, args: { skill } })),
    update: () => shell(update),
    async paste() {
      const lines = await (await fetch(new URL(`hosts/${host}/setup`, url), { headers: bearer(key) })).text();
      const { code, stdout, stderr } = await shell(lines);
      expect(code, stdout + stderr).toBe(0);
      return /To undo this, run: (.*)/.exec(stdout)[1];
    },
  };
}

const CASES = [1, 3].flatMap((replicas) => Object.keys(HOSTS).map((host) => ({ host, replicas })));

test.each(CASES)("$host follows $replicas replicas", { timeout: 400_000 }, async ({ host, replicas }) => {
  const company = await deploy({ replicas, files: PLAN });
  const { paste, update, ask, review: sent } = await laptop(host, company);
  const duringRestart = (work) => Promise.all([work(), replicas > 1 && company.restartOne()]);

  await duringRestart(paste);
  const first = await sent();
  for (const text of ["Review this first: ", TYPED, "Then stop.", "audit"]) expect(first).toContain(text);

  await company.merge(review("merged"));
  await duringRestart(update);
  expect(await sent()).toContain("Review this merged");

  company.remote.git("revert", "--no-edit", "HEAD");
  await company.serves(company.remote.git("rev-parse", "HEAD"));
  await update();
  expect(await sent()).toContain("Review this first");

  // She joins the canary, and loses the role `security`.
  await company.merge({ "cuecard.yaml": manifestWith("beta") });
  company.remote.git("branch", "--force", "next");
  await company.serves(company.remote.commitOn("next", review("canary")));
  await update();
  const later = await sent();
  expect(later).toContain("Review this canary");
  expect(later).not.toMatch(/About audit|[:.-]audit\b/);
  expect(later).toContain("pdf");

  await company.removeKey();
  await update();
  expect(await ask()).not.toMatch(/About (pdf|review)|team[:.-](pdf|review)/);
});

test("Codex's hooks, once trusted, still give the instructions and report use after a merge", async () => {
  const files = { "cuecard.yaml": manifestWith("security", "usage: true\n"), "team/rules/tone.md": "Be brief." };
  const company = await deploy({ files });
  const { home, paste, terminal, update, review: sent } = await laptop("codex", company);
  await paste();
  const { until, press, close } = await terminal(["--no-daemon"]);
  await until("Trust all");
  press("2");
  press("Enter");
  await eventually(() => expect(readFileSync(join(home, ".codex/config.toml"), "utf8")).toContain("trusted_hash"));
  close();

  await company.merge({
    ...review("merged"),
    "team/rules/tone.md": "Be kind.",
    "security/rules/log.md": "Log no keys.",
  });
  await update();
  const request = await sent();
  for (const text of ["Review this merged", "Be kind.", "Log no keys."]) expect(request).toContain(text);
  await eventually(async () => {
    const [body, headers] = modern("cuecard/usage", {});
    const { rows } = (await post(company.url, body, { ...headers, ...bearer(company.adminKey) })).result;
    expect(rows.find(({ name }) => name === "team.review").byHost).toEqual({ codex: 1 });
  });
});

test.each(Object.keys(HOSTS))("%s is connected twice, outlives its server, and is undone", async (host) => {
  const company = await deploy({ files: PLAN });
  const { paste, ask, shell, review: sent } = await laptop(host, company);
  await paste();
  await company.merge({
    "cuecard.yaml": manifestWith("security", "  legal: { path: legal, public: true }\n"),
    "legal/skills/contracts/SKILL.md": skill("contracts", "Read it all."),
  });
  const undo = await paste();
  expect(await ask()).toContain("contracts");

  const onMcp = {
    claude: () => ask("mcp__acme__team.plan"),
    gemini: () => ask("team.plan"),
    opencode: () => ask("acme:team_plan"),
  }[host];
  const listed = onMcp ? await onMcp() : await ask();
  expect(listed).toMatch(onMcp ? /Plan \d+ days/ : /get_prompt/);

  await company.stopAll();
  expect(await sent()).toContain("Review this first");
  expect((await shell(undo)).code).toBe(0);
  expect(await ask()).not.toMatch(/About (pdf|review)|team[:.-](pdf|review)/);
});
