import { MCPServer } from "cuecard";
import { connect } from "cuecard/testing";
import fc from "fast-check";
import { expect, test } from "vitest";
import { eventually } from "../support/eventually.js";
import { fewOrAll } from "../support/seeds.js";
import { failureOf, makeServer, textOf } from "../support/server.js";
import { modernMeta, rpc } from "../support/wire.js";

const SILENT = { debug() {}, info() {}, warn() {}, error() {} };
const args = [{ name: "n", type: "number", required: true, complete: [1] }];

/** One prompt, tool, resource and template for each name, all under that name's rules. */
function serve(rulesByName, options) {
  const server = new MCPServer({ name: "test", version: "1", logger: SILENT, ...options });
  server.prompt({ name: "relay", args: [{ name: "to" }] }, ({ to }, ctx) => ctx.prompt(to, { n: 1 }));
  for (const [name, rules] of rulesByName) {
    server.prompt({ name, args, description: "findable", ...rules }, () => name);
    server.tool({ name: `tool-${name}`, ...rules }, () => name);
    server.resource({ name, uri: `r://${name}`, ...rules }, () => name);
    server.resourceTemplate({ name, uriTemplate: `t://${name}/{id}`, ...rules }, () => name);
  }
  return server;
}

/** Everything that a client can find out, by every path. */
function probe(client, names) {
  const asks = names.flatMap((name) => [
    client.getPrompt(name, { n: "1" }),
    client.getPrompt(name, { n: "bad" }),
    client.getPrompt(`${name}x`),
    client.getPrompt("relay", { to: name }),
    client.complete(name, "n"),
    client.complete({ uriTemplate: `t://${name}/{id}` }, "id"),
    client.callTool(name, { n: 1 }),
    client.callTool(`tool-${name}`),
    client.callTool("get_prompt", { name, arguments: { n: 1 } }),
    client.readResource(`r://${name}`),
    client.readResource(`t://${name}/1`),
    client.request("prompts/list", { cursor: Buffer.from(`prompts:${name}`).toString("base64url") }),
  ]);
  const lists = [client.listPrompts(), client.listTools(), client.listResources(), client.listResourceTemplates()];
  const search = client.callTool("search_prompts", { query: "findable" });
  return Promise.all(
    [...lists, search, ...asks].map((answer) => answer.catch(({ code, message, data }) => ({ code, message, data }))),
  );
}

test("to any caller, a server with rules is the server that has only what they admit", async () => {
  const names = fc.subarray(["a", "b", "c"]);
  const rules = fc.record({ roles: names, permissions: names }, { requiredKeys: [] });
  const caller = fc.record({ roles: names, permissions: names });
  const options = fc.record({
    promptsAsTools: fc.constantFrom("each", "search"),
    pageSize: fc.constantFrom(undefined, 2),
  });
  const holdsOne = (wanted, held) => !wanted || wanted.some((name) => held.includes(name));

  const indistinguishable = async (ruleList, callers, chosen) => {
    const items = ruleList.map((each, index) => [`prompt-${index}`, each]);
    const allNames = items.map(([name]) => name);
    const server = serve(items, chosen);
    for (const as of callers) {
      const admitted = items.filter(
        ([, { roles, permissions }]) => holdsOne(roles, as.roles) && holdsOne(permissions, as.permissions),
      );
      const plain = serve(
        admitted.map(([name]) => [name, {}]),
        chosen,
      );
      expect(await probe(connect(server, { as }), allNames)).toEqual(await probe(connect(plain, { as }), allNames));
    }
  };
  const inputs = [fc.array(rules, { maxLength: 6 }), fc.array(caller, { minLength: 1, maxLength: 3 }), options];
  await fc.assert(fc.asyncProperty(...inputs, indistinguishable), { seed: 1, numRuns: fewOrAll(20, 60) });
});

test("an unknown caller passes no rule, the refusal is logged, and the list is private", async () => {
  const server = makeServer().prompt({ name: "secret", permissions: ["read"] }, () => "");
  expect(await connect(server).listPrompts()).toMatchObject({ prompts: [], cacheScope: "private" });
  expect((await failureOf(connect(server).getPrompt("secret"))).message).toBe("Unknown prompt 'secret'.");
  expect(server.logged).toMatchObject([{ level: "warn", prompt: "secret", method: "prompts/get" }]);
});

test("serving HTTP with rules and no oauth says so", async () => {
  const server = makeServer().prompt({ name: "secret", roles: ["sre"] }, () => "");
  await server.listen(0);
  expect(server.logged).toMatchObject([{ level: "warn", message: expect.stringContaining("Set the option oauth") }]);
});

test.each([{ roles: "sre" }, { roles: null }, { permissions: [1] }])("the rule %j is refused, not ignored", (rules) => {
  expect(() => makeServer().prompt({ name: "p", ...rules }, () => "")).toThrow("must be lists of strings");
});

test("a handler cannot widen its caller's access, and can test it", async () => {
  const server = makeServer().prompt({ name: "p" }, (_, { auth, allows }) => {
    auth.user.roles.push("admin");
    return `${allows({ roles: ["dev"] })} ${allows({ roles: ["admin"] })}`;
  });
  expect(textOf(await connect(server, { as: { roles: ["dev"] } }).getPrompt("p"))).toBe("true false");
});

test("only those who may see an item hear that it changed", async () => {
  const server = makeServer().resource({ name: "plan", uri: "r://plan", roles: ["sre"] }, () => "");
  const listenAs = (role) => {
    const heard = [];
    const notifications = { promptsListChanged: true, toolsListChanged: true, resourceSubscriptions: ["r://plan"] };
    const connection = server.connect((message) => heard.push(JSON.parse(message).method), { as: { roles: [role] } });
    connection.receive(JSON.stringify(rpc("subscriptions/listen", { notifications, _meta: modernMeta() })));
    heard.shift();
    return heard;
  };
  const [sre, dev] = [listenAs("sre"), listenAs("dev")];
  server.prompt({ name: "secret", roles: ["sre"] }, () => "").tool({ name: "open" }, () => "");
  await server.sendResourceUpdated("r://plan");
  await eventually(() => expect(sre).toHaveLength(3));
  expect(dev).toEqual(["notifications/tools/list_changed"]);
});
