import { checkPrompts } from "cuecard/files";
import { expect, test } from "vitest";
import { check, folderWith, lines, md, serve, skill } from "./support.js";

test.each([
  [
    "an unreadable header",
    { "a.md": md("arguments: A\n\tb: c", "x") },
    /^a.md:[23] error: the header is not valid YAML/,
  ],
  [
    "an undeclared argument",
    { "a.md": md("arguments: {}", "\n{{ b }}") },
    /^a.md:5 error: the variable 'b' is not declared/,
  ],
  ["a missing partial", { "a.md": md("arguments: {}", '{% render "p" %}') }, /^a.md:4 error: there is no partial 'p'/],
  [
    "arguments that lost their indent",
    { "a.md": md("arguments:\nb: {}", "{{ b }}") },
    /^a.md:2 warning: 'arguments' is empty/,
  ],
  ["a clash", { "a.md": "x", "b/a.md": "y" }, /^b\/a.md:1 warning: the name 'a' clashes/],
  [
    "a misspelt rule",
    { "a.md": md("title: A\npermisions: [x]", "x") },
    /^a.md:3 error: .*misspelt access rule; write 'permissions'/,
  ],
  ["what may be a rule", { "a.md": md("groups: admin", "x") }, /^a.md:2 warning: 'groups' restricts nobody.*'roles:/],
  [
    "a rule in the wrong place",
    { "a.md": md("metadata:\n  roles: admin", "x") },
    /^a.md:2 warning: 'metadata' restricts nobody/,
  ],
  ["an empty rule", { "a.md": md("roles: []", "x") }, /^a.md:2 warning: 'roles' is empty/],
])("%s is reported by check and at load", async (_, files, expected) => {
  expect(await check(files)).toEqual([expect.stringMatching(expected)]);
  expect(lines((await serve(files)).report)).toEqual([expect.stringMatching(expected)]);
});

test.each([
  [
    "an unused argument",
    { "a.md": md("arguments:\n  a:\n  b:", "{{ a }}") },
    /^a.md:4 warning: the argument 'b' is never used/,
  ],
  ["an unused name", { "a.md": md("arguments: a b", "$a") }, /^a.md:2 warning: the argument 'b' is never used/],
  ["a $2 with no $1", { "a.md": "Fix\n$2" }, /^a.md:2 warning: \$2 is served as written/],
  [
    "a name with a space",
    { "Weekly Report.md": "x" },
    /^Weekly Report.md:1 warning: hosts cut a slash command at a space/,
  ],
  ["a name with signs", { "what?.md": "x" }, /warning: some hosts cannot call 'what\?'/],
  ["a long name", { [`${"a".repeat(65)}.md`]: "x" }, /warning: some hosts cut names at 64/],
  [
    "an editor variable",
    { "a.prompt.md": "One\n${selection}" },
    /^a.prompt.md:2 warning: only VS Code can fill in \$\{selection\}/,
  ],
  ["a host's variable", { "a.md": "${CLAUDE_SESSION_ID}" }, /^a.md:1 warning: only Claude Code can fill in/],
  [
    "a skill's bad name",
    { "s/SKILL.md": skill("My_Skill") },
    /^s\/SKILL.md:2 warning: 'name' breaks the Agent Skills rules/,
  ],
])("%s is reported by check alone", async (_, files, expected) => {
  expect(await check(files)).toEqual([expect.stringMatching(expected)]);
  expect((await serve(files)).report.problems).toEqual([]);
});

test("the example library has no problems, and shows every dialect", async () => {
  const report = await checkPrompts("examples/prompts");
  expect(report.problems).toEqual([]);
  expect(new Set(report.prompts.map(({ dialect }) => dialect)).size).toBe(6);
  expect(report.skills).toBe(1);
});

test.each([
  ["a.md", md("args:\n  code: {}", "Review {{ code }}"), "write 'arguments'"],
  ["a.md", md("arguments:\n  a: {}", '{% if a == "x" && a == "y" %}{% endif %}'), "'and' and 'or'"],
])("an easy slip %# is named", async (file, content, advice) => {
  expect(await check({ [file]: content })).toEqual([expect.stringContaining(advice)]);
});

const idsOf = async (files) =>
  (await checkPrompts(folderWith(files))).problems.map(({ id, file, line }) => `${id} ${file}:${line}`);
const withFocus = (body: string) =>
  md("arguments:\n  focus: { enum: [bugs, security] }\n  n: { enum: [1, 2] }", `{{ focus }}{{ n }}\n${body}`);

test.each([
  ["unread-liquid a.md:2", 'One\n{% render "style" %}'],
  ["unread-liquid a.md:4", md("title: A", "{%- attach 'guide.md' %}")],
  ["misspelt-key a.md:2", md("argumnets:\n  a: {}", "{{ a }}")],
  ["misspelt-key a.md:3", md("title: A\ndescripton: B", "x")],
  ["misspelt-key a.md:2", md("disable_model_invocation: true", "x")],
  ["misspelt-key a.md:2", md("nmae: a", "x")],
  ["conflict-marker a.md:2", "One\n<<<<<<< HEAD\nA\n=======\nB\n>>>>>>> next"],
  ["conflict-marker a.md:3", "One\nB\n>>>>>>> next"],
  ["empty-body a.md:1", md("title: A", "")],
  ["impossible-value a.md:7", withFocus('{% if focus == "secuirty" %}x{% endif %}')],
  ["impossible-value a.md:8", withFocus('{% if n == 1 %}\n{% elsif n == 2 and "Bugs" != focus %}{% endif %}')],
  ["impossible-value a.md:8", withFocus('{% case focus %}\n{% when "bugs", "style" %}{% endcase %}')],
  ["impossible-value a.md:7", withFocus('{% unless n == "1" %}x{% endunless %}')],
  ["invisible-character a.md:2", "One\nsafe\u202e"],
  ["invisible-character a.md:2", md("description: A\u200bB", "x")],
  ["invisible-character a.md:1", "Hi\u{e0049}\u{e0067}"],
  ["invisible-character a.md:1", "pass\u200dword"],
  ["flawed-key a.md:3", md("title: A\ntags: [a\nowner: x", "x")],
  ["flawed-key a.md:2", md("title: A\nTitle: B", "x")],
  ...["users", "groups", "access", "visibility"].map((key) => ["possible-rule a.md:2", md(`${key}: [ada]`, "x")]),
])("%s: %j", async (expected, content) => {
  expect(await idsOf({ "a.md": content, "b.md": "x" })).toEqual([expected]);
});

test.each([
  'Write `{% render "x" %}` in\n```liquid\n{% render "x" %}\n```',
  "Resolve\n```\n<<<<<<< HEAD\nA\n=======\nB\n>>>>>>> next\n```",
  md("date: 2024\nauthor: A\nversion: 1\ntype: x\ntheme: y\nlicense: MIT", "x"),
  withFocus('{% if focus == "bugs" or focus == "" or focus == nil or n == 2 %}x{% endif %}'),
  withFocus('{% assign focus = "other" %}{% if focus == "other" %}x{% endif %}'),
  "👩‍💻 ❤️ 1️⃣ می‌خواهم שלום\u200f. 🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
  md("arguments:\n  roles: Who takes part", "{{ roles }}"),
])("nothing is wrong with %j", async (content) => {
  expect(await idsOf({ "a.md": content })).toEqual([]);
});

test("a partial's text is checked too, and so is TOML", async () => {
  const files = {
    "a.md": md("arguments: {}", '{% render "p" %}'),
    "_partials/p.md": "One\n<<<<<<< HEAD",
    "b.toml": 'prompt = "x\\u202e"\nroles = ["a"]',
  };
  expect(await idsOf(files)).toEqual(["conflict-marker _partials/p.md:2", "invisible-character b.toml:1"]);
});

test("a link to a missing file, and a folder with no prompts, are reported", async () => {
  const body = "See [a](guide.txt), [b](https://example.com/b.md) and `[c](c.md)`.\n[d](./the%20gone.md#top)";
  expect(await idsOf({ "a.prompt.md": body, "guide.txt": "x" })).toEqual(["missing-file a.prompt.md:2"]);
  expect(await idsOf({ "README.md": "x" })).toEqual([expect.stringMatching(/^no-prompts/)]);
});
