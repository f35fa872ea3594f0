// How many of a collection's items reach each host, by `cuecard sync` and by rulesync.
// Usage, with Node 22 or later: node bench/reach.js [--only cuecard|rulesync] [--missing] FOLDER...
//
// Items are found by their paths alone, with none of Cuecard's code. One has arrived if its longest plain line, or for hooks
// and MCP servers its longest command, argument or URL, is in a file that the host loads. Both tools write into a new project.
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { generate, importFromTool } from "rulesync";

const CLI = fileURLToPath(new URL("../dist/cli.js", import.meta.url));

/** What each host loads in a project, and rulesync's name for it. rulesync 17 has no target for Gemini CLI. */
const HOSTS = {
  claude: { loads: /^(?:\.claude\/|\.mcp\.json|CLAUDE\.md)/, target: "claudecode" },
  codex: { loads: /^(?:\.codex\/|\.agents\/|AGENTS\.md)/, target: "codexcli" },
  copilot: { loads: /^\.github\//, target: "copilotcli" },
  gemini: { loads: /^(?:\.gemini\/|GEMINI\.md)/ },
  opencode: { loads: /^(?:\.opencode\/|opencode\.jsonc?|AGENTS\.md)/, target: "opencode" },
};
const FEATURES = ["rules", "mcp", "subagents", "commands", "skills", "hooks"];
const ITEM =
  /^((?:(?:external_)?plugins\/[^/]+\/)?)(?:commands\/.+\.md|skills\/[^/]+\/SKILL\.md|agents\/[^/]+\.md|instructions\/[^/]+\.md|hooks\/(?:[^/]+\/)?hooks\.json|\.mcp\.json)$/;

const { values: flags, positionals: collections } = parseArgs({
  options: { only: { type: "string" }, missing: { type: "boolean" } },
  allowPositionals: true,
});
const scratch = mkdtempSync(join(tmpdir(), "cuecard-reach-"));
const newProject = () => mkdtempSync(join(scratch, "project-"));
const run = (program, args, cwd) => spawnSync(program, args, { cwd, env: { HOME: scratch, PATH: process.env.PATH } });
const filesIn = (folder) =>
  readdirSync(folder, { recursive: true }).filter((path) => statSync(join(folder, path)).isFile());

function itemsIn(collection) {
  return filesIn(collection).flatMap((path) => {
    const [, plugin] = ITEM.exec(path) ?? [];
    const sign =
      plugin !== undefined && !path.endsWith("README.md") && signOf(path, readFileSync(join(collection, path), "utf8"));
    return sign ? { path, plugin, sign } : [];
  });
}

/** Text that every conversion leaves as it is. */
function signOf(path, text) {
  const longest = (runs) => runs?.map((each) => each.trim()).sort((a, b) => b.length - a.length)[0];
  if (!path.endsWith(".json")) {
    const body = text.replace(/^---\r?\n.*?\n---/s, "");
    return longest(body.replace(/\$\{\w+\}|\S*\.\.\/\S*|[\w-]+:[\w-]+/g, "\n").match(/[\w ,.-]+/g));
  }
  const values = [...text.matchAll(/"(?:command|bash|url|prompt|args)":\s*("(?:[^"\\]|\\.)*"|\[[^\]]*\])/g)];
  const searched = values.map(([, value]) => value.replace(/\$\{\w+\}|\\./g, "\n")).join("\n");
  return longest(searched.match(/[\w ./:@-]+/g));
}

function arrived(items, project, host) {
  const loaded = filesIn(project).filter((path) => HOSTS[host].loads.test(path));
  const text = loaded.map((path) => readFileSync(join(project, path), "utf8")).join("\n");
  return items.filter(({ sign }) => text.includes(sign));
}

function byCuecard(collection, items) {
  return Object.keys(HOSTS).map((host) => {
    const project = newProject();
    run(process.execPath, [CLI, "sync", collection, "--scope", "project", "--for", host], project);
    return arrived(items, project, host);
  });
}

/** Each plugin, feature and host gets a run of its own, so that neither a clash nor one bad file costs rulesync the rest. */
async function byRulesync(collection, items) {
  const results = Object.keys(HOSTS).map(() => []);
  const passOver = (error) => flags.missing && console.log(`  rulesync: ${error.message.slice(0, 200)}`);
  for (const plugin of new Set(items.map((item) => item.plugin))) {
    const [project, folder] = [newProject(), newProject()];
    // rulesync refuses a plugin that has a link.
    run("cp", ["-RL", `${join(collection, plugin)}/.`, folder]);
    process.chdir(project);
    const isForClaude = plugin !== "" || existsSync(join(folder, ".claude-plugin"));
    for (const name of isForClaude ? [] : ["agents", "instructions", "skills", "hooks"]) {
      cpSync(join(folder, name), join(".github", name), { recursive: true });
    }
    const from = isForClaude ? { target: "claudecode-plugin", outputRoots: [folder] } : { target: "copilotcli" };
    for (const feature of FEATURES) await importFromTool({ ...from, features: [feature] }).catch(passOver);
    rmSync(".github", { recursive: true, force: true });

    const own = items.filter((item) => item.plugin === plugin);
    for (const [index, [host, { target }]] of Object.entries(HOSTS).entries()) {
      if (!target) continue;
      for (const feature of FEATURES) {
        await generate({ targets: [target], features: [feature], simulateCommands: true }).catch(passOver);
      }
      results[index].push(...arrived(own, project, host));
    }
  }
  return results;
}

console.log(["Collection", "Items", "Tool", ...Object.keys(HOSTS)].join(" | "));
for (const collection of collections.map((each) => resolve(each))) {
  const items = itemsIn(collection);
  for (const [tool, deliver] of Object.entries({ cuecard: byCuecard, rulesync: byRulesync })) {
    if (flags.only && flags.only !== tool) continue;
    const results = await deliver(collection, items);
    console.log([basename(collection), items.length, tool, ...results.map(({ length }) => length)].join(" | "));
    for (const [index, host] of flags.missing ? Object.keys(HOSTS).entries() : []) {
      for (const { path } of items.filter((item) => !results[index].includes(item)))
        console.log(`  not in ${host}: ${path}`);
    }
  }
}
rmSync(scratch, { recursive: true });
