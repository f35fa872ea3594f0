// With `usage: true`, each host reports each use once, and nothing else.

import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { trackUsage } from "cuecard/usage";
import { expect, onTestFinished, test, vi } from "vitest";
import { LIBRARY, MANIFEST, serveLibrary, skill } from "../marketplace/support.js";
import { eventually } from "../support/eventually.js";
import { DRIVERS } from "./support/drivers.js";
import { CLI, machine } from "./support/machine.js";

const SKILLS = Array.from({ length: 18 }, (_, index) => `s${index}`);
const FILES = {
  ...LIBRARY,
  ...Object.fromEntries(SKILLS.map((name) => [`team/skills/${name}/SKILL.md`, skill(name, "Do it.")])),
  "cuecard.yaml": `${MANIFEST}usage: true\n`,
  "team/agents/scout.md": "---\nname: scout\ndescription: Looks around\n---\nSCOUT-TEXT",
};
const task = { prompt: "Go", description: "Look" };

/** One turn with 20 uses: a command, a subagent and the skills. `own` picks the marketplace's spelling or sync's. */
const HOSTS = {
  claude: (own) => ({
    command: own("team:review", "team.review"),
    flags: ["Skill"],
    skill: (name) => ({ tool: /^Skill$/, args: { skill: own("team:", "team-") + name } }),
    subagent: { tool: /^Agent$/, args: { subagent_type: own("team:scout", "scout"), ...task } },
  }),
  // It takes a typed skill only in a terminal.
  copilot: (own) => ({
    flags: ["--allow-all-tools"],
    skill: (name) => ({ tool: /^skill$/, args: { skill: own("", "team-") + name } }),
    subagent: { tool: /^task$/, args: { agent_type: own("team:scout", "scout"), name: "a", mode: "sync", ...task } },
  }),
  gemini: (own) => ({
    flags: ["--yolo"],
    skill: (name) => ({ tool: /^activate_skill$/, args: { name: own("team.", "team-") + name } }),
    subagent: { tool: /^invoke_agent$/, args: { agent_name: "scout", prompt: "Go" } },
  }),
  codex(own) {
    const folder = own("~/.codex/plugins/cache/acme/team/*/skills/", "~/.agents/skills/team-");
    const read = (name) => ({ tool: /^exec_command$/, args: { cmd: `cat ${folder}${name}/SKILL.md` } });
    return {
      command: own("team:review", "team-review"),
      flags: ["--dangerously-bypass-hook-trust"],
      skill: read,
      subagent: own(read("scout"), { tool: /^spawn_agent$/, args: { agent_type: "scout", message: "Go" } }),
      // To read a skill that the turn has mentioned is no second use.
      uncounted: [read("review")],
    };
  },
};

/** Gives a function for the reports that have reached this process, as they were sent. */
function overhearReports() {
  const heard = [];
  const listen = ({ request }) => request.url.includes("/usage") && heard.push([request, vi.spyOn(request, "push")]);
  subscribe("http.server.request.start", listen);
  onTestFinished(() => unsubscribe("http.server.request.start", listen));
  return () =>
    heard.map(([{ url, headers }, push]) => ({
      url,
      headers: Object.keys(headers).sort(),
      body: JSON.parse(push.mock.calls.map(([piece]) => piece).join("")),
    }));
}

const CASES = Object.keys(HOSTS).flatMap((host) => ["marketplace", "sync"].map((way) => ({ host, way })));

test.each(CASES)("$host reports each use once, by $way", async ({ host, way }) => {
  const reports = overhearReports();
  let usage;
  const prepare = (server) => (usage = trackUsage(server));
  const { url, keys, get } = await serveLibrary(FILES, { prepare });
  const { home, run, setUp, write } = machine();
  const script = HOSTS[host]((subscribed, synced) => (way === "sync" ? synced : subscribed));
  const { command, flags, subagent, uncounted = [] } = script;
  const skills = command ? SKILLS : [...SKILLS, "pdf"];
  const calls = [subagent, ...skills.map(script.skill), ...uncounted];
  const names = ["scout", ...skills, ...(command ? ["review"] : [])];
  const counts = Object.fromEntries(names.map((name) => [`team.${name}`, 1]));
  const steps = calls.map((call) => (request) => (request.system.includes("SCOUT-TEXT") ? undefined : call));
  const { env } = await setUp(host, { steps });
  if (host === "codex") {
    const path = ".codex/config.toml";
    write({ [path]: readFileSync(join(home, path), "utf8").replace("plugins = false", "plugins = true") });
  }

  const sync = `CUECARD_TOKEN=${keys.ada} node ${CLI} sync ${url} --for ${host}`;
  const lines = way === "sync" ? sync : await (await get(`hosts/${host}/setup`, "ada")).text();
  const connected = await run("sh", ["-c", lines], env);
  expect(connected.code, connected.stdout + connected.stderr).toBe(0);
  const { stdout, stderr } = await run(host, [...DRIVERS[host].print(command, "my secret"), ...flags], env);

  await eventually(async () => {
    const used = (await usage.report()).rows.filter(({ count }) => count > 0);
    const counted = Object.fromEntries(used.map(({ name, byHost }) => [name, byHost[host]]));
    expect(counted, (stdout + stderr).slice(-1500)).toEqual(counts);
  });
  expect(reports()).toEqual(
    names.map(() => ({
      url: `/hosts/${host}/usage`,
      headers: ["accept", "authorization", "content-length", "content-type", "host", "user-agent"],
      body: {
        kind: expect.toBeOneOf(["prompt", "skill", "subagent"]),
        name: expect.stringMatching(`^team[./](${names.join("|")})$`),
        version: expect.stringMatching(/^sha256:[0-9a-f]{64}$/),
      },
    })),
  );
});
