import { connect } from "cuecard/testing";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Caller } from "../../src/framework/access/caller.js";
import { fewOrAll } from "../support/seeds.js";
import { failureOf, textOf } from "../support/server.js";
import { component, file, fromHost, hr, listen, prompt, publish, skill, source } from "./support.js";

const PATHS = ["a.md", "b.md", "deep/c.md", "deep/d.md"];
const ROLES = ["hr", "sre"];
const settled = (promise) => promise.catch(({ code, message }) => ({ code, message }));

/** The answer of every door that may give or name a file. */
async function answers(client) {
  const uris = ["audit", "plan-files"].flatMap((name) => PATHS.map((path) => `skill://${name}/${path}`));
  const requests = [
    ["skills/list", {}],
    ["skills/get", { uri: "skill://audit/SKILL.md" }],
    ["resources/list", {}],
    ["tools/list", {}],
    ["cuecard/sync/list", {}],
    ["prompts/get", { name: "audit" }],
    ["prompts/get", { name: "plan" }],
    ["tools/call", { name: "get_prompt", arguments: { name: "audit" } }],
    ...["audit", "audit/deep", "plan-files"].map((path) => ["resources/directory/read", { uri: `skill://${path}` }]),
    ...uris.map((uri) => ["resources/read", { uri }]),
    ...uris.map((uri) => ["tools/call", { name: "read_prompt_file", arguments: { uri } }]),
  ];
  const hosts = ["plain", "claude-code", "codex-mcp-client", "gemini-cli-mcp-client"];
  return Promise.all(
    hosts.flatMap((host) =>
      requests.map(([method, params]) => settled(client.request(method, { ...params, ...fromHost(host) }))),
    ),
  );
}

function libraryWith(files) {
  const bundle =
    files.length > 0 ? { names: ["plan-files"], depth: 0, files, location: { file: "plan.md" } } : undefined;
  const plan = prompt("plan", { text: "See $CLAUDE_PLUGIN_ROOT", bundle });
  return { sources: [source([skill("audit", files, "Read a.md"), plan])] };
}

test("whoever fails a file's rule gets, through every door, what a library without that file gives", async () => {
  const rules = fc.array(
    fc.subarray(ROLES).map((roles) => ({ roles })),
    { maxLength: 2 },
  );
  const property = fc.asyncProperty(fc.tuple(...PATHS.map(() => rules)), async (rulesOfFiles) => {
    const files = PATHS.map((path, index) => file(path, undefined, rulesOfFiles[index]));
    const whole = publish(libraryWith(files));
    // The most trusted caller goes first, and fills the caches.
    for (const held of [ROLES, ["hr"], []]) {
      const passed = files.filter(({ rules }) => rules.every(({ roles }) => roles.some((role) => held.includes(role))));
      const plain = publish(libraryWith(passed));
      expect(await answers(whole.as({ roles: held }))).toEqual(await answers(plain.as({ roles: held })));
    }
  });
  await fc.assert(property, { seed: 5, numRuns: fewOrAll(4, 12) });
});

test("a refused file is in the log, with the rule that it needs", async () => {
  const { server, as } = publish(libraryWith([file("pay.md", "Salaries", [hr])]));
  expect(textOf(await as(hr).readResource("skill://audit/pay.md"))).toBe("Salaries");
  expect(await failureOf(as().readResource("skill://audit/pay.md"))).toMatchObject({
    message: expect.stringContaining("not found"),
  });
  expect(server.logged).toMatchObject([{ resource: "skill://audit/pay.md", needed: [hr] }]);
});

test("a rule on the SKILL.md hides the whole skill", async () => {
  const audit = skill("audit", [file("a.md")]);
  audit.bundle.files[0].rules = [hr];
  const { as } = publish({ sources: [source([audit])] });
  expect((await as().listPrompts()).prompts).toEqual([]);
  expect((await as().request("skills/list")).skills).toEqual([]);
  expect((await as(hr).request("skills/list")).skills).toHaveLength(1);
});

test.each([
  ["skills/get", { uri: "skill://audit/SKILL.md" }],
  ["resources/directory/read", { uri: "skill://audit" }],
  ["prompts/get", { name: "audit", ...fromHost("claude-code") }],
])("middleware that keeps a result of %s cannot hand on a hidden file's name", async (method, params) => {
  const { server, as } = publish(libraryWith([file("pay.md", "Salaries", [hr])]));
  let kept;
  server.use(method, async (_call, next) => (kept ??= await next()));
  expect(JSON.stringify(await as(hr).request(method, params))).toContain("pay.md");
  expect(JSON.stringify(await settled(as({ roles: [] }).request(method, params)))).not.toContain("pay.md");
});

test("only those who see a file hear that it has come, changed or gone", async () => {
  const audit = skill("audit", [file("a.md")]);
  const withFiles = (...files) => {
    const bundle = { ...audit.bundle, files: [...audit.bundle.files, ...files] };
    return { sources: [source([{ ...audit, bundle }])] };
  };
  const { server, update } = publish(withFiles());
  const uris = ["skill://audit/pay.md", "skill://audit/a.md"];
  const [insider, outsider] = [await listen(server, hr, uris), await listen(server, { roles: [] }, uris)];

  for (const text of ["One", "Two"]) {
    update(withFiles(file("pay.md", text, [hr])));
    expect([insider(), outsider()]).toEqual([["resources", uris[0]], []]);
  }
  update(withFiles());
  expect([insider(), outsider()]).toEqual([["resources"], []]);
});

test("a view's sources have only the items, plugins and files that its caller passes", () => {
  const files = [file("open.md"), file("pay.md", "Salaries", [hr])];
  const plugins = [
    { name: "kit", path: "kit", hosts: ["claude"], files },
    { name: "payroll", path: "payroll", hosts: ["claude"], files, rules: [hr] },
  ];
  const components = [component("hooks", "hooks", { files }), component("subagent", "clerk", { rules: [hr] })];
  const team = source([skill("audit", files)], { plugins, components });
  const other = source([prompt("audit")], { name: "other", rules: [hr] });
  const { server } = publish({ sources: [team, other] });
  const seenBy = (caller) => server.internals.registry.viewFor(Caller.local(caller)).sources();
  const paths = ({ files }) => files.map(({ path }) => path);

  const [seen, ...rest] = seenBy({});
  expect(rest).toEqual([]);
  expect(seen.source).toEqual({ name: "team" });
  expect(seen.plugins.map(paths)).toEqual([["open.md"]]);
  expect(seen.components.map(({ entry }) => paths(entry.item))).toEqual([["open.md"]]);
  expect(paths(seen.prompts[0].entry.prompt.bundle)).toEqual(["SKILL.md", "open.md"]);
  expect(seen.bundles[0].entry.item).toBe(seen.prompts[0].entry.prompt.bundle);

  const [whole, second] = seenBy(hr);
  expect([whole.plugins, whole.components.length]).toEqual([plugins, 2]);
  expect(second.prompts).toMatchObject([{ name: undefined, entry: { names: ["audit"] } }]);
});

test("a name of last resort answers only where it is listed", async () => {
  const rival = (path, rest) => prompt("x", { path, text: path, lastResort: path, ...rest });
  const { server } = publish({ sources: [source([rival("x.md"), rival("x.toml", { rules: [hr] })])] });
  const [insider, outsider] = [connect(server, { as: hr }), connect(server)];
  expect((await insider.listPrompts()).prompts).toMatchObject([{ name: "x.md" }, { name: "x.toml" }]);
  expect(textOf(await insider.getPrompt("x.md"))).toBe("x.md");

  const alone = publish({ sources: [source([prompt("x")])] }).as();
  expect(await outsider.listPrompts()).toMatchObject({ prompts: [{ name: "x" }] });
  expect(await failureOf(outsider.getPrompt("x.md"))).toEqual(await failureOf(alone.getPrompt("x.md")));
});
