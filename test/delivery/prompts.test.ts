import { expect, test } from "vitest";
import { HOSTS, library, md, skill } from "./support.js";

test("a command or skill has the name that other texts use, where the host allows it", async () => {
  const deliver = await library({
    "commands/db/seed.md": "Seed it.",
    "commands/create_plan.md": "Plan it.",
    "commands/обзор.md": "Look it over.",
    "commands/отчёт.md": "Report on it.",
  });
  expect((await deliver("user", "claude")).paths).toEqual(
    ["create_plan.md", "db/seed.md", "обзор.md", "отчёт.md"].map((name) => `.claude/commands/${name}`),
  );
  expect((await deliver("user", "gemini")).paths).toContain(".gemini/commands/db/seed.toml");
  expect((await deliver("user", "codex")).paths).toEqual(
    ["create_plan", "seed", "обзор", "отчёт"].map((name) => `.agents/skills/${name}/SKILL.md`),
  );
  const names = async (host) => (await deliver("user", host)).paths.map((path) => path.split("/")[2]);
  const unspellable = expect.stringMatching(/^skill-[\da-f]{6}$/);
  expect(await names("copilot")).toEqual(["create_plan", "seed", unspellable, unspellable]);
  expect(await names("vscode")).toEqual(["create-plan", "seed", unspellable, unspellable]);
});

test("VS Code gets skills in a project, since its default agent reads no prompt files", async () => {
  const deliver = await library({ "fix.prompt.md": "Fix it." });
  expect((await deliver("project", "vscode")).paths).toEqual([".github/skills/fix/SKILL.md"]);
});

test("a skill's own folder is a path that works in a host that has no variable for it", async () => {
  const text = skill("pdf", "Run ${CLAUDE_SKILL_DIR}/go.sh");
  const deliver = await library({ "skills/pdf/SKILL.md": text, "skills/pdf/go.sh": "#!/bin/sh" });
  expect((await deliver("user", "claude")).files[".claude/skills/pdf/SKILL.md"]).toBe(text);
  expect((await deliver("user", "codex")).all).toContain("Run /home/.agents/skills/pdf/go.sh");
  expect((await deliver("project", "codex")).all).toContain("Run .agents/skills/pdf/go.sh");
  expect((await deliver("marketplace", "codex")).all).toContain("Run ../../skills/pdf/go.sh");
  expect((await deliver("marketplace", "gemini")).all).toMatch(/Run \$\{extensionPath\}\/skills\/[\w.-]+\.pdf\/go\.sh/);
});

test.each([
  ["a skill that says so", { "skills/ship/SKILL.md": skill("ship", "Ship it.", "disable-model-invocation: true") }],
  ["a command that says so", { "commands/ship.md": md("disable-model-invocation: true", "Ship it.") }],
  ["a command of Gemini CLI's", { "commands/ship.toml": 'prompt = "Ship it."' }],
])("no model may start %s", async (_, files) => {
  const { files: written, paths } = await (await library(files))("user", "codex,copilot,gemini,opencode");
  expect(paths).toEqual([
    ".codex/skills/ship/SKILL.md",
    ".codex/skills/ship/agents/openai.yaml",
    ".config/opencode/commands/ship.md",
    ".copilot/skills/ship/SKILL.md",
    ".gemini/commands/ship.toml",
  ]);
  expect(written[paths[1]]).toBe("policy:\n  allow_implicit_invocation: false\n");
  expect(written[paths[3]]).toContain("disable-model-invocation: true");
});

test("opencode is told to keep from its model such a skill of Claude Code's, and its command finds the files", async () => {
  const deliver = await library({
    "skills/ship/SKILL.md": skill("ship", "Run go.sh", "disable-model-invocation: true"),
    "skills/ship/go.sh": "#!/bin/sh",
  });
  const { parts, files } = await deliver("user", "claude,opencode");
  expect(parts).toEqual([
    { file: ".config/opencode/opencode.json", path: ["permission", "skill", "ship"], value: "deny" },
  ]);
  expect(files[".config/opencode/commands/ship.md"]).toContain("/home/.cuecard/files/ship");
  expect(files[".cuecard/files/ship/go.sh"]).toBe("#!/bin/sh");
});

test("a prompt that only the model may start is a skill where commands are for people", async () => {
  const deliver = await library({ "commands/lore.md": md("user-invocable: false", "Know this.") });
  expect((await deliver("user", "gemini")).paths).toEqual([".gemini/skills/lore/SKILL.md"]);
});

test.each(HOSTS)("in %s, partials are in place and defaults are told, and only logic stays on MCP", async (host) => {
  const deliver = await library({
    "_partials/tone.md": "Be {{ mood }} about {{ focus }}.",
    "guide.txt": "Short lines.",
    "review.md": md(
      "arguments: { focus: { enum: [bugs, style], default: bugs } }",
      'Review. {% render "tone", mood: "kind" %} {% attach "guide.txt" %}',
    ),
    "choose.md": md("arguments: { a: }", "{% if a %}This{% endif %} or that"),
  });
  for (const way of ["user", "marketplace"]) {
    const { all, omissions } = await deliver(way, host);
    for (const text of ["Review. Be kind about ", "Short lines.", "one of: bugs, style", "If it is left out, use"]) {
      expect(all).toContain(text);
    }
    expect(all).not.toMatch(/\{%|_partials/);
    expect(omissions).toMatchObject([{ name: "choose", staysOnMcp: true, reason: expect.stringContaining("logic") }]);
  }
});

test("an alias arrives too, but not for a caller who cannot see its prompt", async () => {
  const deliver = await library({
    "cuecard.yaml":
      "sources:\n  team: { path: team, public: true }\naliases: { team.old: team.review, wage: team.pay }\n",
    "team/review.md": "Review it.",
    "team/pay.md": md("roles: [hr]", "Pay them."),
  });
  expect((await deliver("user", "claude")).paths).toEqual([
    ".claude/commands/team.old.md",
    ".claude/commands/team.review.md",
  ]);
  expect((await deliver("user", "claude", { roles: ["hr"] })).files[".claude/commands/wage.md"]).toContain("Pay them.");
  expect((await deliver("marketplace", "claude")).files["plugins/team/commands/old.md"]).toBe("Review it.");
  expect((await deliver("marketplace", "gemini")).paths).toContain("commands/team.old.toml");
});

test("a skill follows its neighbour to its new name, and a prompt finds the files that it links to", async () => {
  const deliver = await library({
    "cuecard.yaml": "sources:\n  team: { path: team, prefix: acme }\n",
    "team/skills/pdf/SKILL.md": skill("pdf", "Read ../forms/fields.txt, and not ../elsewhere."),
    "team/skills/forms/SKILL.md": skill("forms"),
    "team/skills/forms/fields.txt": "name",
    "team/prompts/fix.prompt.md": "Follow [the style](style.txt).",
    "team/prompts/style.txt": "Plain.",
  });
  const { files } = await deliver("user", "claude");
  expect(files[".claude/skills/acme-pdf/SKILL.md"]).toContain("Read ../acme-forms/fields.txt, and not ../elsewhere.");
  expect(files[".claude/commands/acme.fix.md"]).toContain("/home/.cuecard/files/acme.fix");
  expect(files[".cuecard/files/acme.fix/style.txt"]).toBe("Plain.");
});
