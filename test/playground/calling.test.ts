import { expect, test } from "vitest";
import { expectTexts, inBrowser } from "../support/browser.js";
import { openPlayground, playground, serverModule, sharedDev } from "./dev.js";

const code = serverModule(`
server.prompt({ name: "whoami" }, (_, { auth }) => JSON.stringify([auth.user.userId, auth.user.roles]));
server.prompt({ name: "incident", roles: ["sre"] }, () => "Page them");
server.prompt({ name: "refund", permissions: ["billing"] }, () => "Pay them");

server.prompt({ name: "deploy", args: [{ name: "service" }] }, async (_, ctx) => {
  const schema = z.object({ region: z.enum(["eu", "us"]), replicas: z.number().default(2) });
  const where = await ctx.elicit("where", { message: "Where to?", schema });
  if (where.action !== "accept") return "Stopped: " + where.action;
  const why = await ctx.elicit("why", { message: "Why?", schema: z.object({ reason: z.string() }) });
  return "Deploy " + JSON.stringify({ ...where.content, ...why.content });
});
server.tool({ name: "admit" }, async (_, ctx) => {
  const schema = z.object({ age: z.number().min(18), code: z.string().regex(/^\\d+$/, "Digits only") });
  return JSON.stringify((await ctx.elicit("who", { message: "Who?", schema })).content);
});
server.prompt({ name: "summary" }, async (_, ctx) => {
  const messages = [{ role: "user", content: { type: "text", text: "Sum it up" } }];
  const [reply, roots] = await Promise.all([ctx.sample("short", { messages, maxTokens: 9 }), ctx.listRoots()]);
  return reply.content.text + " " + roots[0].uri;
});

let calls = 0;
const region = z.string().meta({ "x-mcp-header": "Region" });
server.tool({ name: "add", schema: z.object({ region, numbers: z.array(z.number()) }) }, ({ region, numbers }, ctx) => {
  ctx.log("info", "adding");
  return "Call " + ++calls + " in " + region + ": " + numbers.reduce((a, b) => a + b);
});
server.resource({ name: "guide", uri: "docs://guide" }, () => "The guide");
const schema = z.object({ id: completable(z.string(), ["a b"]) });
server.resourceTemplate({ name: "ticket", uriTemplate: "tickets://{id}", schema }, (uri, { id }) => uri + " is " + id);
const page = z.object({ path: z.array(z.string()), revision: z.int().optional() });
server.resourceTemplate({ name: "page", uriTemplate: "wiki://pages{/path*}{?revision}", schema: page }, (_, params) => JSON.stringify(params));
server.resourceTemplate({ name: "find", uriTemplate: "find://all{?tag*}" }, (uri) => uri);

const shapes = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("circle"), radius: z.number() }),
  z.object({ kind: z.literal("note"), data: z.any(), size: z.union([z.string(), z.array(z.int())]) }),
]);
server.tool({ name: "draw", schema: shapes }, (shape) => JSON.stringify(shape));
`);
const dev = sharedDev({ "server.js": code }, "server.js");
const open = (query: string) => openPlayground(dev(), query);

inBrowser("viewing as", () => {
  test("a role sees what its rules allow, and the handler sees the caller", async () => {
    const { page, rows, button, pick, messages } = await open("?prompt=refund");
    await expectTexts(messages).toEqual(["Pay them"]);
    expect(await page.getByRole("img", { name: "Restricted" }).count()).toBe(2);

    await button("View as: Full access").click();
    await page.getByRole("checkbox", { name: "sre" }).check();
    await expectTexts(rows).toEqual(["whoami", "incident", "deploy", "summary"]);
    await page.getByRole("heading", { name: "Hidden from this caller" }).waitFor();
    await page.getByLabel("Add a role").fill("guest");
    await page.getByLabel("User id").fill("ada");
    await pick("whoami");
    await page.reload();
    await expectTexts(messages).toEqual(['["ada",["sre","guest"]]']);

    await button(/^View as/).click();
    await page.getByRole("checkbox", { name: "No roles" }).check();
    await expectTexts(messages).toEqual(['["ada",[]]']);
    await expectTexts(rows).toEqual(["whoami", "deploy", "summary"]);
    await page.getByText("2 hidden from this caller").waitFor();
  });
});

inBrowser("a library with a manifest", () => {
  test("full access meets a source's rule and a file's own", async () => {
    const files = {
      "prompts/cuecard.yaml": "sources:\n  ops: { path: ops, roles: [sre] }",
      "prompts/ops/page.md": "---\nroles: [lead]\n---\nPage them",
    };
    const { page, messages } = await playground(files, "prompts", "?prompt=ops.page");
    await expectTexts(messages).toEqual(["Page them"]);
    await expectTexts(page.locator(".badge")).toEqual([expect.stringMatching(/role (sre|lead), and role (sre|lead)/)]);
  });
});

inBrowser("connecting a host", () => {
  test.for([
    ["", "?all", "--user local --roles sre --permissions billing"],
    ["?role=dev", "?user=&role=dev", "--user local --roles dev"],
    ["?user=ada", "?user=ada", "--user ada"],
  ])("at '%s', the settings name the caller being viewed", async ([query, caller, flags]) => {
    const { page, button, tab, url, clipboard } = await open(query);
    await button("Connect a host").click();
    await expectTexts(page.locator(".snippet pre")).toEqual([expect.stringMatching(new RegExp(`server.js ${flags}$`))]);
    await tab("To this playground");
    await tab("VS Code");
    await button("Copy the settings").click();
    expect(Object.values(JSON.parse(await clipboard()).servers)).toEqual([{ type: "http", url: `${url}mcp${caller}` }]);
  });
});

inBrowser("questions", () => {
  test("each gets a form; a save keeps the answers, and other arguments ask again", async () => {
    const { page, field, button, messages, write } = await open("?prompt=deploy");
    await button("Accept").click();
    await expectTexts(page.locator(".field-error")).toEqual(["Required"]);
    await field("region").selectOption("eu");
    await button("Accept").click();
    await field("reason").fill("A fix");
    await button("Accept").click();
    await expectTexts(messages).toEqual(['Deploy {"region":"eu","replicas":2,"reason":"A fix"}']);

    write("server.js", code.replace('"Deploy "', '"Ship "'));
    await expectTexts(messages).toEqual(['Ship {"region":"eu","replicas":2,"reason":"A fix"}']);

    await field("service").fill("api");
    await page.getByText("Where to?").waitFor();
    expect(await field("region").inputValue()).toBe("eu");
    await button("Decline").click();
    await expectTexts(messages).toEqual(["Stopped: decline"]);
  });

  test.for(["Text", "JSON", "Source"])("in %s, an answer that is refused is put right at its field", async (view) => {
    const { page, field, button, messages, tab } = await open("?tool=admit");
    await tab(view);
    await button("Run").click();
    await field("age").fill("5");
    await field("code").fill("x");
    await button("Accept").click();
    await expectTexts(page.locator(".field-error")).toEqual([expect.stringContaining("18"), "Digits only"]);
    await field("age").fill("20");
    await expectTexts(page.locator(".field-error")).toEqual(["Digits only"]);
    await field("code").fill("7");
    await button("Accept").click();
    await tab("Text");
    await expectTexts(messages).toEqual(['{"age":20,"code":"7"}']);

    await tab("JSON");
    await button(/^View as/).click();
    await page.getByLabel("User id").fill("other");
    await page.getByText("from before your last change").waitFor();
    await page.locator(".outdated .json").first().waitFor();
  });

  test("a person answers for the model and for the host's roots", async () => {
    const { field, button, messages } = await open("?prompt=summary");
    await field("roots").fill("file:///project");
    await button("Answer").last().click();
    await field("reply").fill("All is well");
    await button("Answer").click();
    await expectTexts(messages).toEqual(["All is well file:///project"]);
  });
});

inBrowser("tools and resources", () => {
  test("a tool runs only on request, with typed arguments and their headers", async () => {
    const { page, field, button, messages, tab, pick } = await open("");
    await tab("Tools");
    await pick("add");
    await field("region").fill("Zürich");
    await field("numbers").fill('[1, "two"]');
    await button("Run").click();
    await expectTexts(page.locator("[data-field=numbers] .field-error")).toEqual([
      expect.stringMatching(/^numbers.1: /),
    ]);
    await field("numbers").fill("[1, 2]");
    await page.keyboard.press("Control+Enter");
    await expectTexts(messages).toEqual(["Call 1 in Zürich: 3"]);
    await expectTexts(page.getByRole("log")).toEqual(["info adding"]);
  });

  test("a union has the fields of its branches, and JSON is sent as JSON", async () => {
    const { page, field, button, messages } = await open("?tool=draw");
    await expectTexts(page.locator(".field label")).toEqual(["kind", "radius", "data", "size"]);
    await field("kind").selectOption("note");
    for (const [data, size, sent] of [
      ['{"k":1}', "[1]", '"data":{"k":1},"size":[1]'],
      ["plain", "12", '"data":"plain","size":"12"'],
    ]) {
      await field("data").fill(data);
      await field("size").fill(size);
      await button("Run").click();
      await expectTexts(messages).toEqual([`{"kind":"note",${sent}}`]);
    }
  });

  test("a template's list is expanded value by value", async () => {
    const { page, field, messages, pick } = await open("?resource=docs://guide");
    await pick("page");
    await field("path").fill('["a","b/c"]');
    await expectTexts(messages).toEqual(['{"path":["a","b/c"]}']);
    await field("path").fill("a,b");
    await expectTexts(messages).toEqual(['{"path":["a","b"]}']);
    await field("path").fill('["a",');
    await expectTexts(page.locator(".field-error")).toEqual([expect.stringContaining("JSON array")]);
    await expectTexts(messages).toEqual([]);
    await pick("find");
    await field("tag").fill("x, y");
    await expectTexts(messages).toEqual(["find://all?tag=x&tag=y"]);
  });

  test("a resource is read, and a template is completed and expanded", async () => {
    const { page, field, messages, pick } = await open("?resource=docs://guide");
    await expectTexts(messages).toEqual(["The guide"]);
    await pick("ticket");
    await page.getByRole("heading", { name: "Fill in id" }).waitFor();
    await field("id").click();
    await page.getByRole("option", { name: "a b" }).click();
    await expectTexts(messages).toEqual(["tickets://a%20b is a b"]);
  });
});
