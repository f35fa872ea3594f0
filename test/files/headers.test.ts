import { loadPrompts } from "cuecard/files";
import { connect } from "cuecard/testing";
import { describe, expect, test } from "vitest";
import { makeServer } from "../support/server.js";
import { folderWith, lines, md, serve, serveOne } from "./support.js";

describe("headers as people write them", () => {
  test.each([
    "[env] | --dry-run",
    "[a] [b]",
    "[one]",
    "<file> # or a folder",
    "key: value",
    '"quoted" and more',
    "{x}",
  ])("argument-hint: %s describes input", async (hint) => {
    const { listing } = await serveOne("a.md", md(`argument-hint: ${hint}`, "Deploy $ARGUMENTS"));
    expect(listing.arguments).toMatchObject([{ name: "input", description: hint }]);
    expect(listing.arguments[0].required).toBeFalsy();
  });

  test.each([
    ["description: Use when: it fails", "Use when: it fails"],
    ["description: [beta] Try it", "[beta] Try it"],
    ["description: [beta]", "beta"],
    ["description: 'It's here'", "It's here"],
    ["description: `code` first", "`code` first"],
    ["description: >\n  Folded\n  text", "Folded text"],
    ["DESCRIPTION: Loud", "Loud"],
    ["description: 2024", "2024"],
  ])("%j", async (header, description) => {
    expect((await serveOne("a.md", md(header, "Body"))).listing.description).toBe(description);
  });

  const clean = md("title: Tëst\nargument-hint: [a] [b]", "One $1\n\nTwo $2");
  test.each(
    Object.entries({
      "a byte order mark": `\uFEFF${clean}`,
      CRLF: clean.replaceAll("\n", "\r\n"),
      CR: clean.replaceAll("\n", "\r"),
      "blank lines around it": `\n\n${clean}\n\n`,
      "no last line end": clean.trimEnd(),
      "spaces after the dashes": clean.replaceAll("---", "---  "),
      "a prompt fence around it": `\`\`\`\`prompt\n${clean}\`\`\`\`\n`,
    }),
  )("a file with %s is the same as a clean one", async (_, content) => {
    const { listing, render } = await serveOne("a.md", content);
    expect(listing.title).toBe("Tëst");
    expect(await render({ a: "1", b: "2" })).toBe("One 1\n\nTwo 2");
  });

  test.each(["---\n\n### Purpose\n\nYou map ideas: all of them.\n\n---\n\nGo.", "---\n# Purpose\nMap ideas."])(
    "a line across the top of the page is not a header: %j",
    async (content) => expect(await (await serveOne("p/system.md", content)).render()).toBe(content),
  );

  test("title and icons work in Markdown and TOML, and VS Code's name is a title", async () => {
    const src = "https://example.com/a.png";
    const { list } = await serve({
      "a.md": md(`Title: A\nicons: [{ src: "${src}", sizes: [48x48] }]`, "x"),
      "b.toml": `title = "B"\nicons = ["${src}"]\nprompt = "x"`,
      "c.prompt.md": md("name: The C prompt", "x"),
    });
    expect(await list()).toMatchObject([
      { name: "a", title: "A", icons: [{ src, sizes: ["48x48"] }] },
      { name: "b", title: "B", icons: [{ src }] },
      { name: "c", title: "The C prompt" },
    ]);
  });
});

describe("a file that cannot be read is reported with its line, and the rest are served", () => {
  test.each([
    ["a.md", md("title: A\narguments: [a\nmodel: x", "x"), /^a.md:[34] error: the header is not valid YAML/],
    ["a.md", "---\ntitle: A\nBody", /^a.md:1 error: the header has no closing/],
    ["a.md", md("Just words", "x"), /^a.md:2 error: the header must hold lines/],
    ["a.md", md(`arguments: ${"[".repeat(20_000)}`, "x"), /^a.md:2 error: the header is not valid YAML/],
    ["a.md", md(`a: ${"x".repeat(70_000)}`, "x"), /^a.md:1 error: the header is larger than 64 KiB/],
    ["a.md", Buffer.from("Café", "latin1"), /^a.md:1 error: the file is not UTF-8/],
    ["a.md", Buffer.alloc(16 * 2 ** 20 + 1, "x"), /^a.md:1 error: the file is larger than 16 MiB/],
    ["a.toml", 'prompt = "x"\ntitle = no quotes', /^a.toml:2 error: the file is not valid TOML/],
    ["a.toml", 'title = "A"\nprompt = 3', /^a.toml:2 error: 'prompt' must be a string/],
  ])("%s, case %#", async (file, content, expected) => {
    const { names, report, logs } = await serve({ [file]: content, "good.md": "Good" });
    expect(await names()).toEqual(["good"]);
    expect(lines(report)).toEqual([expect.stringMatching(expected)]);
    expect(logs()).toEqual([expect.stringContaining(`error ${file}:`)]);
  });
});

test("a # in a description is text, unless a space follows it", async () => {
  const descriptionOf = async (text) =>
    (await serveOne("a.md", md(`description: ${text}`, "Do it."))).listing.description;
  expect(await descriptionOf("Fix issue #12 quickly")).toBe("Fix issue #12 quickly");
  expect(await descriptionOf("Fix it # a comment")).toBe("Fix it");
});

test("versions and codes keep their spelling, and a declared number is still one", async () => {
  const args = "arguments:\n  version: { enum: [1.10, 007], default: 1.10 }\n  share: { type: number, default: 0.50 }";
  const { render } = await serveOne("a.md", md(args, "{{ version }} {{ share }}"));
  expect([await render(), await render({ version: "007" })]).toEqual(["1.10 0.5", "007 0.5"]);
});

test.each([
  ["description: Reviews code.\n  Use when: it fails", "Reviews code. Use when: it fails"],
  ["description: Use when: it fails\nor hangs", "Use when: it fails or hangs"],
  ['description: "Says "hi"\n  twice"', 'Says "hi" twice'],
  ["when_to_use: Use when: it fails\ndescription: D", "D"],
  ["allowed-tools: *\ndescription: D", "D"],
  ["tags: [a\ndescription: D\nauthor: @ada", "D"],
  ["description: C\ndescription: D", "D"],
  ["icons: [http://example.com/a.png]\ndescription: D", "D"],
])("a flaw costs at most its key, and never the rule: %j", async (header, description) => {
  const { as, names } = await serve({ "a.md": md(`${header}\nroles: [sre]`, "Body") });
  expect(await as({ roles: ["sre"] }).list()).toMatchObject([{ description }]);
  expect(await names()).toEqual([]);
});

const MANY = Array.from({ length: 40 }, (_, index) => `key${index}: x`).join("\n");

test.each([
  ["a.md", `<<<<<<< HEAD\n${md(`roles: [sre]\n${MANY}`, "x")}`],
  ["a.md", md("<<<<<<< HEAD\nroles: [sre]\n=======\ntitle: A\n>>>>>>> next", "x")],
  ["a.md", `roles:\n  - sre\n${MANY}\n---\nx`],
  ["a.md", md("title: A", "roles: [sre]\nx")],
  ["a.md", md("title: A", "\n  Permissions: [deploy]\n\nx")],
  ["a.md", md("title: a: b\nroles sre", "x")],
  ["a.md", md("title: A\nroles：sre", "x")],
  ["a.md", md("tags: [a] roles: [sre]", "x")],
  ["a.md", md("tags: [a\nallowed roles: sre", "x")],
  ["a.md", "---\ntitle: A\n\nA body with no dashes above it.\n\n---\nx"],
  ["s/SKILL.md", md("name: s", "roles: [sre]\nx")],
  ["a.toml", 'prompt = """\nroles = ["sre"]\nx"""'],
  ["a.toml", 'prompt = "x"\nroles = ["sr'],
])("a rule out of its place keeps %s from being served, case %#", async (file, content) => {
  const { as, report } = await serve({ [file]: content });
  expect(await as({ roles: ["sre"] }).names()).toEqual([]);
  expect(report.problems).toContainEqual(expect.objectContaining({ file, severity: "error" }));
});

test.each([
  "Roles: a writer and a critic\n\nBegin.",
  md("user-role: beginner", "x"),
  "Review this playbook:\n---\n- hosts: web\n  roles:\n    - nginx\n---\nSay what is wrong.",
  md("title: A", "- hosts: web\n  roles: [nginx]"),
  "Role: You are a teacher.\n\n---\n\nBegin.",
  "Give the job\npermissions:\n  contents: read\n\n---\n\nThen run it.",
  md("title: A", "List them as\nroles: [a, b]\nand stop.\n\n---\n\nDone."),
])("text about roles is served: %j", async (content) => {
  expect(await (await serve({ "a.md": content })).names()).toEqual(["a"]);
});

test("owner and tags reach _meta", async () => {
  const { list } = await serve({
    "a.md": md("owner: sre\ntags: [db, on call]", "x"),
    "b.toml": 'tags = "a, b"\nprompt = "x"',
  });
  expect((await list()).map(({ _meta }) => _meta)).toMatchObject([
    { "cuecard/owner": "sre", "cuecard/tags": ["db", "on call"] },
    { "cuecard/tags": ["a", "b"] },
  ]);
});

test.each([
  ["false", []],
  ["no", []],
  ["OFF", []],
  ["0", []],
  ["yes", ["a", "s"]],
])("user-invocable: %s", async (value, expected) => {
  const header = `user-invocable: ${value}`;
  const { names } = await serve({ "a.md": md(header, "x"), "s/SKILL.md": md(header, "x") });
  expect(await names()).toEqual(expected);
});

test.each(['description: "Opens\nroles: [sre]\ntitle: closes"', "tags: [a,\nroles: [sre],\nb]", "roles: [\n  sre\n]"])(
  "no quote or bracket swallows a rule: %j",
  async (header) => {
    expect(await (await serve({ "a.md": md(header, "x") })).names()).toEqual([]);
  },
);

test.each([
  "arguments: &a { a: { default: *a } }",
  `arguments: { a: { default: [&a0 [x, x], ${Array.from({ length: 40 }, (_, n) => `&a${n + 1} [*a${n}, *a${n}]`)}] } }`,
])("aliases cannot blow a header up, case %#", async (header) => {
  expect(lines((await serve({ "a.md": md(header, "x") })).report)).toEqual([expect.stringContaining("aliases repeat")]);
});

test("a file answers to the name in its header too", async () => {
  const { names, text } = await serve({ "a.prompt.md": md("name: explain", "A"), "s/SKILL.md": md("name: pdf", "S") });
  expect([await names(), await text("explain"), await text("pdf")]).toEqual([["a", "s"], "A", "S"]);
});

test("the model cannot start a prompt that is only for people, but can one that is only for it", async () => {
  const server = makeServer({ promptsAsTools: "each" });
  const files = { "a.md": md("disable-model-invocation: yes", "A"), "b.md": md("user-invocable: no", "B") };
  await loadPrompts(server, folderWith(files));
  const client = connect(server);
  expect((await client.listPrompts()).prompts).toMatchObject([{ name: "a" }]);
  expect((await client.listTools()).tools).toMatchObject([{ name: "b" }]);
});
