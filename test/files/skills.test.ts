import { SkillsClient } from "@modelcontextprotocol/client/ext/skills";
import { describe, expect, test } from "vitest";
import { CLIENTS, connectOfficial } from "../support/clients.js";
import { type Files, lines, md, serve, skill, skillFiles } from "./support.js";

async function skillsClientFor(files: Files, kind = CLIENTS[0]) {
  const { server } = await serve(files);
  return new SkillsClient(await connectOfficial(kind, (await server.listen(0)).url));
}

describe("the official SkillsClient", () => {
  test.each(CLIENTS.slice(0, 2))("verifies every file of a skill, byte for byte ($name)", async (kind) => {
    const files = {
      "SKILL.md":
        `\uFEFF${skill("pdf", "argument-hint: [file]\nmetadata:\n  owner: docs", "Read $1. !`ls`")}`.replaceAll(
          "\n",
          "\r\n",
        ),
      "references/Q&A é #1.md": "Ünïcode\n",
      "assets/deep/logo.png": Buffer.from([0x89, 0xff, 0]),
      "empty.txt": "",
    };
    const skills = await skillsClientFor(
      Object.fromEntries(Object.entries(files).map(([path, content]) => [`skills/pdf/${path}`, content])),
      kind,
    );
    const [entry, ...others] = (await skills.list()).skills;
    expect(others).toEqual([]);
    expect((await skills.get("skill://pdf/SKILL.md")).skill).toEqual(entry);
    expect(entry.resources).toHaveLength(4);
    for (const [path, content] of Object.entries(files)) {
      const { bytes, verified } = await skills.read(entry, path.split("/").map(encodeURIComponent).join("/"));
      expect([verified, Buffer.from(bytes)]).toEqual([true, Buffer.from(content)]);
    }

    const children = async (uri: string) =>
      (await skills.readDirectory(uri)).resources.map(({ name, mimeType }) => `${name} ${mimeType}`);
    expect(await children("skill://pdf")).toEqual([
      "pdf text/markdown",
      "assets inode/directory",
      "empty.txt text/plain",
      "references inode/directory",
    ]);
    expect(await children("skill://pdf/assets/deep")).toEqual(["logo.png image/png"]);
    await expect(children("skill://pdf/SKILL.md")).rejects.toMatchObject({ code: -32602 });
  });

  test.each([
    ["no header", "Just do it.", { name: "my-skill", description: "Just do it." }],
    ["a name that is a phrase", md("name: My Skill!\ndescription: D", "Just do it."), { name: "my-skill" }],
    ["another name than its folder", skill("other", "", "Just do it."), { name: "other" }],
    [
      "loose YAML",
      md("name: a\ndescription: Use when: now\nargument-hint: [a] [b]", "Just do it."),
      { description: "Use when: now" },
    ],
    ["quotes that span lines", md('name: a\ndescription:\n  "One\n  two"', "Just do it."), { description: "One two" }],
    ["brackets that span lines", skill("a", "tools: [\n  x,\n  y ]", "Just do it."), { tools: ["x", "y"] }],
    ["keys in capitals", md("Name: a\nDescription: D", "Just do it."), { description: "D" }],
    ["a long description", md(`name: a\ndescription: ${"word ".repeat(300)}`, "Just do it."), { name: "a" }],
    [
      "metadata that is not text",
      skill("a", "metadata: { version: 2, tags: [x] }", "Just do it."),
      { metadata: { version: "2", tags: '["x"]' } },
    ],
    ["a blank line on top", `\n${skill("a", "", "Just do it.")}`, { name: "a" }],
    ["a __proto__ key", skill("a", "__proto__: { x: 1 }", "Just do it."), { name: "a" }],
  ])("verifies a skill with %s", async (_, content, frontmatter) => {
    const skills = await skillsClientFor({ "My Skill/SKILL.md": content });
    const [entry] = (await skills.list()).skills;
    const manifest = await skills.read(entry);
    expect(manifest).toMatchObject({ verified: true, frontmatter });
    expect(manifest.body.trim()).toBe("Just do it.");
  });

  test("tells skills of one name apart", async () => {
    const skills = await skillsClientFor({ "Team A/s/SKILL.md": skill("s"), "b/s/SKILL.md": skill("s", "", "Other") });
    expect((await skills.list()).skills.map(({ uri }) => uri)).toEqual([
      "skill://team-a/s/SKILL.md",
      "skill://b/s/SKILL.md",
    ]);
  });
});

test("a skill is a prompt too, unless it is not for users to call", async () => {
  const { names, report, client } = await serve({
    "a/SKILL.md": skill("a"),
    "a/more.md": "x",
    "b/SKILL.md": skill("b", "user-invocable: false"),
  });
  expect(await names()).toEqual(["a"]);
  expect(report.skills).toBe(2);
  expect((await client.listResources()).resources).toMatchObject([
    { uri: "skill://a/SKILL.md", name: "a", description: "About a", mimeType: "text/markdown" },
    { uri: "skill://b/SKILL.md" },
  ]);
});

test("to a caller without access, a skill and its files are as if they did not exist", async () => {
  const restricted = await serve({
    "skills/s/SKILL.md": skill("s", "roles: [sre]"),
    "skills/s/notes/a.md": "SECRET",
    "t/SKILL.md": skill("t"),
  });
  const absent = await serve({ "t/SKILL.md": skill("t") });
  const calls = [
    ["skills/list", {}],
    ["resources/list", {}],
    ["skills/get", { uri: "skill://s/SKILL.md" }],
    ["resources/read", { uri: "skill://s/SKILL.md" }],
    ["resources/read", { uri: "skill://s/notes/a.md" }],
    ["resources/directory/read", { uri: "skill://s" }],
    ["resources/directory/read", { uri: "skill://s/notes" }],
  ];
  for (const [method, params] of calls) {
    const answer = ({ as }, roles: string[]) =>
      as({ roles })
        .client.request(method, params)
        .then(
          ({ cacheScope, ...result }) => result,
          ({ code, message }) => ({ code, message }),
        );
    expect(await answer(restricted, ["dev"])).toEqual(await answer(absent, ["dev"]));
    expect(JSON.stringify(await answer(restricted, ["sre"]))).toMatch(/"uri":"skill:\/\/s\//);
  }
  expect((await restricted.client.request("skills/list", {})).cacheScope).toBe("private");
});

test("a skill inside another is a skill of its own, and part of the outer one", async () => {
  const { client } = await serve({ "a/SKILL.md": skill("a"), "a/b/SKILL.md": skill("b"), "a/b/more.md": "x" });
  expect(await skillFiles(client)).toEqual({
    "skill://a/SKILL.md": ["SKILL.md", "b/SKILL.md", "b/more.md"],
    "skill://b/SKILL.md": ["SKILL.md", "more.md"],
  });
});

test("bad parameters are -32602", async () => {
  const { client } = await serve({ "s/SKILL.md": skill("s") });
  for (const [method, params] of [
    ["skills/get", {}],
    ["skills/get", { uri: "skill://s" }],
    ["skills/list", { cursor: "x" }],
    ["resources/directory/read", { uri: 3 }],
    ["resources/directory/read", { uri: "skill:/" }],
  ]) {
    await expect(client.request(method, params)).rejects.toMatchObject({ code: -32602 });
  }
});

test("a skill that is too large for hosts is only a prompt", async () => {
  const many = Object.fromEntries(Array.from({ length: 512 }, (_, index) => [`s/${index}.txt`, "x"]));
  const { names, report } = await serve({ "s/SKILL.md": skill("s"), ...many });
  expect([await names(), report.skills]).toEqual([["s"], 0]);
  expect(lines(report)).toEqual([expect.stringContaining("at most 512 files")]);
});
