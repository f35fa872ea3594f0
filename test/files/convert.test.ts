import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { compile, compilePrompt } from "../../src/library/formats/compile.js";
import { convertPrompt } from "../../src/library/formats/convert.js";
import { DIALECTS, matchFile } from "../../src/library/formats/dialects/index.js";
import { renderer } from "../../src/library/formats/render.js";
import { fewOrAll } from "../support/seeds.js";
import { md, skill } from "./support.js";

const TARGETS = ["command", "gemini", "opencode", "cursor", "skill"] as const;
const toml = (prompt: string) => `prompt = ${JSON.stringify(prompt)}`;

async function convert(dialect: string, content: string, target: (typeof TARGETS)[number], name = "fix") {
  const result = await convertPrompt({ dialect, name, bytes: Buffer.from(content) }, target);
  return "bytes" in result ? { ...result, text: Buffer.from(result.bytes).toString() } : result;
}

async function read(dialect: string, content: string) {
  const file = { path: "fix", name: "fix", dialect: DIALECTS[dialect], bytes: Buffer.from(content) };
  const { item: draft, problems } = await compile(file, compilePrompt);
  const render = renderer(draft.dialect, file.bytes, []);
  expect(problems.filter(({ severity }) => severity === "error")).toEqual([]);
  const textOf = (output) => (typeof output === "string" ? output : output.map(({ content }) => content.text).join(""));
  const values = (words: string[]) =>
    Object.fromEntries(draft.definition.args.map(({ name }, at) => [name, words[at]]));
  return { ...draft.definition, render: async (...words: string[]) => textOf(await render(values(words))) };
}

test.each([
  ["command", "fix.md", `\uFEFF${md("allowed-tools: Read\nmodel: x", "Fix $0 for $1")}`.replaceAll("\n", "\r\n")],
  ["gemini", "fix.toml", "# A comment\nprompt = 'Fix {{args}}'"],
  ["opencode", "fix.md", md("agent: plan", "Fix $1")],
  ["cursor", "fix.md", "Fix it"],
  ["skill", "fix/SKILL.md", skill("fix", "", "Run ${CLAUDE_SKILL_DIR}/a.sh")],
] as const)("a file in the dialect %s is written byte for byte", async (dialect, path, content) => {
  const bytes = Buffer.from(content);
  const result = await convertPrompt({ dialect, name: "fix", bytes }, dialect);
  expect(result).toMatchObject({ path, runsCommands: false });
  expect(result.bytes).toBe(bytes);
});

test("a command that counts from one is told to Claude Code from zero, and keeps all else", async () => {
  const content = (body: string) => md("allowed-tools: Read\nargument-hint: [pr] [owner]", body);
  const original = content("Review $1 for $2, at a cost of $0.\n!`gh pr view $1`");
  const { text } = await convert("command", original, "command");
  expect(text).toBe(content("Review $ARGUMENTS[0] for $ARGUMENTS[1], at a cost of \\$0.\n!`gh pr view $ARGUMENTS[0]`"));
  expect(await (await read("command", text)).render("7", "ada")).toBe(
    await (await read("command", original)).render("7", "ada"),
  );
});

test.each(["Savings: $0 of $X/month", "Run it with $ARGUMENTS", "Type \\$1"])(
  "the text %j reads back the same from Cursor",
  async (inert) => {
    const { render } = await read("cursor", (await convert("fabric", inert, "cursor")).text);
    expect((await render("V")).replaceAll("\u2060", "")).toBe(`${inert}\n\nV`);
  },
);

test("a skill under another name changes only that", async () => {
  const content = (name: string) => `---\r\nlicense: MIT\r\nname: ${name}\r\ndescription: D\r\n---\r\nname: x\r\n`;
  expect((await convert("skill", content("pdf"), "skill", "acme-pdf")).text).toBe(content('"acme-pdf"'));
});

describe("placeholders", () => {
  const review = md("description: Review\nargument-hint: [pr] [owner]", "Review $1 for $2.");
  const legend =
    "In this text, <pr> stands for word 1, and <owner> stands for word 2 of what the user wrote with this request.";
  const header = "description: Review\nargument-hint: '[pr] [owner]'";

  test.each([
    ["opencode", md("description: Review", "\nReview $1 for $2.")],
    ["cursor", `Review <pr> for <owner>.\n\n${legend}\n`],
    ["skill", md(`name: fix\n${header}`, `\nReview <pr> for <owner>.\n\n${legend}`)],
    ["gemini", `description = "Review"\n${toml(`Review <pr> for <owner>.\n\n${legend} The user wrote: {{args}}`)}\n`],
  ] as const)("are spelt, or explained, for %s", async (target, expected) => {
    expect((await convert("command", review, target)).text).toBe(expected);
  });

  test.each([
    ["codex", "From $1 to $2", "From $arg1 to $arg2"],
    ["vscode", "From ${input:a} to ${input:b:The end}", "From $a to $b"],
    ["vscode", "Explain ${input:code}", "Explain $ARGUMENTS"],
    ["codex", "Check $FILE for $FOCUS", "Check $FILE for $FOCUS"],
    ["cuecard", md("arguments: { a: , b: }", "{{ b }} {% raw %}{{ a }}{% endraw %}{{a}}"), "$b {{ a }}$a"],
    ["gemini", toml("See @{a.md}, not @b, for {{args}}"), "See @a.md, not \u2060@b, for $ARGUMENTS"],
    ["fabric", "Summarise, for $5.", "Summarise, for \\$5."],
  ])("of %s are Claude Code's: %j", async (dialect, content, expected) => {
    expect((await convert(dialect, content, "command")).text.split("---\n\n")[1]).toBe(`${expected}\n`);
  });
});

test("a placeholder that is explained is told from text that looks like it", async () => {
  expect((await convert("command", "Label each <input> in $ARGUMENTS", "cursor")).text).toBe(
    "Label each <input> in <input from the user>\n\nIn this text, <input from the user> stands for all of what the user wrote with this request.\n",
  );
});

test("who may invoke a prompt is kept", async () => {
  const forPeople = await convert("gemini", `disable-model-invocation = true\n${toml("x")}`, "command");
  expect(await read("command", forPeople.text)).toMatchObject({ disableModelInvocation: true });
  const forModels = await convert("command", md("user-invocable: no", "x"), "skill");
  expect(await read("skill", forModels.text)).toMatchObject({ userInvocable: false });
});

test.each([
  [
    "arguments: { n: { default: 5 }, to: }",
    'List {{ n }} for {{ to | default: "me" }}.',
    'List $n for $to.\n\nThe value "n" is word 1 of what the user wrote with this request. Its type is number. If it is left out, use 5.\n' +
      'The value "to" is word 2 of what the user wrote with this request. If it is left out, use "me".',
  ],
  ["arguments: {}", 'Hi.{% role "assistant" %}Hello.', "User:\nHi.\n\nAssistant:\nHello."],
])("a template with no logic becomes one text: %s", async (header, body, expected) => {
  expect((await convert("cuecard", md(header, body), "command")).text).toContain(`\n\n${expected}\n`);
});

test.each([
  ["cuecard", md("arguments: { a: }", "{{ a.size }}"), "Liquid"],
  ["cuecard", md("arguments: { a: }", "{% if a %}x{% endif %}"), "Liquid"],
  ["cuecard", md("arguments: { a: }", "{{ a | upcase }}"), "Liquid"],
  ["cuecard", md("arguments: {}", '{% attach "a.png" %}'), "other files"],
  ["command", md("user-invocable: false", "x"), "only the model"],
  ["command", "---\nopen", "no closing"],
  ["future", "x", "does not know its dialect"],
])("%s stays on MCP: %j", async (dialect, content, reason) => {
  expect(await convert(dialect, content, "gemini")).toEqual({ reason: expect.stringContaining(reason) });
});

test.each([
  ["command", "!`git status`", "command", true],
  ["command", "```\n!`git status`\n```", "command", true],
  ["command", md("allowed-tools: Read, Bash(git:*)", "x"), "command", true],
  ["skill", skill("fix", "hooks: { Stop: [] }"), "skill", true],
  ["command", "!`git status`", "gemini", true],
  ["command", "!`git log $ARGUMENTS`", "gemini", false],
  ["cursor", "!`git status`", "gemini", false],
  ["command", "!`git status`", "opencode", false],
  ["gemini", toml("!{git status}"), "command", false],
] as const)("from %s, %j runs commands in %s: %s", async (dialect, content, target, runsCommands) => {
  const converted = await convert(dialect, content, target);
  expect(converted.runsCommands).toBe(runsCommands);
});

describe("whatever the text", () => {
  const PIECES = [
    "\n",
    " ",
    " ",
    "a",
    "`",
    "```",
    "!",
    "!`id`",
    "!{id}",
    "@",
    "@.env",
    "@{.env}",
    "$",
    "$1",
    "$0",
    "$a",
    "5",
    "\\",
  ].concat([
    "$ARGUMENTS",
    "[0]",
    "{",
    "}",
    "{{args}}",
    "${input:a}",
    "${CLAUDE_EFFORT}",
    "${file}",
    "#file:a",
    '"""',
    "---",
  ]);
  const text = fc.array(fc.constantFrom(...PIECES), { maxLength: 8, size: "max" }).map((pieces) => pieces.join(""));
  const cases = fc.sample(fc.tuple(text, text, text), { seed: 14, numRuns: fewOrAll(100, 300) });
  const raw = (inert: string) => `{% raw %}${inert}{% endraw %}`;

  /** What each host's own source acts on, once the values are in. */
  const LIVE = {
    command: /(?<!\S)!`[^`]+`|```!|(?<!\S)@[^\s\u2060]|\$\{CLAUDE_/,
    gemini: /[!@]\{|\{\{args\}\}/,
    opencode: /!`[^`]+`|(?<![\w`])@[^\s`,\u2060]|\$\d|\$ARGUMENTS/,
  };

  test.each(["command", "gemini", "opencode"] as const)(
    "it reads back the same from %s, and is inert",
    async (target) => {
      for (const [index, [before, between, after]] of cases.entries()) {
        const names = target === "gemini" || index % 2 ? ["a", "a"] : ["a", "b"];
        const body = `A${raw(before)}{{ a }}${raw(between)}{{ ${names[1]} }}${raw(after)}Z`;
        const converted = await convert(
          "cuecard",
          md(`arguments: { ${[...new Set(names)].join(": , ")}: }`, body),
          target,
        );
        const { render } = await read(target, converted.text);
        const expected = `A${before}V${between}${names[1] === "a" ? "V" : "W"}${after}Z`;
        expect((await render("V", "W")).replaceAll("\u2060", ""), converted.text).toBe(expected);
        expect(await render("V", "W")).not.toMatch(LIVE[target]);
        expect(await render()).not.toMatch(LIVE[target]);
        expect(converted.runsCommands).toBe(false);
      }
    },
  );

  test.each(TARGETS)("with no placeholder, it reads back the same from %s", async (target) => {
    for (const inert of cases.map((texts) => `A${texts.join("")}Z`)) {
      const converted = await convert("cuecard", md("arguments: {}", raw(inert)), target);
      // Cursor acts on nothing, so its file is the text itself.
      const text = target === "cursor" ? converted.text.trimEnd() : await (await read(target, converted.text)).render();
      expect(text.replaceAll("\u2060", ""), converted.text).toBe(inert);
      if (target === "skill") for (const live of [LIVE.command, LIVE.opencode]) expect(text).not.toMatch(live);
    }
  });
});

describe("a host's folder chooses the dialect", () => {
  test.each([
    ["/home/a/.codex/prompts/x.md", "Fix $FILE, not $$1", ["a.py"], "Fix a.py, not $$1"],
    ["/home/a/.codex/prompts/x.md", "Fix $1 $2, not $$1 or $$ARGUMENTS", ["a"], "Fix a , not $$1 or $$ARGUMENTS"],
    [".opencode/command/git/x.md", "Log:!`git log $1`", ["-3"], "Log:(run `git log -3` and use its output)"],
    [".config/opencode/commands/x.md", "$1|$2|$ARGUMENTS", ["a b c"], "a|b c|a b c"],
    [".windsurf/workflows/x.md", "Print $1 with !`echo`", ["a"], "Print $1 with !`echo`\n\na"],
    [".cursor/commands/x.md", "Fix $ARGUMENTS", ["a"], "Fix a"],
  ])("%s: %j", async (path, content, words, expected) => {
    const { dialect, name } = matchFile(path);
    expect([name, path.includes(dialect.name)]).toEqual(["x", true]);
    expect(await (await read(dialect.name, content)).render(...words)).toBe(expected);
  });
});
