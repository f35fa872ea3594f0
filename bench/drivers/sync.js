// A whole run of `cuecard sync`, of `rulesync generate` or, as the floor, of `cp -r`: for Claude Code and opencode.
import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { promptFile } from "../work/folder.js";
import { scratchPath } from "./fixtures.js";
import { benchPath, launch, launchNode, launchPinned } from "./process.js";

const CLI = benchPath("../dist/cli.js");
const BODY = promptFile({ files: "imported", long: true }).split("---\n").at(-1).replace(/\$\w+/g, "it");

const FIVE = [0, 1, 2, 3, 4];

/** The programs keep subagents, hooks and MCP settings in different places, and name an instruction's paths differently. */
const LAYOUTS = {
  cuecard: {
    subagents: "agents",
    paths: "paths",
    "hooks/hooks.json": {
      hooks: { PostToolUse: FIVE.map((n) => ({ matcher: `Tool${n}`, hooks: [{ type: "command", command: "true" }] })) },
    },
    mcp: ".mcp.json",
  },
  rulesync: {
    subagents: "subagents",
    paths: "globs",
    "hooks.json": { version: 1, hooks: { postToolUse: FIVE.map((n) => ({ matcher: `Tool${n}`, command: "true" })) } },
    mcp: "mcp.json",
  },
};

/** Each skill has a reference and a script. For five commands there is a subagent and an instruction. */
function writeLibrary(folder, each, { subagents, paths, mcp, ...hooks }) {
  const servers = FIVE.map((n) => [`server-${n}`, { type: "stdio", command: "true", args: [`${n}`] }]);
  const settings = { ...hooks, [mcp]: { mcpServers: Object.fromEntries(servers) } };
  const files = Object.fromEntries(Object.entries(settings).map(([path, json]) => [path, JSON.stringify(json)]));
  for (let index = 0; index < each; index++) {
    Object.assign(files, {
      [`commands/review-${index}.md`]: `---\ndescription: Review ${index}\n---\n${BODY}\n\nCase ${index}: $ARGUMENTS\n`,
      [`skills/skill-${index}/SKILL.md`]: `---\nname: skill-${index}\ndescription: Skill ${index}\n---\n${BODY}\n`,
      [`skills/skill-${index}/references/notes.md`]: `# Notes ${index}\n${BODY}\n`,
      [`skills/skill-${index}/scripts/run.sh`]: `#!/bin/sh\necho ${index}\n`,
    });
    if (index % 5 > 0) continue;
    files[`${subagents}/agent-${index}.md`] = `---\nname: agent-${index}\ndescription: Agent ${index}\n---\n${BODY}\n`;
    files[`rules/rule-${index}.md`] = `---\n${paths}: ["src/${index}/**"]\n---\nRule ${index}\n${BODY}\n`;
  }
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content, { mode: path.endsWith(".sh") ? 0o755 : 0o644 });
  }
}

const homeAt = (folder) => ({ HOME: folder, XDG_CACHE_HOME: join(folder, ".cache") });

/** Cuecard puts the plugin that holds Claude Code's hooks among the skills. Only the library's items are numbered. */
const countItems = (folder) => readdirSync(folder).filter((name) => /^[a-z]+-\d+(?:\.md)?$/.test(name)).length;

/** So that the next run is a first one, with nothing written and nothing cached. */
function startAfresh(project, home) {
  const written = readdirSync(project).filter((name) => name !== ".rulesync");
  for (const path of [home, ...written.map((name) => join(project, name))]) {
    rmSync(path, { recursive: true, force: true });
  }
}

/** On the load's core. */
async function serve(library, env) {
  const script = `exec "$0" "$1" serve "$2" --port 0 --no-watch 2>&1`;
  const { line, child } = launch("sh", ["-c", script, process.execPath, CLI, library], { env });
  return { url: /http\S+/.exec(await line(/http:/))[0], stop: () => child.kill() };
}

export async function sync(entrant) {
  const { server, work } = entrant;
  const [project, home] = [scratchPath(), scratchPath()];
  const library = join(project, ".rulesync");
  writeLibrary(library, work.each, LAYOUTS[server] ?? LAYOUTS.cuecard);
  const remote = work.remote && server === "cuecard" ? await serve(library, homeAt(scratchPath())) : undefined;
  const options = { cwd: project, env: homeAt(home) };
  const start = {
    cuecard: () =>
      launchNode(
        entrant,
        [CLI, "sync", remote?.url ?? library, "--scope", "project", "--for", "claude,opencode"],
        options,
      ),
    rulesync: () => {
      const features = "commands,skills,subagents,rules,hooks,mcp";
      const flags = ["--targets", "claudecode,opencode", "--features", features, "--silent"];
      return launchNode(entrant, [benchPath("node_modules/rulesync/dist/cli/index.js"), "generate", ...flags], options);
    },
    floor: () => launchPinned(["sh", "-c", "cp -r .rulesync .claude && cp -r .rulesync .opencode"], options),
  }[server];

  return {
    async round() {
      if (!work.again) startAfresh(project, home);
      const startedAt = performance.now();
      const { child, closed } = start();
      const [, [code]] = await Promise.all([text(child.stdout), closed]);
      const time = performance.now() - startedAt;
      assert.equal(code, 0);
      for (const folder of [".claude/commands", ".claude/skills", ".opencode/commands"]) {
        assert.equal(countItems(join(project, folder)), work.each);
      }
      if (server !== "floor") {
        for (const folder of [".claude/agents", ".claude/rules", ".opencode/agents"]) {
          assert.equal(countItems(join(project, folder)), work.each / 5);
        }
        assert.match(readFileSync(join(project, ".mcp.json"), "utf8"), /server-4/);
      }
      assert.match(readFileSync(join(project, ".claude/skills/skill-1/scripts/run.sh"), "utf8"), /echo 1/);
      return { time };
    },
    stop: remote?.stop,
  };
}
