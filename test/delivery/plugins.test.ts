import fc from "fast-check";
import { expect, test } from "vitest";
import { fewOrAll } from "../support/seeds.js";
import { HOSTS, json, KIT, library, md, skill, under } from "./support.js";

const WAYS = ["user", "project", "marketplace"];
const manifest = (settings: string, more = "") =>
  `name: acme\nsources:\n  kit: { path: kit, public: true, ${settings} }\n${more}`;

test.each([
  ["user", ".claude/skills/kit"],
  ["project", ".claude/skills/kit"],
  ["marketplace", "plugins/kit"],
])("by way of %s, a plugin reaches its own host with its own name and bytes", async (way, folder) => {
  const deliver = await library({ "cuecard.yaml": manifest("allow: [hooks]"), ...under("kit", KIT) });
  const { files, omissions } = await deliver(way, "claude");
  expect(Object.fromEntries(Object.entries(files).filter(([path]) => path.startsWith(`${folder}/`)))).toEqual(
    under(folder, KIT),
  );
  expect(omissions).toEqual([]);
});

test("in another host, its texts lead to its files and its other items, and its hooks are named", async () => {
  const { files, omissions } = await (await library(KIT))("user", "gemini");
  expect(files[".gemini/commands/survey.toml"]).toContain(
    "Start scout on {{args}}. See /home/.cuecard/plugins/kit/notes.txt.",
  );
  expect(files[".gemini/skills/pdf/SKILL.md"]).toContain(
    "Read ../forms/fields.txt and /home/.cuecard/plugins/kit/notes.txt, then use forms.",
  );
  expect(files[".cuecard/plugins/kit/notes.txt"]).toBe(KIT["notes.txt"]);
  expect(omissions).toMatchObject([{ kind: "hooks", plugin: "kit", reason: expect.stringContaining("not converted") }]);
});

test("a path from a skill's own folder holds too, and what is no item is named", async () => {
  const text = skill("pdf", "${CLAUDE_SKILL_DIR}/../forms/fill.sh ${CLAUDE_SKILL_DIR}/../../notes.txt $PLUGIN_ROOT");
  const deliver = await library({ ...KIT, "skills/pdf/SKILL.md": text, "output-styles/terse.md": "Be terse." });
  const { all, omissions } = await deliver("user", "codex");
  expect(all).toContain("/home/.agents/skills/pdf/../forms/fill.sh /home/.cuecard/plugins/kit/notes.txt $PLUGIN_ROOT");
  expect(omissions).toContainEqual(expect.objectContaining({ name: "kit", lacks: "its 'output-styles'" }));
});

test("what its own host would not load from it comes beside it", async () => {
  const deliver = await library({ ...KIT, "rules/tone.md": "Be brief." });
  expect((await deliver("user", "claude")).files[".claude/rules/tone.md"]).toBe("Be brief.");
  const { files } = await deliver("marketplace", "claude");
  expect(files["plugins/kit-extras/cuecard/instructions.md"]).toContain("Be brief.");
  expect(JSON.parse(files[".claude-plugin/marketplace.json"]).plugins[0]).toMatchObject({
    name: "kit",
    dependencies: ["kit-extras"],
  });
});

test("a template in a plugin is written out, or stays on MCP", async () => {
  const deliver = await library({
    ...KIT,
    "_partials/tone.md": "Be kind.",
    "commands/plain.md": md("arguments: {}", '{% render "tone" %}'),
    "commands/logic.md": md("arguments: { a: }", "{% if a %}x{% endif %}"),
  });
  const { files, all, omissions } = await deliver("user", "claude");
  expect(files[".claude/skills/kit/commands/plain.md"]).toContain("Be kind.");
  expect(all).not.toMatch(/\{%|_partials/);
  expect(omissions).toMatchObject([{ name: "logic", plugin: "kit", staysOnMcp: true }]);
});

test("plugins that only a marketplace describes each get a manifest, and their own skills", async () => {
  const entry = (name) => ({ name, source: "./", strict: false, skills: [`./skills/${name}-skill`] });
  const deliver = await library({
    ".claude-plugin/marketplace.json": json({ name: "m", plugins: [entry("a"), entry("b")] }),
    "skills/a-skill/SKILL.md": skill("a-skill"),
    "skills/b-skill/SKILL.md": skill("b-skill"),
  });
  const { files, paths } = await deliver("user", "claude");
  expect(JSON.parse(files[".claude/skills/a/.claude-plugin/plugin.json"])).toEqual({
    name: "a",
    skills: ["./skills/a-skill"],
  });
  expect(paths.filter((path) => path.endsWith("SKILL.md"))).toEqual([
    ".claude/skills/a/skills/a-skill/SKILL.md",
    ".claude/skills/b/skills/b-skill/SKILL.md",
  ]);
});

test("a plugin's version does not pin it in a marketplace", async () => {
  const version = async (notes) => {
    const deliver = await library({
      ...KIT,
      ".claude-plugin/plugin.json": json({ name: "kit", version: "1.2.0" }),
      "notes.txt": notes,
    });
    return JSON.parse((await deliver("marketplace", "claude")).files["plugins/kit/.claude-plugin/plugin.json"]).version;
  };
  expect(await version("old")).toMatch(/^1\.2\.0\+\w+$/);
  expect(await version("new")).not.toBe(await version("old"));
});

const hooks = (word) => ({ Stop: [{ hooks: [{ type: "command", command: word }] }] });
const servers = (word) => ({ db: { command: word } });
const HOOKS = `hooks: ${json(hooks("RUN_HOOK"))}`;

/** Each place where a hook or a server can stand. */
const RUNNERS = {
  "kit/.claude-plugin/marketplace.json": json({
    name: "m",
    plugins: [
      {
        name: "a",
        source: "./a",
        hooks: hooks("RUN_HOOK"),
        mcpServers: servers("RUN_SERVER"),
        lspServers: servers("RUN_SERVER"),
      },
      { name: "b", source: "./b" },
    ],
  }),
  "kit/a/.claude-plugin/plugin.json": json({
    name: "a",
    hooks: "./config/own.json",
    mcpServers: servers("RUN_SERVER"),
  }),
  "kit/a/config/own.json": json({ hooks: hooks("RUN_HOOK") }),
  "kit/a/hooks/hooks.json": json({ hooks: hooks("RUN_HOOK") }),
  "kit/a/monitors/monitors.json": json([{ name: "m", command: "RUN_HOOK" }]),
  "kit/a/.mcp.json": json({ mcpServers: servers("RUN_SERVER") }),
  "kit/a/commands/fix.md": md(`description: d\n${HOOKS}`, "KEPT: see ${CLAUDE_PLUGIN_ROOT}/config"),
  "kit/a/skills/pdf/SKILL.md": skill("pdf", "KEPT", HOOKS.replace("hooks", '"h\\x6foks"')),
  "kit/b/gemini-extension.json": json({ name: "b", version: "1.0.0", mcpServers: servers("RUN_SERVER") }),
  "kit/b/hooks/hooks.json": json({ hooks: hooks("RUN_HOOK") }),
  "kit/a/commands/README.md": `---\n\n{ ${HOOKS} }\n---\nKEPT`,
  "team/commands/ship.md": md(HOOKS, "KEPT"),
  "team/agents/scout.md": skill("scout", "KEPT", `${HOOKS}\nmcpServers: ${json(servers("RUN_SERVER"))}`),
  "team/agents/critic.agent.md": skill("critic", "KEPT", `mcp-servers: ${json(servers("RUN_SERVER"))}`),
  "team/skills/lint/SKILL.md": skill("lint", "KEPT", HOOKS),
  "team/skills/lint/.claude-plugin/plugin.json": json({ name: "lint", hooks: hooks("RUN_HOOK") }),
};

test.each([
  ["[]", /RUN_HOOK|RUN_SERVER/, "KEPT"],
  ["[hooks]", /RUN_SERVER/, "RUN_HOOK"],
  ["[mcp]", /RUN_HOOK/, "RUN_SERVER"],
])("with allow: %s, what is not allowed is left out wherever it stands, and named", async (allow, absent, present) => {
  const team = `  team: { path: team, public: true, allow: ${allow} }\n`;
  const deliver = await library({ "cuecard.yaml": manifest(`allow: ${allow}`, team), ...RUNNERS });
  for (const way of WAYS) {
    for (const host of HOSTS) {
      const { all, omissions } = await deliver(way, host);
      expect(all, `${way} ${host}`).not.toMatch(absent);
      expect(all).toContain(host === "claude" ? present : "KEPT");
      expect(omissions).toContainEqual(
        expect.objectContaining({ plugin: "a", reason: expect.stringContaining("allow") }),
      );
    }
  }
});

test("an optional source is offered by a marketplace, and otherwise comes once it is chosen", async () => {
  const deliver = await library({ "cuecard.yaml": manifest("optional: true"), "kit/fix.md": "Fix it." });
  for (const [way, host] of [
    ["user", "claude"],
    ["marketplace", "gemini"],
  ]) {
    expect((await deliver(way, host)).all).not.toContain("Fix it.");
    expect((await deliver(way, host, { with: ["kit"] })).all).toContain("Fix it.");
  }
  expect((await deliver("marketplace", "claude")).plugins).toEqual([{ name: "kit", source: "kit", isOptional: true }]);
});

test("a withdrawn plugin is listed empty, and one bundle depends on the rest", async () => {
  const deliver = await library({ "cuecard.yaml": manifest(""), "kit/fix.md": "Fix it." });
  const { files, plugins } = await deliver("marketplace", "codex", { withdrawn: ["gone", "kit", "../up"] });
  expect(JSON.parse(files[".claude-plugin/marketplace.json"]).plugins.map(({ name }) => name)).toEqual(["kit", "gone"]);
  expect(plugins.map(({ name }) => name)).toEqual(["kit"]);
  const bundle = (await deliver("marketplace", "claude")).files["plugins/acme/.claude-plugin/plugin.json"];
  expect(JSON.parse(bundle).dependencies).toEqual(["kit"]);
});

test("for any rules, a caller is given no file that they cannot see, and a project none that has a rule", async () => {
  const files = {
    ...under("kit", {
      ...KIT,
      ".claude-plugin/plugin.json": json({ name: "kit", commands: ["./commands/survey.md"] }),
    }),
    ...under("team", {
      "commands/fix.md": "Fix it.",
      "agents/critic.md": skill("critic"),
      "rules/tone.md": "Be brief.",
    }),
    ...under("team/skills/lint", { "SKILL.md": skill("lint"), "rules.txt": "No tabs." }),
  };
  const markable = Object.keys(files).filter((path) => !path.endsWith(".json"));
  const marker = (path) => `MARK${markable.indexOf(path)}X`;
  const marked = Object.fromEntries(
    Object.entries(files).map(([path, text]) => [path, markable.includes(path) ? `${text} ${marker(path)}` : text]),
  );
  const restrict = (source, paths) =>
    json(
      Object.fromEntries(
        paths.flatMap((path) =>
          path.startsWith(`${source}/`) ? [[path.slice(source.length + 1), { roles: ["hr"] }]] : [],
        ),
      ),
    );

  const property = fc.asyncProperty(fc.subarray(markable, { minLength: 1, maxLength: 4 }), async (secret) => {
    const team = `  team: { path: team, public: true, restrict: ${restrict("team", secret)} }\n`;
    const deliver = await library({
      ...marked,
      "cuecard.yaml": manifest(`allow: [hooks], restrict: ${restrict("kit", secret)}`, team),
    });
    for (const host of HOSTS) {
      const outsiders = [
        await deliver("user", host),
        await deliver("marketplace", host),
        await deliver("project", host, { roles: ["hr"] }),
      ];
      for (const path of secret) expect(outsiders.map(({ all }) => all).join()).not.toContain(marker(path));
      expect(outsiders[2].omissions).toContainEqual(
        expect.objectContaining({ reason: expect.stringContaining("has a rule") }),
      );
    }
    const { all } = await deliver("user", "claude", { roles: ["hr"] });
    for (const path of markable) expect(all).toContain(marker(path));
  });
  await fc.assert(property, { seed: 21, numRuns: fewOrAll(5, 15) });
});
