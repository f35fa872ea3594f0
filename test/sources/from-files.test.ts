import { expect, test } from "vitest";
import { workspace } from "../cli/run.js";
import { serve, write } from "../files/support.js";
import { eventually } from "../support/eventually.js";
import { failureOf, textOf } from "../support/server.js";
import { fromHost, hr, listen } from "./support.js";

const FILES = {
  "cuecard.yaml": `people: { "*@example.com": [hr] }
sources:
  kit:
    path: kit
    public: true
    allow: [hooks]
    restrict: { skills/audit/pay.md: { roles: [hr] }, agents/clerk.md: { roles: [hr] } }`,
  "kit/.claude-plugin/plugin.json": '{ "name": "kit" }',
  "kit/commands/explore.md": "Start the scout.",
  "kit/agents/scout.md": "---\ndescription: Looks around\n---\nLook around.",
  "kit/agents/clerk.md": "---\ndescription: Counts\n---\nCount.",
  "kit/rules/go.md": "---\ndescription: For Go\n---\nUse gofmt.",
  "kit/hooks/hooks.json": '{ "hooks": { "SessionStart": [{ "hooks": [{ "type": "command", "command": "true" }] }] } }',
  "kit/skills/audit/SKILL.md": "---\nname: audit\ndescription: Audits\n---\nAudit it.",
  "kit/skills/audit/steps.md": "Steps",
  "kit/skills/audit/pay.md": "Salaries",
};

test("a manifest's people and rules decide who gets a skill's file and a subagent", async () => {
  const { as } = await serve(FILES);
  const [named, guest] = [as({ userId: "ann@example.com" }).client, as({ userId: "guest" }).client];
  const everything = async (client) =>
    JSON.stringify([
      await client.request("skills/list"),
      await client.listResources(),
      await client.request("prompts/get", { name: "kit.audit", ...fromHost("claude-code") }),
      await client.request("prompts/get", { name: "kit.explore", ...fromHost("claude-code") }),
    ]);

  expect(await everything(named)).toMatch(/pay\.md.*subagent:\/\/kit.clerk/);
  expect(await everything(guest)).toMatch(/steps\.md.*subagent:\/\/kit.scout.*instruction:\/\/kit.go/);
  expect(await everything(guest)).not.toMatch(/pay\.md|clerk|hooks/);
  expect(textOf(await guest.readResource("subagent://kit.scout"))).toBe(FILES["kit/agents/scout.md"]);
  await failureOf(guest.readResource("skill://kit/audit/pay.md"));
});

test("a save of a hidden file is news only to those who see it", async () => {
  const { top, server, reloads } = await serve(FILES, { watch: true });
  const [insider, outsider] = [await listen(server, hr), await listen(server, {})];
  for (const [index, path] of ["kit/skills/audit/pay.md", "kit/agents/clerk.md"].entries()) {
    write(top, { [path]: `${FILES[path]} More.` });
    await eventually(() => expect(reloads.length).toBeGreaterThan(index));
    expect([insider(), outsider()]).toEqual([["resources"], []]);
  }
});

test("list shows the components that the caller sees", async () => {
  const { run } = workspace(FILES);
  const { stdout } = await run(["list", "."]);
  expect(stdout).toMatch(
    /\n\nKIND +NAME +DESCRIPTION\nsubagent +kit.scout +Looks around\ninstruction +kit.go +For Go\nhooks /,
  );
  const { components } = JSON.parse((await run(["list", ".", "--json", "--user", "ann@example.com"])).stdout);
  expect(components).toContainEqual({ kind: "subagent", name: "kit.clerk", description: "Counts" });
});

test("list marks the hooks that allow leaves out", async () => {
  const manifest = FILES["cuecard.yaml"].replace("[hooks]", "[mcp]");
  const { stdout } = await workspace({ ...FILES, "cuecard.yaml": manifest }).run(["list", "."]);
  expect(stdout.match(/.*left out.*/g)).toEqual([expect.stringMatching(/^hooks .*allow lacks hooks/)]);
  expect((await workspace(FILES).run(["list", "."])).stdout).not.toContain("left out");
});

test("list shows a running server's subagents and instructions", async () => {
  const { url } = await (await serve(FILES)).server.listen(0);
  const { components } = JSON.parse((await workspace({}).run(["list", url, "--json"])).stdout);
  expect(components.map(({ kind, name }) => `${kind} ${name}`)).toEqual(["subagent kit.scout", "instruction kit.go"]);
});
