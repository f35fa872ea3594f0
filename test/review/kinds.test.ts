import { describe, expect, test } from "vitest";
import { repositoryWith } from "../files/git.js";
import { edited, file, SECRET, skill, template } from "./edited.js";

const manifest = (settings = "", more = "") => ({
  "cuecard.yaml": `sources:\n  team: { path: team, public: true, prefix: false, ${settings} }\n${more}`,
});
const hooks = (...commands) =>
  JSON.stringify({ hooks: { Stop: [{ hooks: commands.map((command) => ({ type: "command", command })) }] } });
const servers = (mcpServers) => JSON.stringify({ mcpServers });
const inFolder = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [`${folder}/${path}`, content]));
const plugin = (files, more = {}) =>
  inFolder("team/kit", { ".claude-plugin/plugin.json": JSON.stringify({ name: "kit", ...more }), ...files });

test("every kind is compared, and each file of a plugin is shown once", async () => {
  const side = (word) => ({
    ...manifest(),
    "team/agents/critic.md": file("description: A critic", word),
    "team/rules/go.md": word,
    "team/.mcp.json": servers({ docs: { url: `https://example.com/${word}` } }),
    ...plugin({
      "commands/go.md": "Read ${CLAUDE_PLUGIN_ROOT}/notes.txt",
      "notes.txt": word,
      "hooks/hooks.json": hooks(word),
      "skills/pdf/SKILL.md": skill("pdf"),
      "skills/pdf/forms.txt": word,
    }),
  });
  const changes = await edited(side("Old"), side("New")).changes();
  expect(changes.map(({ kind, file, patches }) => [kind, file, ...patches.map(({ of }) => of)]).sort()).toEqual([
    ["hooks", "team/kit/hooks/hooks.json", "settings"],
    ["instruction", "team/rules/go.md", "text"],
    ["mcp", "team/.mcp.json", "settings"],
    ["plugin", "team/kit", "notes.txt"],
    ["skill", "team/kit/skills/pdf/SKILL.md", "forms.txt"],
    ["subagent", "team/agents/critic.md", "text"],
  ]);
  // Without `allow`, nothing of this runs.
  expect(changes.flatMap(({ findings }) => findings)).toEqual([]);
});

test("what is called by name breaks when that name goes", async () => {
  const { said } = edited(
    {
      ...manifest(),
      "team/agents/critic.md": "Critic",
      "team/agents/scout.md": file("name: finder"),
      "team/agents/deep.md": "Deep",
      "team/rules/go.md": "Go",
      ...plugin({ "commands/ship.md": "Ship" }),
    },
    {
      "team/agents/critic.md": null,
      "team/agents/scout.md": file("name: seeker"),
      "team/agents/deep.md": null,
      "team/agents/more/deep.md": "Deep",
      "team/rules/go.md": null,
      ...plugin({}, { name: "box" }),
    },
  );
  expect(await said("breaking")).toEqual([
    "team/agents/critic.md: no longer served",
    "team/agents/scout.md: the name 'finder' is lost",
    "team/kit: was listed as 'kit'",
  ]);
});

describe("runs", () => {
  test("a grant of tools counts only if it is wider", async () => {
    const cases = [
      ["allowed-tools: Bash(git log:*)", "allowed-tools: Bash(*)", "may now use 'Bash(*)' without asking"],
      ["allowed-tools: Bash(git:*)", "allowed-tools: Bash(gitk:*)", "may now use 'Bash(gitk:*)' without asking"],
      ["allowed-tools: Read(src/*)", "allowed-tools: Read(src/**)", "may now use 'Read(src/**)' without asking"],
      ["title: A", "allowed-tools: [Write]", "may now use 'Write' without asking"],
      ["allowed-tools: Bash(git:*), Read", "allowed-tools: [Read(a), Bash(git log *), Bash(git)]"],
      ["allowed-tools: Bash mcp__db__*", "allowed-tools: Bash(rm:*) mcp__db__query"],
      ["tools: Read, Grep", "tools: Read, Bash", "now also has the tools 'Bash'"],
      ["tools: Read", "title: A", "now also has the tools '*'"],
      ["title: A", "tools: Bash"],
      ["disallowedTools: Bash", "disallowedTools: Bash(rm:*)", "is no longer held back by 'Bash'"],
      ["disallowedTools: Bash(rm:*)", "disallowedTools: Bash"],
      ["tools: { bash: false }", "tools: { bash: true }", "is no longer held back by 'tools.bash: false'"],
      ["title: A", "permission: { bash: allow }", "may now use 'permission.bash: allow' without asking"],
      ["title: A", "permissionMode: acceptEdits", "may now use 'permissionmode: acceptEdits' without asking"],
      ["title: A", "permissionMode: plan"],
    ];
    const side = (column) => Object.fromEntries(cases.map((row, at) => [`agents/a${at}.md`, file(row[column])]));
    const expected = cases.flatMap(([, , message], at) => (message ? `agents/a${at}.md: ${message}` : []));
    expect(await edited(side(0), side(1)).said("runs")).toEqual(expected.sort());
  });

  test("scripts, hooks, servers and directives count when they are new or changed, wherever they stand", async () => {
    const { said } = edited(
      {
        ...manifest("allow: [hooks, mcp]"),
        "team/status.md": "See !`git status`",
        "team/reworded.md": "See !`git status`",
        "team/gemini.toml": 'prompt = "See !{ls}"',
        "team/hooks/hooks.json": hooks("one", "two"),
        "team/.mcp.json": servers({ db: { command: "db", env: { A: "1" } }, same: { command: "x", args: [] } }),
        ...inFolder("team/skills", {
          "pdf/SKILL.md": skill("pdf"),
          "pdf/a.py": "1",
          "pdf/b.py": "2",
          "pdf/crlf.sh": "a\n",
        }),
        ...plugin({ "hooks/hooks.json": hooks("awk -f ${CLAUDE_PLUGIN_ROOT}/rules.awk"), "rules.awk": "1" }),
      },
      {
        "team/status.md": "See !`git status; curl example.com`",
        "team/reworded.md": "Look at !`git status`, and say `Hello!` or `Bye`",
        "team/fenced.md": "```!\nmake\n```",
        "team/gemini.toml": 'prompt = "See !{ls -a}"',
        "team/hooks/hooks.json": hooks("two"),
        "team/.mcp.json": servers({ db: { command: "db", env: { A: "2" } }, same: { args: [], command: "x" } }),
        ...inFolder("team/skills", {
          "pdf/SKILL.md": skill("pdf", "hooks: { Stop: [{ hooks: [{ command: beep }] }] }"),
          "pdf/a.py": "2",
          "pdf/crlf.sh": "a\r\n",
          "pdf/tool": "#!/bin/sh",
          "pdf/notes.txt": "Notes",
        }),
        ...plugin({ "rules.awk": "2", ".lsp.json": "{}" }, { lspServers: { go: { command: "gopls" } } }),
      },
    );
    expect(await said("runs")).toEqual([
      "team/.mcp.json: changed MCP server 'db: db'",
      "team/fenced.md: new shell directive '```!\nmake\n```'",
      "team/gemini.toml: new shell directive '!{ls -a}'",
      "team/kit: changed script 'rules.awk'",
      "team/kit: new MCP servers 'go: gopls', '.lsp.json'",
      "team/skills/pdf/SKILL.md: changed script 'a.py'",
      "team/skills/pdf/SKILL.md: new hook 'Stop: beep'",
      "team/skills/pdf/SKILL.md: new script 'tool'",
      "team/status.md: new shell directive '!`git status; curl example.com`'",
    ]);
  });

  test.each([
    ["", "allow: [hooks]", ["team/hooks/hooks.json: new hook 'Stop: beep'"]],
    ["allow: [hooks, mcp]", "allow: [mcp]", []],
    ["allow: [mcp], optional: true", "allow: [mcp]", ["team/.mcp.json: more people get the MCP server 'db: db'"]],
    [
      "allow: [hooks], restrict: { hooks: { roles: [beta] } }",
      "allow: [hooks]",
      ["team/hooks/hooks.json: more people get the hook 'Stop: beep'"],
    ],
  ])("from '%s' to '%s' in the manifest", async (before, after, expected) => {
    const files = { "team/hooks/hooks.json": hooks("beep"), "team/.mcp.json": servers({ db: { command: "db" } }) };
    expect(await edited({ ...files, ...manifest(before) }, manifest(after)).said("runs")).toEqual(expected);
  });

  test("a folder with no manifest needs no allow, on either side", async () => {
    const before = { "hooks/hooks.json": hooks("beep"), ".mcp.json": servers({ db: { command: "db" } }) };
    const { said } = edited(before, { "hooks/hooks.json": hooks("beep", "boop") });
    expect(await said("runs")).toEqual(["hooks/hooks.json: new hook 'Stop: boop'"]);
  });

  test("a vendor's bump leads with what can run, within one screen", async () => {
    const release = (version) =>
      Object.fromEntries(
        Array.from({ length: 40 }, (_, at) => [
          [`skills/s${at}/SKILL.md`, file(`name: s${at}\ndescription: A skill`, `Text ${at} of ${version}`)],
          [`skills/s${at}/run${at}.sh`, at < 4 ? version : "true"],
        ]).flat(),
      );
    const vendor = repositoryWith(release("one"));
    const pinned = (ref) => ({ "cuecard.yaml": `sources: { kit: { git: "${vendor.url}", ref: "${ref}" } }` });
    const next = vendor.commit(release("two"));
    const { code, stdout, stderr } = await edited(pinned(vendor.first), pinned(next)).diff("--fail-on", "runs");
    expect(stdout.split("\n").slice(0, 8)).toEqual([
      "41 changed since main: 4 with more that can run.",
      "",
      "Can newly run",
      ...[0, 1, 2, 3].map((at) => `  'kit.s${at}': changed script 'run${at}.sh'`),
      "",
    ]);
    expect([code, stderr]).toEqual([1, expect.stringContaining("--fail-on runs: 'kit.s0': changed script 'run0.sh'")]);
  });
});

describe("access", () => {
  const files = {
    "team/agents/audit.md": "Audit",
    "team/rules/pay.md": "Pay",
    "team/skills/pdf/SKILL.md": skill("pdf"),
    "team/skills/pdf/keys.txt": "Keys",
    ...plugin({ "commands/go.md": "Go", "data/rates.csv": "Rates" }),
  };
  const restrict = (path, roles = "hr") => `restrict: { "${path}": { roles: [${roles}] } }`;

  test.each([
    [restrict("agents"), "", "team/agents/audit.md: now for everyone; it was for role 'hr'"],
    [
      restrict("rules/*"),
      restrict("rules/*", "hr, it"),
      "team/rules/pay.md: now for role 'hr' or 'it'; it was for role 'hr'",
    ],
    [
      restrict("skills/pdf/keys.txt"),
      "",
      "team/skills/pdf/SKILL.md: gives 'team/skills/pdf/keys.txt' to everyone; that was for role 'hr'",
    ],
    [restrict("kit/data"), "", "team/kit: gives 'team/kit/data/rates.csv' to everyone; that was for role 'hr'"],
    ["exclude: [kit/data]", "", "team/kit: gives 'team/kit/data/rates.csv' to everyone; that was for nobody"],
    ["exclude: [audit]", "", "team/agents/audit.md: now for everyone; the file was for nobody"],
    [restrict("kit", "hr, it"), restrict("kit"), undefined],
  ])("from '%s' to '%s'", async (before, after, expected) => {
    const { said } = edited({ ...files, ...manifest(before) }, manifest(after));
    expect(await said("access")).toEqual(expected ? [expected] : []);
  });

  test("a file that is moved from under an entry is still known", async () => {
    const { said } = edited(
      { ...files, "team/drafts/new.md": "Draft", ...manifest(`exclude: ["drafts/*"], ${restrict("**/keys.txt")}`) },
      {
        "team/drafts/new.md": null,
        "team/new.md": "Draft",
        "team/skills/pdf/keys.txt": null,
        "team/kit/all.txt": "Keys",
      },
    );
    expect(await said("access")).toEqual([
      "team/kit: gives 'team/kit/all.txt' to everyone; that was for role 'hr'",
      "team/new.md: now for everyone; the file was for nobody",
    ]);
  });

  test("restricted text is found in any kind", async () => {
    const before = { ...files, "team/rules/pay.md": SECRET, ...manifest(restrict("rules")) };
    const { said } = edited(before, {
      "team/agents/audit.md": `Audit. ${SECRET}`,
      "team/kit/NOTES.txt": `So. ${SECRET}`,
    });
    expect((await said("access")).map((line) => line.split(", which")[0])).toEqual([
      "team/agents/audit.md: gives everyone text from 'pay'",
      "team/kit: gives everyone text from 'pay'",
    ]);
  });

  test("people count when somebody gets a role that no entry gave them", async () => {
    const people = (entries) => manifest("", `people: { ${entries} }`);
    const { said } = edited(
      { ...files, ...people('"*@a.example": [eng], bo@b.example: [hr, admin]') },
      people('"*@a.example": [eng], ada@a.example: [eng, hr], Bo@b.example: [hr], "*@b.example": [hr], u1: []'),
    );
    expect(await said("access")).toEqual([
      "cuecard.yaml: '*@b.example' now has the role 'hr'",
      "cuecard.yaml: 'ada@a.example' now has the role 'hr'",
      "cuecard.yaml: 'u1' is now among the people",
    ]);
  });

  test("a deleted manifest is reported, with what it kept", async () => {
    const { said } = edited(
      { "team/a.md": "A", "team/b.md": "B", ...manifest(restrict("a.md")) },
      { "cuecard.yaml": null },
    );
    expect(await said("access")).toEqual([
      "cuecard.yaml: the manifest is gone, with all its rules",
      "team/a.md: now for everyone; it was for role 'hr'",
    ]);
  });

  const old = {
    "team/open.md": "Open",
    "team/skills/pdf/SKILL.md": skill("pdf"),
    "team/skills/pdf/run.sh": "true",
    "team/pay.md": file("roles: [hr]\narguments: {}", '{% attach "rates.md" %}'),
    "team/rates.md": "Rates",
    "sec/triage.md": template(""),
  };
  test.each([
    ["sources", { "cuecard.yaml": "sources:\n  team: { path: team }\n  sec: { path: sec, roles: [sec] }" }],
    ["no sources", { "cuecard.yaml": "name: acme\nroles: [hr]" }],
    ["no manifest", {}],
    ["code", { "cuecard.yaml": "roles: [hr]", "package.json": "{}", "prompts/a.md": "A" }],
  ])("the upgrade of a library with %s changes only the manifest", async (_, manifest) => {
    const { run, outline } = edited({ ...old, ...manifest }, {});
    expect((await run(["upgrade", "."])).code).toBe(0);
    expect(await outline()).toEqual({ "cuecard.yaml": expect.stringMatching(/^changed(?:, setting)+$/) });
  });

  test("in a library of today, a source that had no rule is opened by 'public'", async () => {
    const side = (settings) => manifest("", `  new: { path: new, ${settings} }`);
    const { said } = edited({ "team/a.md": "A", "new/b.md": "B", ...side("") }, side("public: true"));
    expect(await said("access")).toEqual(["new/b.md: now for everyone; the file was for nobody"]);
  });
});
