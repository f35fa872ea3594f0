import { beforeAll, expect, test } from "vitest";
import { project, untilFileEnds } from "../cli/run.js";
import { playground } from "../playground/dev.js";
import { expectTexts, inBrowser } from "../support/browser.js";
import { MARKUP } from "./library.js";
import { addKeys, openWithKey, serveCatalogue, visitorAt, withKey } from "./serve.js";

const hooks = { hooks: { SessionStart: [{ hooks: [{ type: "command", command: "echo hello" }] }] } };
const LIBRARY = {
  "lib/cuecard.yaml": `name: acme
sources:
  kit: { path: kit, public: true, allow: [hooks] }
  team: { path: team, public: true, restrict: { agents/payroll.md: { roles: [hr] } } }
`,
  "lib/kit/.claude-plugin/plugin.json": '{ "name": "kit" }',
  "lib/kit/commands/explore.md": "Start scout",
  "lib/kit/agents/scout.md": `---\nname: scout\ndescription: Finds files\ntools: [Read, Grep]\n---\nLook **around** ${MARKUP}`,
  "lib/kit/hooks/hooks.json": JSON.stringify(hooks),
  "lib/kit/.mcp.json": '{ "mcpServers": { "tickets": { "command": "tickets" } } }',
  "lib/team/agents/payroll.md": "---\nname: payroll\ndescription: Pays\n---\nSalaries",
  "lib/team/rules/go.md": '---\npaths: ["**/*.go"]\n---\nUse gofmt',
};

const space = project(LIBRARY, untilFileEnds());
let url: string;
let keys: Record<string, string>;
beforeAll(async () => {
  keys = await addKeys(space, { kim: "engineer", hana: "hr" });
  ({ url } = await serveCatalogue(space, ["lib", "--keys", "keys.json"]));
});

const named = (cards) => cards.map(({ kind, listing }) => `${kind} ${listing.name}`);

test("a subagent that a rule hides is answered like one that does not exist", async () => {
  const [kim, hana] = await Promise.all([keys.kim, keys.hana].map((key) => withKey(url, key)));
  expect(named((await hana.json("contents")).cards)).toContain("subagent team.payroll");
  expect(JSON.stringify(await kim.json("contents"))).not.toContain("payroll");
  for (const route of ["card", "file", "history", "arrival"]) {
    const query = { kind: "subagent", name: "team.payroll", path: "team/agents/payroll.md", host: "claude" };
    expect((await hana.get(route, query)).status).toBe(200);
    const [hidden, unknown] = await Promise.all([query, { ...query, name: "absent" }].map((it) => kim.get(route, it)));
    expect([hidden.status, await hidden.text()]).toEqual([404, await unknown.text()]);
  }
});

test("none is shown past middleware that guards what is read", async () => {
  space.write(
    "server.js",
    `import { MCPError, MCPServer } from "cuecard";
import { loadPrompts } from "cuecard/files";
const server = new MCPServer({ name: "acme", version: "1.0.0" });
await loadPrompts(server, "lib");
server.use("resources/read", () => { throw new MCPError("No"); });
export default server;`,
  );
  const anybody = visitorAt((await serveCatalogue(space, ["server.js"])).url);
  expect(named((await anybody.json("contents")).cards)).toEqual(["prompt kit.explore"]);
  for (const { kind, listing } of (await (await withKey(url, keys.kim)).json("contents")).cards.slice(1)) {
    expect((await anybody.get("card", { kind, name: listing.name })).status).toBe(404);
  }
});

inBrowser("subagents, instructions, hooks and MCP settings", () => {
  test("each has a page in the catalogue, with its plugin and what becomes of it in a host", async () => {
    const { page, rows, pick, tab } = await openWithKey(url, keys.kim);
    await page.getByLabel("Plugin", { exact: true }).selectOption("kit");
    await expectTexts(rows).toHaveLength(4);
    await pick("kit.scout");
    await expectTexts(page.locator(".values code")).toEqual(["Read", "Grep"]);
    await expectTexts(page.locator(".markdown strong")).toEqual(["around"]);
    expect(await page.locator("main").locator("script, [src*=planted]").count()).toBe(0);
    await page.getByRole("link", { name: "All with the plugin kit" }).waitFor();
    await tab("Files");
    await expectTexts(page.locator("main pre")).toEqual([LIBRARY["lib/kit/agents/scout.md"]]);

    await page.getByLabel("Kind", { exact: true }).selectOption("Hooks");
    await rows.click();
    await expectTexts(page.locator(".values code")).toContain("echo hello");
    await tab("Use in your host");
    await page.getByLabel("Claude Code").check();
    await page.getByText("it then works by itself").waitFor();
    await page.getByLabel("Gemini CLI").check();
    await page.getByText("This does not reach Gemini CLI").waitFor();

    await page.getByLabel("Kind", { exact: true }).selectOption("MCP settings");
    await page.locator("#items").getByText("Left out").click();
    await page.getByText("allow: [mcp]").waitFor();

    await page.goto(`${url}?instruction=team.go`);
    await expectTexts(page.locator(".values code")).toEqual(["**/*.go"]);
  });

  test("the playground shows those of the caller, and follows a save", async () => {
    const { page, rows, pick, tab, write, button } = await playground(LIBRARY, "lib");
    await tab("Others");
    await pick("team.payroll");
    await expectTexts(page.locator(".markdown")).toEqual(["Salaries"]);
    await expectTexts(page.locator(".item-source code")).toEqual(["lib/team/agents/payroll.md"]);
    write("lib/team/agents/payroll.md", LIBRARY["lib/team/agents/payroll.md"].replace("Salaries", "Wages"));
    await expectTexts(page.locator(".markdown")).toEqual(["Wages"]);

    await button(/^View as/).click();
    await page.getByRole("checkbox", { name: "No roles" }).check();
    await page.getByRole("heading", { name: "Hidden from this caller" }).waitFor();
    await expectTexts(rows).not.toContain("team.payroll");
    await page.keyboard.press("Escape");

    await page.locator("#items").getByText("Left out").click();
    await page.getByText("allow: [mcp]").first().waitFor();
    await expectTexts(page.locator(".item-title .badge")).toEqual(["MCP settings", " kit"]);
  });
});
