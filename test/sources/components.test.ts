import { expect, test } from "vitest";
import { failureOf, textOf } from "../support/server.js";
import { component, file, fromHost, hr, listen, prompt, publish, skill, source } from "./support.js";

const components = [
  component("subagent", "scout", { plugin: "kit" }),
  component("subagent", "clerk", { plugin: "kit", rules: [hr] }),
  component("subagent", "go"),
  component("instruction", "go", { text: "Use gofmt" }),
  component("hooks", "hooks"),
  component("mcp", "mcp"),
];
const prompts = [
  prompt("explore", { text: "Start kit:scout.", plugin: "kit" }),
  prompt("tidy", { plugin: "kit" }),
  prompt("loose", { text: "Start scout." }),
];
const library = (rest = {}) => ({ sources: [source(prompts, { prefix: "acme", components, ...rest })] });
const uris = async (client) => (await client.listResources()).resources.map(({ uri }) => uri);

test("subagents and instructions are resources under their rules, and hooks and MCP settings are not", async () => {
  const { as } = publish(library());
  expect(await uris(as())).toEqual(["subagent://acme.go", "subagent://acme.scout", "instruction://acme.go"]);
  expect(await uris(as(hr))).toContain("subagent://acme.clerk");
  expect(textOf(await as().readResource("instruction://acme.go"))).toBe("Use gofmt");
  expect(textOf(await as(hr).readResource("subagent://acme.clerk"))).toBe("Be clerk");
  for (const uri of ["subagent://acme.clerk", "hooks://acme.hooks", "mcp://acme.mcp", "subagent://%"]) {
    expect(await failureOf(as().readResource(uri))).toMatchObject({ message: `Resource not found: ${uri}` });
  }
});

test("pages of resources have each of them once", async () => {
  const withSkill = { sources: [source([skill("pdf", [file("a.md")])], { components })] };
  const list = (pageSize) => publish(withSkill, { pageSize }).as(hr).listResources();
  expect((await list(1)).resources).toEqual((await list(100)).resources);
});

test("a plugin's prompt says where the subagents are that its caller sees", async () => {
  const { as } = publish(library());
  const noteOn = async (name, host, caller?) =>
    (await as(caller).request("prompts/get", { name, ...fromHost(host) })).messages[1]?.content.text;

  expect(await noteOn("acme.explore", "plain")).toMatch(/plugin kit .*\n- scout: subagent:\/\/acme.scout$/);
  expect(await noteOn("acme.explore", "plain", hr)).toMatch(/acme.scout\n- clerk: subagent:\/\/acme.clerk$/);
  expect(await noteOn("acme.tidy", "claude-code")).toContain("with the tool ReadMcpResourceTool");
  expect(await noteOn("acme.tidy", "plain")).toBeUndefined();
  expect(await noteOn("acme.loose", "claude-code")).toBeUndefined();
});

test("the file tool reads a plugin's subagents, and no other component", async () => {
  const client = publish(library()).as();
  const read = (uri) =>
    client.request("tools/call", { name: "read_prompt_file", arguments: { uri }, ...fromHost("codex-mcp-client") });
  expect(textOf(await read("subagent://acme.scout"))).toBe("Be scout");
  for (const uri of ["subagent://acme.clerk", "instruction://acme.go"]) expect((await read(uri)).isError).toBe(true);
});

test("those who see a component are told when it changes", async () => {
  const { server, update } = publish(library());
  const followed = ["subagent://acme.clerk"];
  const [insider, outsider] = [await listen(server, hr, followed), await listen(server, {}, followed)];
  update(library({ components: components.with(1, component("subagent", "clerk", { text: "New", rules: [hr] })) }));
  expect([insider(), outsider()]).toEqual([["resources", ...followed], []]);
  update(library({ components: components.slice(0, 4) }));
  expect(outsider()).toEqual([]);
});
