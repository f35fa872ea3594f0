// Each rule of docs/who-sees-what.md, and what its error tells a person.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { checkPrompts, loadPrompts } from "cuecard/files";
import { connect } from "cuecard/testing";
import { describe, expect, test } from "vitest";
import { workspace } from "../cli/run.js";
import { repositoryWith } from "../files/git.js";
import { check, folderWith, ids, md, serve, skill, skillFiles, soon, write } from "../files/support.js";
import { failureOf, makeServer } from "../support/server.js";
import { serverFor } from "./doors.js";

const HR = { roles: ["hr"] };
const source = (more: string) => ({
  "cuecard.yaml": `sources:\n  team:\n    path: team\n    prefix: false\n    ${more}\n`,
});
const open = (more = "") => source(`public: true\n    ${more}`);
const template = (header: string, body: string) => md(`${header}\narguments: {}`, body);

describe("every rule over a file holds", () => {
  test.each(["commands/pay.md", "./commands/", "commands\\pay.md", "*/pay.*", "**/commands/*.md"])(
    "by the entry %s",
    async (entry) => {
      const files = {
        ...open(`restrict: { '${entry}': { roles: [hr] } }`),
        "team/commands/pay.md": "x",
        "team/a.md": "x",
      };
      const { names, as } = await serve(files);
      expect([await names(), await as(HR).names()]).toEqual([["a"], ["a", "pay"]]);
    },
  );

  test("of a source inside another, and where a link ends", async () => {
    const { names, as } = await serve({
      "cuecard.yaml": `sources:
        all: { path: ., prefix: false, public: true, exclude: [vault] }
        vault: { path: vault, roles: [hr] }
        inner: { path: vault/inner, public: true }`,
      "open.md": "Open",
      "link.md": { link: "vault/inner/deep.md" },
      "vault/inner/deep.md": "SECRET",
    });
    expect([await names(), await as(HR).names()]).toEqual([["open"], ["inner.deep", "link", "open"]]);
  });

  test.each(["pay.md", "beside/pay.md"])(
    "in the header of %s, outside the library, where a link ends",
    async (path) => {
      const files = {
        [path]: md("roles: [hr]", "SECRET"),
        "library/a.md": template("", '{% render "pay" %}'),
        "library/_partials/pay.md": { link: `../../${path}` },
      };
      const { names, as } = await serve(files, { under: "library", links: true });
      expect([await names(), await as(HR).names()]).toEqual([[], ["a"]]);
    },
  );

  test("of a git source inside another, however the repository is spelt", async () => {
    const { folder, url } = repositoryWith({ "x.md": "Open", "sec/t.md": "SECRET", "y.md": { link: "sec/t.md" } });
    const manifest = `sources: { a: { git: "${folder}", public: true }, s: { git: "${url}/.git", path: sec, roles: [hr] } }`;
    expect(await (await serve({ "cuecard.yaml": manifest }, { data: folderWith({}) })).names()).toEqual(["a.x"]);
  });

  test("a skill comes without its partials, and without the files that the caller cannot see", async () => {
    const files = { "skills/s/SKILL.md": skill("s"), "skills/s/pay.txt": "x", "skills/s/_partials/p.md": "x" };
    const { client, as } = await serve(files, { public: true, restrict: { "skills/s/pay.txt": HR } });
    expect(await skillFiles(client)).toEqual({ "skill://s/SKILL.md": ["SKILL.md"] });
    expect(await skillFiles(as(HR).client)).toEqual({ "skill://s/SKILL.md": ["SKILL.md", "pay.txt"] });
  });

  test("a hidden rival changes no answer", async () => {
    const answer = async (files) => failureOf((await serve({ "x.md": "Open", ...files })).client.getPrompt("x.md"));
    expect(await answer({ "x.toml": 'roles = ["hr"]\nprompt = "x"' })).toEqual(await answer({}));
  });

  test("a long id is exact", async () => {
    const files = {
      "team/a.md": "x",
      "cuecard.yaml": `people: { 110248495921238986420: [hr] }\n${source("roles: [hr]")["cuecard.yaml"]}`,
    };
    const { as } = await serve(files);
    expect([
      await as({ userId: "110248495921238986420" }).names(),
      await as({ userId: "110248495921238980000" }).names(),
    ]).toEqual([["a"], []]);
  });
});

describe("nothing is open by omission", () => {
  test.each(["roles: [hr]", "people: { ada: [hr] }"])("once the manifest has %s", async (line) => {
    const files = { "cuecard.yaml": `${line}\nsources:\n  team: { path: team }\n`, "team/a.md": "x" };
    expect(await (await serve(files)).names()).toEqual([]);
    expect(await check(files)).toEqual([expect.stringMatching(/^cuecard.yaml:3 error: .*add 'public: true'/)]);
  });

  test("on a server with sign-in, a folder needs --public, and a manifest refuses it", async () => {
    const { run } = workspace({
      "a/x.md": "x",
      "b/cuecard.yaml": "name: b",
      "keys.json": '{ "version": 1, "keys": [] }',
    });
    const refusal = async (...args) => (await run(["serve", ...args, "--port", "0", "--keys", "keys.json"])).stderr;
    expect(await refusal("a")).toContain("add --public");
    expect(await refusal("b", "--public")).toContain("is for a folder with no manifest");
  });

  test("nor when the server gets its sign-in after its files", async () => {
    const server = makeServer();
    await loadPrompts(server, folderWith({ "a.md": "x" }));
    server.configure({ oauth: serverFor(true).internals.settings.oauth });
    expect((await connect(server, { as: HR }).listPrompts()).prompts).toEqual([]);
    expect(server.logged).toMatchObject([{ level: "error", message: expect.stringContaining("'public: true'") }]);
  });

  test("a rule that is removed on purpose gives what a new server gives", async () => {
    const { top, names } = await serve({ ...source("roles: [hr]"), "team/a.md": "x" }, { watch: true });
    write(top, source(""));
    await soon(names).toEqual(["a"]);
  });
});

describe("an entry that matches nothing", () => {
  const files = { "team/pay.md": "x", "team/a.md": "x" };

  test.each(["exclude: [pay.md]", "exclude: [pay]", "exclude: [p*.md]"])("is not %s", async (line) => {
    const { names, report } = await serve({ ...open(line), ...files });
    expect([await names(), report.problems]).toEqual([["a"], []]);
  });

  test.each(["exclude: [pya]", "restrict: { pay: { roles: [hr] } }"])("withholds its source: %s", async (line) => {
    const { names, report } = await serve({ ...open(line), ...files });
    expect([await names(), report.problems]).toMatchObject([[], [{ id: "unmatched-entry", line: 6 }]]);
  });

  test("does so in loadPrompts too, and one with a * gets a warning", async () => {
    expect(await (await serve(files, { exclude: ["pya"] })).names()).toEqual([]);
    expect(ids(await checkPrompts(folderWith({ ...open("exclude: [pya*]"), ...files })))).toEqual([
      "unused-pattern team",
    ]);
  });

  test("as a restricted source does whose folder has been renamed", async () => {
    const manifest = "sources: { all: { path: ., public: true }, vault: { path: vault, roles: [hr] } }";
    expect(await (await serve({ "cuecard.yaml": manifest, "safe/t.md": "SECRET" })).names()).toEqual([]);
  });
});

describe("a header cannot keep another file secret", () => {
  test.each([
    ["runbook.md", { "team/incident.md": template("roles: [hr]", '{% attach "runbook.md" %}') }],
    ["runbook.md", { "team/incident.prompt.md": md("roles: [hr]", "See [it](runbook.md)") }],
    ["oncall/notes.md", { "team/oncall/SKILL.md": skill("oncall", "roles: [hr]") }],
    ["p/user.md", { "team/p/system.md": md("roles: [hr]", "x") }],
  ])("%s, beside %j", async (path, owner) => {
    const files = { ...owner, [`team/${path}`]: "SECRET" };
    const entry = `restrict: { ${path}: { roles: [hr] } }`;
    expect(await check({ ...open(), ...files })).toEqual([
      expect.stringContaining(`add '${entry}' to the source 'team'`),
    ]);

    const { top, names, as, report } = await serve({ ...open(entry), ...files }, { watch: true });
    expect([report.problems, (await as(HR).names()).length > 0]).toEqual([[], true]);
    rmSync(join(top, Object.keys(owner)[0]));
    write(top, { "team/done.md": "Done" });
    await soon(names).toEqual(["done"]);
  });

  test("nor one of a plugin, outside its skills", async () => {
    const files = {
      "team/.claude-plugin/plugin.json": "{}",
      "team/commands/pay.md": md("roles: [hr]", "x"),
      "team/skills/s/SKILL.md": skill("s", "roles: [hr]"),
    };
    const { as, report } = await serve({ ...open(), ...files });
    expect([await as(HR).names(), ids(report)]).toEqual([["s"], ["needs-restrict team/commands/pay.md"]]);
    expect(await check({ ...open("restrict: { commands/pay.md: { roles: [hr] } }"), ...files })).toEqual([]);
  });

  test.each([
    { "i.md": template("roles: [hr]", '{% atach "runbook.md" %}') },
    { "i.md": template("roles: [hr", '{% attach "runbook.md" %}') },
    { "skills/s/SKILL.md": skill("t", "user-invocable: no"), "skills/s/more.md": md("rolse: [hr]", "x") },
  ])("while %j cannot be read, only files with a header are served", async (broken) => {
    expect(await (await serve({ ...broken, "runbook.md": "SECRET", "a.md": md("title: A", "x") })).names()).toEqual([
      "a",
    ]);
  });
});

describe("there is one manifest", () => {
  const files = { "team/a.md": "x", "team/sub/b.md": "x", "team/sub/cuecard.yaml": "roles: [sre]" };

  test("another keeps its folder from being served, unless exclude names it", async () => {
    const { names, report } = await serve({ ...open(), ...files });
    expect([await names(), report.problems]).toMatchObject([
      ["a"],
      [{ message: expect.stringContaining("'exclude: [sub/cuecard.yaml]'") }],
    ]);
    expect(await (await serve({ ...open("exclude: [sub/cuecard.yaml]"), ...files })).names()).toEqual(["a", "b"]);
    expect(await check({ ...open("exclude: [sub]"), ...files })).toEqual([]);
  });

  test("its error gives the entries that keep its rules", async () => {
    const theirs = "sources: { a: { path: ., roles: [hr], restrict: { b.md: { permissions: [pay] } } } }";
    const entries = "restrict: { sub/b.md: { permissions: [pay] }, sub: { roles: [hr] } }, exclude: [sub/cuecard.yaml]";
    expect(await check({ ...open(), ...files, "team/sub/cuecard.yaml": theirs })).toEqual([
      expect.stringContaining(entries),
    ]);
  });

  test.each([
    ["", []],
    [", exclude: [../cuecard.yaml]", ["v.a"]],
    [", exclude: [cuecard.yaml]", ["v.a"]],
  ])("above a git source's path, with %j", async (more, expected) => {
    const { url } = repositoryWith({ "cuecard.yaml": "name: theirs", "kit/a.md": "x" });
    const manifest = `sources: { v: { git: "${url}", path: kit${more} } }`;
    expect(await (await serve({ "cuecard.yaml": manifest }, { data: folderWith({}) })).names()).toEqual(expected);
  });

  test.each(["sec/", "same"])("two sources on one folder are an error: %s", async (path) => {
    const manifest = `sources: { a: { path: sec, public: true }, b: { path: ${path}, roles: [hr] } }`;
    const { as, report } = await serve({ "cuecard.yaml": manifest, "sec/t.md": "x", same: { link: "sec" } });
    expect([await as(HR).names(), ids(report)]).toEqual([[], ["bad-source cuecard.yaml", "bad-source cuecard.yaml"]]);
  });

  test.each(["package.json", "team/package.json", "team/src/main.py", ".claude/settings.json"])(
    "a library that gains %s stays one",
    async (sign) => {
      const files = { "team/a.md": "x", [sign]: "{}" };
      expect(await (await serve({ ...open(), ...files })).names()).toEqual(["a"]);
      expect(await (await serve({ "cuecard.yaml": "name: x", "b.md": "x", ...files })).names()).toContain("b");
    },
  );
});

describe("in a watched folder, a broken file keeps its last good text", () => {
  const files = { "a.md": template("title: A", 'OLD {% render "p" %}'), "_partials/p.md": "x" };

  test.each([
    [{ "a.md": template("title: A", "{% if %}") }, ["a", "done"]],
    [{ "_partials/p.md": "{% if %}" }, ["a", "done"]],
    [{ "a.md": template("title: B", "{% if %}") }, ["done"]],
    [{ "_partials/p.md": md("title: P", "{% if %}") }, ["done"]],
  ])("while its header is unchanged: %j", async (change, expected) => {
    const { top, names } = await serve(files, { watch: true });
    write(top, { ...change, "done.md": "Done" });
    await soon(names).toEqual(expected);
  });
});
