// One suite for a folder and for a git commit.

import { randomBytes } from "node:crypto";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { checkPrompts, loadPrompts } from "cuecard/files";
import { connect } from "cuecard/testing";
import { describe, expect, test } from "vitest";
import { makeServer, textOf } from "../support/server.js";
import { repositoryWith } from "./git.js";
import { type Files, folderWith, ids, md, skill, skillFiles, write } from "./support.js";

const TREES = {
  folder: (folder: string) => folder,
  commit: (folder: string) => `git+${repositoryWith({}, folder).url}#main`,
};

describe.each(Object.entries(TREES))("a %s", (_, targetOf) => {
  async function open(files: Files, name = "library", prepare = (_folder: string) => {}) {
    const top = folderWith({ "outside.md": "SECRET" });
    write(join(top, name), files);
    prepare(join(top, name));
    const [target, data] = [targetOf(join(top, name)), join(top, "data")];
    const server = makeServer();
    const { report } = await loadPrompts(server, target, { data });
    const client = connect(server);
    const names = report.prompts.map((prompt) => prompt.name).sort();
    return { client, report, names, check: () => checkPrompts(target, { data }) };
  }

  test("gives prompts, partials, attachments and skills, whatever their files are called", async () => {
    const binary = Buffer.from([0, 255, 10, 10, 13]);
    const { client, names } = await open(
      {
        "a b/é\t'.md": "Odd",
        "t.md": md("arguments: {}", '{% render "p" %}{% attach "logo.png" %}'),
        "_partials/p.md": "Partial",
        "logo.png": binary,
        "s/SKILL.md": skill("s"),
        "s/empty.txt": "",
        "s/run.sh": "echo",
      },
      "library",
      (folder) => chmodSync(join(folder, "s/run.sh"), 0o755),
    );
    expect(names).toEqual(["s", "t", "é\t'"]);
    const { messages } = await client.getPrompt("t");
    expect(messages.map(({ content }) => content.text ?? content.data)).toEqual(["Partial", binary.toString("base64")]);
    expect(await skillFiles(client)).toEqual({ "skill://s/SKILL.md": ["SKILL.md", "empty.txt", "run.sh"] });
  });

  test("follows links that stay inside, through other links, and no others", async () => {
    const { client, names } = await open({
      ".store/deep/a.md": "A",
      ".store/hop": { link: "deep" },
      "a.md": { link: ".store/hop/../deep/./a.md" },
      "folder/b.md": { link: "../a.md" },
      "out.md": { link: "../outside.md" },
      "absolute.md": { link: "/etc/hostname" },
      "loop.md": { link: "loop.md" },
      "through-file.md": { link: "a.md/../a.md" },
    });
    expect(names).toEqual(["a", "b"]);
    expect(textOf(await client.getPrompt("b"))).toBe("A");
  });

  test("has the layout and the name of its top folder", async () => {
    expect((await open({ "SKILL.md": skill("pdf"), "notes.md": "x" }, "pdf")).names).toEqual(["pdf"]);
    expect((await open({ "go.mod": "", "docs/a.md": "x", ".cursor/commands/b.md": "x" })).names).toEqual(["b"]);
  });

  test("reads its manifest, and refuses a file that is too large", async () => {
    const folder = folderWith({
      "cuecard.yaml": "sources: { team: { path: a } }",
      "a/x.md": "X",
      "a/huge.md": "x".repeat(2 ** 24 + 1),
      "b/y.md": "Y",
    });
    // A commit with an error is no release, so it can only be checked.
    const report = await checkPrompts(targetOf(folder), { data: folderWith({}) });
    expect(report.prompts.map(({ name }) => name)).toEqual(["team.x"]);
    expect(ids(report)).toEqual(["unreadable a/huge.md", "no-source b"]);
  });

  test("gives files of any size whole", async () => {
    const sizes = [0, 1, 65_500, 65_536, 300_000];
    const files = sizes.map((size) => [`s/${size}.bin`, Buffer.concat([Buffer.of(255), randomBytes(size)])] as const);
    const { client } = await open({ "s/SKILL.md": skill("s"), ...Object.fromEntries(files) });
    for (const [path, bytes] of files) {
      expect((await client.readResource(`skill://${path}`)).contents[0].blob).toBe(bytes.toString("base64"));
    }
  });

  test("of many files gives each its own text", async () => {
    const numbers = Array.from({ length: 300 }, (_, index) => index);
    const { client } = await open(Object.fromEntries(numbers.map((n) => [`f${n % 7}/p${n}.md`, `Text ${n % 250}`])));
    for (const n of numbers) expect(textOf(await client.getPrompt(`p${n}`))).toBe(`Text ${n % 250}`);
  });
});
