import { connect } from "cuecard/testing";
import { trackUsage } from "cuecard/usage";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Caller } from "../../src/framework/access/caller.js";
import { People } from "../../src/framework/access/people.js";
import { callerOf } from "../../src/framework/oauth/claims.js";
import { failureOf, textOf } from "../support/server.js";
import { hr, listen, prompt, publish, source } from "./support.js";

const lead = { userId: "lead@example.com" };
const names = async (client) => (await client.listPrompts()).prompts.map(({ name }) => name);
const payroll = (people, rest = {}) => ({ people, sources: [source([prompt("pay", { rules: [hr] })])], ...rest });

test.each([
  ["lead@example.com", { email: "Lead@EXAMPLE.com", email_verified: true }, true],
  ["LEAD@example.com", { email: "lead@example.com", email_verified: "true" }, true],
  ["lead@example.com", { email: "lead@example.com" }, false],
  ["lead@example.com", { email: "lead@example.com", email_verified: "false" }, false],
  ["lead@example.com", { sub: "lead@example.com" }, false],
  ["kim@example.com", { email: "\u212Aim@example.com", email_verified: true }, false],
  ["*@example.com", { email: "any@example.com", email_verified: true }, true],
  ["*@example.com", { email: "any@sub.example.com", email_verified: true }, false],
  ["*@example.com", { email: "any@example.com.test", email_verified: true }, false],
  ["*@example.com", { email: "any@example.com@other.test", email_verified: true }, false],
  ["*@*", { email: "any@example.com", email_verified: true }, false],
  ["u1", { sub: "u1" }, true],
  ["U1", { sub: "u1" }, false],
  ["*", { sub: "u1" }, false],
  ["u1", { sub: "constructor" }, false],
])("the entry %s, for the token %j: %s", async (entry, claims, isNamed) => {
  const { registry } = publish(payroll({ [entry]: ["hr"] })).server.internals;
  const caller = await callerOf({ sub: "someone", ...claims }, "token", {});
  expect([registry.names(caller), registry.viewFor(caller).list("prompt").length]).toEqual([isNamed, Number(isNamed)]);
});

test("a star stands for any text before the @", () => {
  const text = (unit) => fc.string({ unit: fc.constantFrom(...unit), maxLength: 6 });
  const property = fc.property(text("ab*"), text("ab"), (pattern, name) => {
    const roles = new People({ [`${pattern}@x`]: [] }).rolesFor(Caller.local({ userId: `${name}@x` }));
    expect(roles !== undefined).toBe(new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(name));
  });
  fc.assert(property, { seed: 5, numRuns: 2000 });
});

test("the roles count for that library's rules and channels, and not for code or another library", async () => {
  const canary = { sources: [source([prompt("pay", { text: "New", rules: [hr] })])] };
  const people = { "*@example.com": ["hr"], "lead@example.com": ["beta"] };
  const { server, as } = publish(payroll(people, { channels: [{ name: "canary", roles: ["beta"], library: canary }] }));
  server.internals.publish({}, { sources: [source([prompt("other", { rules: [hr] })])] });
  server.prompt({ name: "coded", ...hr }, () => "");
  server.tool({ name: "am_i" }, (_, ctx) => `${ctx.allows(hr)} ${ctx.auth.user.roles}`);

  expect(await names(as(hr))).toEqual(["coded", "pay", "other"]);
  expect(await names(as({ userId: "new@example.com" }))).toEqual(["pay"]);
  expect(await names(as({ userId: "guest@example.org" }))).toEqual([]);
  expect(textOf(await as(lead).getPrompt("pay"))).toBe("New");
  expect(textOf(await as(lead).callTool("am_i"))).toBe("false ");
});

test("they hold through middleware, and through the rounds of a call that asks", async () => {
  const { server } = publish(payroll({ [lead.userId]: ["hr"] }));
  server.use((_call, next) => next());
  server.prompt({ name: "outer" }, async (_, ctx) => {
    const inner = await ctx.memo("inner", () => ctx.prompt("pay"));
    await ctx.listRoots();
    return inner;
  });
  expect(textOf(await connect(server, { as: lead, roots: [] }).getPrompt("outer"))).toBe("Do pay");
});

test("they make an admin, unless the server has a library that does not say so", async () => {
  const { server, as } = publish(payroll({ [lead.userId]: ["admin"] }));
  trackUsage(server, { adminRoles: ["admin"] });
  server.use((_call, next) => next());
  expect(await as(lead).request("cuecard/status")).toMatchObject({ prompts: 1 });
  await failureOf(as({ userId: "new@example.com" }).request("cuecard/status"));
  server.internals.publish({}, { sources: [] });
  expect(await failureOf(as(lead).request("cuecard/status"))).toMatchObject({
    message: expect.stringContaining("Only an admin"),
  });
});

test("a change holds at once, and only those whose roles it changes are told", async () => {
  const library = payroll({ [lead.userId]: ["hr"] });
  const { server, update, as } = publish(library);
  const client = as(lead);
  const [told, untold] = [await listen(server, lead), await listen(server, hr)];
  expect(await names(client)).toEqual(["pay"]);
  update({ ...library, people: {} });
  expect(await names(client)).toEqual([]);
  expect([told(), untold()]).toEqual([["prompts", "resources"], []]);
});
