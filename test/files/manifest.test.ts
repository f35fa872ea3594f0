import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Validator } from "@cfworker/json-schema";
import { checkPrompts, loadPrompts } from "cuecard/files";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { fewOrAll } from "../support/seeds.js";
import { makeServer } from "../support/server.js";
import { ROOT } from "../support/typescript.js";
import { repositoryWith } from "./git.js";
import { check, folderWith, ids, md, serve, skill, skillFiles, write } from "./support.js";

const COMPANY = {
  "cuecard.yaml": `name: acme
roles: [engineer, security, lead]
sources:
  acme: { path: company, prefix: false, public: true }
  security: { path: security, roles: [security] }
  vendor:
    path: third-party
    prefix: v
    public: true
    include: [brainstorming, "*-review"]
    exclude: [legacy-*]
    ignore: [host-setting]
aliases: { review: code-review }
channels:
  canary: { ref: next, users: [ada], roles: [lead] }
`,
  "company/code-review.md": "Review",
  "security/triage.md": "Triage",
  "security/keys.md": md("roles: [lead]", "Keys"),
  "security/audit/SKILL.md": skill("audit"),
  "third-party/brainstorming.md": md("model: large", "Think"),
  "third-party/pr-review.md": "PR",
  "third-party/legacy-review.md": "Old",
  "third-party/broken.md": md("roles: [a", "x"),
  "notes.md": "SECRET",
};

describe("a manifest", () => {
  test("serves only its sources, each with its prefix, rule and filter", async () => {
    const { names, as, text, client, top } = await serve(COMPANY);
    const open = ["code-review", "v.brainstorming", "v.pr-review"];
    expect([await names(), await as({ roles: ["lead"] }).names()]).toEqual([open, open]);
    const security = as({ roles: ["security"] });
    expect(await security.names()).toEqual([...open, "security.audit", "security.triage"].sort());
    expect(await as({ roles: ["security", "lead"] }).text("security:keys")).toBe("Keys");
    expect(await text("review")).toBe("Review");
    expect(await skillFiles(client)).toEqual({});
    expect(await skillFiles(security.client)).toEqual({ "skill://security/audit/SKILL.md": ["SKILL.md"] });
    expect((await checkPrompts(top)).problems).toEqual([]);
  });

  test("as the manual has it is served", async () => {
    const [, example] = /^```yaml\n(.*?)^```/ms.exec(readFileSync(join(ROOT, "docs/library.md"), "utf8"));
    const vendor = repositoryWith({ "plugins/review/pr-review.md": "x", "plugins/review/other.md": "x" });
    vendor.git("tag", "v5");
    const files = { "company/code-review.md": "x", "security/triage.md": "x" };
    const manifest = example.replace(/https:\S+/, vendor.url);
    const { names, report } = await serve({ ...files, "cuecard.yaml": manifest }, { data: folderWith({}) });
    expect([await names(), report.problems]).toEqual([["code-review", "vendor.pr-review"], []]);
  });

  test("counts the same however it is saved", async () => {
    const saved = `\uFEFF${COMPANY["cuecard.yaml"].replace("path: security", "path: ./security/").replaceAll("\n", "\r\n")}`;
    expect((await serve({ ...COMPANY, "cuecard.yaml": saved })).report).toEqual((await serve(COMPANY)).report);
  });

  test.each([
    ["", "1 error: the manifest is empty"],
    ["source: {}", "1 error: there is no key 'source'. Did you mean 'sources'?"],
    ["sources:\n  a:\n    path: a\n    role: [x]", "4 error: there is no key 'role'. Did you mean 'roles'?"],
    ["sources:\n  a:\n    path: a\n    roles:", "4 error: 'sources.a.roles' must be a list of names"],
    ["sources:\n  a: { path: a }\n  roles: [x]", "3 error: 'sources.roles' must be a map"],
    ["name: a\nroles:\u00a0[x]", "2 error: this line has a no-break space"],
    ["sources:", "1 error: 'sources' must be a map"],
    ["sources:\n  a: { roles: [x] }", "2 error: 'sources.a' needs 'path' or 'git'"],
    ["sources:\n  a: { path: ../a }", "2 error: 'sources.a' has a 'path' that leads outside"],
    ["sources:\n  a: { path: a }\n  a: { path: b }", "3 error"],
    ["roles: [admin]\nsources:\n  a: { path: a, roles: [amdin] }", "3 error: the role 'amdin' is not among"],
    ["roles: [a]\npeople:\n  x@example.com: [b]", "3 error: the role 'b' is not among"],
    ["sources:\n  a: { path: a, public: true, roles: [x] }", "2 error: 'sources.a' has a rule and 'public: true'"],
    ["sources:\n  a:\n    path: a\n    restrict: { x.md: [hr] }", "4 error: 'sources.a.restrict.x.md' must be a map"],
    ["ignore: [host-settings]", "Did you mean 'host-setting'?"],
    ["channels:\n  stable: { ref: a, users: [b] }", "2 error: 'channels.stable' cannot have that name"],
    ["channels:\n  next: { ref: a }", "2 error: 'channels.next' needs 'users' or 'roles'"],
  ])("%j serves nothing", async (manifest, complaint) => {
    const files = { "cuecard.yaml": manifest, "a/x.md": "x" };
    expect(await check(files)).toEqual([expect.stringContaining(complaint)]);
    await expect(serve(files)).rejects.toThrow(/cuecard\.yaml:\d+: /);
  });

  test.each(["cuecard.yml", "Cuecard.yaml", "cuecard.yaml.bak"])("called %s is not passed over", async (name) => {
    await expect(serve({ [name]: "sources: {}", "a.md": "x" })).rejects.toThrow(`there is a '${name}'`);
  });

  test("reports what is wrong with roles, names, aliases and patterns", async () => {
    const report = await checkPrompts(
      folderWith({
        "cuecard.yaml": `roles: [admin]
sources:
  a: { path: a, prefix: false, public: true, exclude: [typo-*] }
  b: { path: b, prefix: false, public: true }
  c: { path: gone, public: true }
aliases: { old: nothing, x: same }`,
        "a/x.md": "A",
        "a/same.md": "Same",
        "a/r.md": md("roles: amdin", "x"),
        "b/x.md": "B",
        "b/same.md": "Same",
      }),
    );
    expect(ids(report)).toEqual([
      "unused-pattern a",
      "unknown-role a/r.md",
      "name-taken b/x.md",
      "bad-source cuecard.yaml",
      "bad-alias cuecard.yaml",
      "bad-alias cuecard.yaml",
    ]);
  });

  test("is what its JSON Schema says", async () => {
    const schema = readFileSync(createRequire(import.meta.url).resolve("cuecard/cuecard.schema.json"), "utf8");
    const validator = new Validator(JSON.parse(schema), "2020-12");
    const some = (record) => fc.record(record, { requiredKeys: [] });
    const mostly = (good, ...bad) =>
      fc.oneof({ arbitrary: fc.constant(good), weight: 30 }, fc.constantFrom(null, ...bad));
    const names = mostly(["a"], "a", [""], {}, [{}]);
    const source = some({
      path: mostly("a", 1),
      prefix: mostly(false, true, "a b", "a"),
      links: mostly(true, "yes"),
      public: mostly(true, false, "yes"),
      optional: mostly(true, 1),
      allow: mostly(["hooks"], ["scripts"]),
      restrict: mostly({ "x.md": { roles: ["a"] } }, { "x.md": {} }, { "../x": { roles: [] } }, ["x.md"]),
    });
    const rules = some({ roles: names, permissions: names, include: names, exclude: names });
    const manifests = some({
      name: mostly("n", ""),
      roles: names,
      sources: fc.tuple(mostly("s", "1", "a.b"), source, rules).map(([name, a, b]) => ({ [name]: { ...a, ...b } })),
      people: mostly({ "*@a.example": ["a"], 7: "a" }, { "*": ["a"] }, { "a@*": ["a"] }, ["a"]),
      usage: mostly(true, "on"),
      aliases: mostly({ a: "b" }, { a: [] }),
      channels: some({ ref: mostly("next", "-x"), users: names, roles: names }).map((next) => ({ next })),
      ignore: mostly(["host-setting"]),
    });
    const folder = folderWith({ "a/x.md": "x" });
    const agrees = async (manifest) => {
      write(folder, { "cuecard.yaml": JSON.stringify(manifest) });
      const isTaken = !ids(await checkPrompts(folder)).includes("bad-manifest cuecard.yaml");
      expect(isTaken).toBe(validator.validate(JSON.parse(JSON.stringify(manifest))).valid);
    };
    await fc.assert(fc.asyncProperty(manifests, agrees), { seed: 1, numRuns: fewOrAll(100, 300) });
  });
});

describe("loadPrompts", () => {
  test("takes a source's options, which hold over a manifest's", async () => {
    const options = { prefix: "co", permissions: ["read"], exclude: ["v.pr-*", "triage", "audit"] };
    const { names, as } = await serve(COMPANY, options);
    const reader = as({ roles: ["security"], permissions: ["read"] });
    expect([await names(), await reader.names()]).toEqual([[], ["co.code-review", "co.v.brainstorming"]]);
    expect(await reader.text("co.review")).toBe("Review");
  });

  test("takes a folder's URL", async () => {
    const { report } = await loadPrompts(makeServer(), pathToFileURL(folderWith({ "a b.md": "A" })));
    expect(report.prompts).toMatchObject([{ file: "a b.md" }]);
  });

  test("follows links out of the folder only when told to", async () => {
    const files = { "dotfiles/a.md": "A", "lib/mine": { link: "../dotfiles" } };
    expect((await serve(files, { under: "lib" })).logs()).toEqual([expect.stringContaining("'links: true'")]);
    expect(await (await serve(files, { under: "lib", links: true })).names()).toEqual(["a"]);
  });

  test.each([
    [{ rolls: ["sre"] }, "Did you mean 'roles'?"],
    [{ roles: null }, "'roles' must be a list of names"],
    [{ prefix: "a b" }, "'prefix' must be false, or a name"],
  ])("refuses %j", async (options, complaint) => {
    await expect(loadPrompts(makeServer(), folderWith({}), options)).rejects.toThrow(complaint);
  });
});
